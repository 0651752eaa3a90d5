#pragma once

#include <sinter/graph/rewrite.hpp>

namespace sinter {

/// One number a node. An accumulate's phase is the number of scans that must come before its own;
/// its merge and statistics have the same. Other nodes have the first phase that can use them.
/// The graph must be in dependency order.
constexpr growable<int> phases_of(graph_view const& graph) {
  growable<int> all(graph.node_count, 0);
  int* const phases = all.data();
  for (int node = 0; node < graph.node_count; ++node) {
    node_entry const& entry = graph.nodes[node];
    edge_entry const* input = graph.edges + entry.first_input;
    for (edge_entry const* const end = input + entry.regular + entry.controls; input != end;
         ++input) {
      int const ready = phases[input->node] + (graph.nodes[input->node].kind == op_kind::extract);
      if (ready > phases[node]) phases[node] = ready;
    }
  }
  return all;
}

namespace detail {

constexpr int count_phases(graph_view const& graph) {
  growable<int> const phases = phases_of(graph);
  int count = 0;
  for (int const node : graph.find_all(op_kind::accumulate)) {
    if (phases[node] >= count) count = phases[node] + 1;
  }
  return count;
}

constexpr int count_ops(graph_view const& graph) {
  int count = 0;
  for (int node = 0; node < graph.node_count; ++node) {
    op_kind const kind = graph.nodes[node].kind;
    bool const is_data = kind == op_kind::source || kind == op_kind::parameter;
    if (!is_data && kind != op_kind::output && kind != op_kind::keep) ++count;
  }
  return count;
}

}  // namespace detail

/// How many times fitting must read the data, one pass after another.
template <class X>
constexpr auto phase_count(X const& x) -> detail::unless<detail::graph_mistake<X>, int> {
  if constexpr (has_graph<X>) return detail::count_phases(view(x));
  return {};
}

/// The nodes that do work: all but columns, parameters and outputs. A pack or a fused node is one.
template <class X>
constexpr auto op_count(X const& x) -> detail::unless<detail::graph_mistake<X>, int> {
  if constexpr (has_graph<X>) return detail::count_ops(view(x));
  return {};
}

}  // namespace sinter
