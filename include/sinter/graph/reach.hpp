#pragma once

#include <sinter/graph/view.hpp>

namespace sinter {

/// Which edges a walk towards the sources follows.
struct walk {
  controls follow = controls::ignored;
  /// Whether to go behind statistics, to the rows they were fitted on.
  bool through_statistics = true;
};

/// One flag a node: whether it is one of `sinks` or feeds one. The walk is by node, so one output
/// of a node depends on all its inputs. The graph must be in dependency order.
constexpr growable<bool> reached_from(graph_view const& graph, growable<int> const& sinks,
                                      walk how) {
  growable<bool> flags(graph.node_count, false);
  bool* const reached = flags.data();
  for (int const sink : sinks) reached[sink] = true;
  for (int node = graph.node_count - 1; node >= 0; --node) {
    node_entry const& entry = graph.nodes[node];
    if (!reached[node] || (entry.kind == op_kind::extract && !how.through_statistics)) continue;
    int const count = entry.regular + (how.follow == controls::included ? entry.controls : 0);
    for (int i = 0; i < count; ++i) reached[graph.edges[entry.first_input + i].node] = true;
  }
  return flags;
}

/// The source nodes that `sinks` need, themselves included, in dependency order.
constexpr growable<int> sources_of(graph_view const& graph, growable<int> const& sinks,
                                   walk how = {}) {
  growable<bool> const reached = reached_from(graph, sinks, how);
  growable<int> sources;
  for (int const source : graph.find_all(op_kind::source)) {
    if (reached[source]) sources.push_back(source);
  }
  return sources;
}

}  // namespace sinter
