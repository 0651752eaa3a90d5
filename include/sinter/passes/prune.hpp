#pragma once

#include <sinter/graph/editor.hpp>
#include <sinter/passes/builtin.hpp>

namespace sinter::passes {

/// Deletes what no output, `keep` or effectful node needs, through regular or control edges. A
/// graph with none of those, such as a lone expression, has its last node as its result.
struct prune : detail::builtin_pass {
  static constexpr void rewrite(graph_editor& graph) {
    int last = graph.node_count - 1;
    if (last >= 0 && !has_result(graph)) --last;
    delete_unused(graph, last);
  }

  /// Deletes unused nodes up to `last`. It goes backwards, so consumers go before their inputs.
  static constexpr void delete_unused(graph_editor& graph, int last) {
    for (int node = last; node >= 0; --node) {
      node_entry const& entry = graph.nodes[node];
      if (entry.first_use == no_edge && !entry.deleted && !is_result(graph, node)) {
        graph.delete_node(node);
      }
    }
  }

 private:
  static constexpr bool is_result(graph_view const& graph, int node) {
    op_info const& op = graph.ops[graph.nodes[node].op];
    return op.kind == op_kind::output || op.kind == op_kind::keep || op.effectful;
  }

  static constexpr bool has_result(graph_view const& graph) {
    for (int node = graph.node_count - 1; node >= 0; --node) {
      if (is_result(graph, node)) return true;
    }
    return false;
  }
};

}  // namespace sinter::passes
