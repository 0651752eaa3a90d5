#pragma once

#include <sinter/expr/columns_of.hpp>
#include <sinter/passes/plan.hpp>

namespace sinter {
namespace detail {

/// Keeps the named outputs and what they need. A check that reads a column which those outputs do
/// not is dropped from their rows.
template <text... Names>
struct keep_outputs : builtin_pass {
  static constexpr void rewrite(graph_editor& graph) {
    growable<int> const wanted{graph.find(op_kind::output, Names.view())...};
    drop_checks_that_need_more(graph, wanted);
    for (int const node : graph.find_all(op_kind::output)) {
      if (!wanted.contains(node)) graph.delete_node(node);
    }
    for (int const node : graph.find_all(op_kind::keep)) graph.delete_node(node);
    passes::prune::delete_unused(graph, graph.node_count - 1);
  }

 private:
  /// One flag a node: whether its rows come from the flagged columns alone.
  static constexpr growable<bool> computable_from(graph_view const& graph,
                                                  growable<bool> available) {
    for (int node = 0; node < graph.node_count; ++node) {
      node_entry const& entry = graph.nodes[node];
      if (entry.kind == op_kind::source) continue;
      bool computable = true;
      for (int i = 0; i < entry.regular && entry.kind != op_kind::extract; ++i)
        computable = computable && available[graph.edges[entry.first_input + i].node];
      available[node] = computable;
    }
    return available;
  }

  static constexpr void drop_checks_that_need_more(graph_editor& graph,
                                                   growable<int> const& wanted) {
    growable<int> const checks = graph.find_all(op_kind::check);
    if (checks.empty()) return;
    growable<bool> const computable =
        computable_from(graph, reached_from(graph, wanted, {.through_statistics = false}));
    growable<bool> const served =
        reached_from(graph, wanted, {.follow = controls::included, .through_statistics = false});
    for (int const check : checks) {
      if (computable[check]) continue;
      for (port const user : graph.fanout({check, control})) {
        if (served[user.node]) graph.remove_fanin(user.node, {check, control});
      }
    }
  }
};

}  // namespace detail

/// Some outputs of a pipeline. It loads the file of the whole.
template <class Features, text... Names>
struct selection : rewritten<Features, detail::keep_outputs<Names...>> {
  static constexpr bool is_selection = true;
};

/// The pipeline of the named outputs, in the order that `features` has them.
template <text First, text... Rest, class Features>
constexpr auto select(Features const& /*features*/)
    -> detail::unless<detail::first_mistake<detail::pipeline_mistake<Features>,
                                            detail::output_mistake<Features, First, Rest...>>,
                      selection<Features, First, Rest...>> {
  return {};
}

}  // namespace sinter
