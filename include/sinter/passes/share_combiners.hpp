#pragma once

#include <sinter/core/hash_index.hpp>
#include <sinter/graph/editor.hpp>
#include <sinter/passes/builtin.hpp>

namespace sinter::passes {

/// Statistics of the same rows whose combiners name the same `shared` stand-in use one accumulator:
/// size, mean, variance, minimum and maximum, or vocabularies that differ only in their options.
struct share_combiners : detail::builtin_pass {
  static constexpr void rewrite(graph_editor& graph) {
    detail::hash_index position_of(graph.op_count);
    for (int op = 0; op < graph.op_count; ++op) position_of[graph.ops[op].id] = op;

    growable<int> const accumulates = graph.find_all(op_kind::accumulate);
    detail::hash_index first_of_kin(accumulates.size());
    for (int const node : accumulates) {
      fingerprint const stand_in = graph.ops[graph.nodes[node].op].shared_as;
      int const merge = graph.sole_consumer(node);
      if (stand_in == 0 || merge == no_node || graph.nodes[merge].members != 0) continue;

      int& first = first_of_kin[hash_of(graph, node, stand_in)];
      if (first == detail::hash_index::absent) {
        first = node;
      } else if (graph.same_inputs(first, node)) {
        int const first_merge = graph.sole_consumer(first);
        graph.set_op(first, position_of[stand_in]);
        graph.set_op(first_merge, position_of[graph.ops[graph.nodes[merge].op].shared_as]);
        graph.redirect_fanouts(merge, first_merge);
        graph.delete_node(merge);
        graph.delete_node(node);
      }
    }
  }

 private:
  static constexpr fingerprint hash_of(graph_view const& graph, int node, fingerprint hash) {
    edge_entry const* const inputs = graph.edges + graph.nodes[node].first_input;
    for (int i = 0; i < graph.nodes[node].regular; ++i)
      hash = mix(hash, static_cast<fingerprint>(inputs[i].node));
    return hash;
  }
};

}  // namespace sinter::passes
