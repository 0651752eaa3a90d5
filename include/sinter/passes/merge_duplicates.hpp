#pragma once

#include <sinter/core/hash_index.hpp>
#include <sinter/graph/editor.hpp>
#include <sinter/passes/builtin.hpp>

namespace sinter::passes {

/// Keeps one of each set of nodes with the same operation and inputs. A definition has no
/// duplicates; they come from `tree` and from other passes. Effectful nodes and nodes that stand
/// for a run-time value never merge, and columns, parameters, checks and outputs only by name.
struct merge_duplicates : detail::builtin_pass {
  static constexpr void rewrite(graph_editor& graph) {
    int const count = graph.node_count;
    detail::hash_index first_with(count);
    // Inputs are merged before their consumers are hashed, so one sweep finds everything.
    for (int node = 0; node < count; ++node) {
      if (graph.nodes[node].slot != no_slot || graph.ops[graph.nodes[node].op].effectful) continue;
      int& earlier = first_with[hash_of(graph, graph.nodes[node])];
      if (earlier == detail::hash_index::absent) {
        earlier = node;
      } else if (graph.nodes[earlier].op == graph.nodes[node].op &&
                 graph.same_inputs(earlier, node)) {
        graph.redirect_fanouts(node, earlier);
        graph.delete_node(node);
      }
    }
  }

 private:
  static constexpr fingerprint hash_of(graph_view const& graph, node_entry const& node) {
    bool const is_its_name = node.kind == op_kind::source || node.kind == op_kind::parameter ||
                             node.kind == op_kind::check || node.kind == op_kind::output;
    fingerprint hash = graph.ops[node.op].id + (is_its_name ? node.name->hash : 0);
    edge_entry const* const inputs = graph.edges + node.first_input;
    for (int i = 0; i < node.regular; ++i)
      hash = mix(hash,
                 static_cast<fingerprint>((std::int64_t{inputs[i].port} << 32) + inputs[i].node));
    // A sum, because control inputs have no order.
    for (int i = node.regular; i < node.regular + node.controls; ++i)
      hash += mix(0, static_cast<fingerprint>(inputs[i].node));
    for (int i = 0; i < node.members; ++i)
      hash = mix(hash, static_cast<fingerprint>(graph.members[node.first_member + i]));
    return hash;
  }
};

}  // namespace sinter::passes
