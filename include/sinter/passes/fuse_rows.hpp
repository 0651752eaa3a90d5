#pragma once

#include <sinter/graph/composite.hpp>
#include <sinter/graph/editor.hpp>
#include <sinter/passes/builtin.hpp>

namespace sinter::passes {

/// Turns each tree of row work into one node, which runs as one loop. A value that is used twice
/// stays a node of its own, so it is still computed once.
struct fuse_rows : detail::builtin_pass {
  using adds = op_list<ops::fused<>>;

  /// Longer trees are cut. They gain no more speed, and would share fewer kernels.
  static constexpr int most_operations = 12;

  static constexpr void rewrite(graph_editor& graph) {
    growable<int> row_nodes = graph.find_all(op_kind::row);
    // Backwards, so that each tree is met at its root.
    while (!row_nodes.empty()) {
      int const root = row_nodes.pop_back();
      if (!graph.nodes[root].deleted && can_grow(graph, root)) fuse(graph, root);
    }
  }

 private:
  struct tree {
    /// Its nodes below the root, parents first.
    growable<int> absorbed;
    growable<int> members;
    growable<port> inputs;
  };

  static constexpr bool can_absorb(graph_view const& graph, int node) {
    return graph.ops[graph.nodes[node].op].fusable && graph.nodes[node].controls == 0 &&
           graph.sole_consumer(node) != no_node;
  }

  static constexpr bool can_grow(graph_view const& graph, int root) {
    node_entry const& entry = graph.nodes[root];
    if (!graph.ops[entry.op].fusable) return false;
    for (int i = 0; i < entry.regular; ++i)
      if (can_absorb(graph, graph.edges[entry.first_input + i].node)) return true;
    return false;
  }

  static constexpr void grow(graph_view const& graph, int node, tree& grown) {
    node_entry const& entry = graph.nodes[node];
    grown.members.push_back(entry.op);
    for (int i = 0; i < entry.regular; ++i) {
      edge_entry const& input = graph.edges[entry.first_input + i];
      if (can_absorb(graph, input.node) && grown.absorbed.size() + 1 < most_operations) {
        grown.absorbed.push_back(input.node);
        grow(graph, input.node, grown);
      } else {
        grown.members.push_back(no_op);
        grown.inputs.push_back({input.node, input.port});
      }
    }
  }

  static constexpr void fuse(graph_editor& graph, int root) {
    tree grown;
    grow(graph, root, grown);
    node_entry const& entry = graph.nodes[root];
    for (int i = entry.regular; i < entry.regular + entry.controls; ++i)
      grown.inputs.push_back({graph.edges[entry.first_input + i].node, control});

    graph.set_fanins(root, grown.inputs);
    graph.set_op<ops::fused<>>(root);
    graph.set_members(root, grown.members);
    for (int const node : grown.absorbed) graph.delete_node(node);
  }
};

}  // namespace sinter::passes
