#pragma once

#include <sinter/core/fixed_array.hpp>
#include <sinter/core/growable.hpp>
#include <sinter/graph/view.hpp>

#include <algorithm>
#include <cstddef>

namespace sinter::detail {

/// Something that takes rows: an output, an accumulate, or one member of a packed accumulate.
struct tile_sink {
  int node;
  port_range inputs;
  bool takes_codes = false;
  /// The operation of an accumulate.
  int op = no_op;
};

/// Finds the sinks that are connected through the row work behind them.
class sink_partition {
 public:
  sink_partition(graph_view const& graph, growable<tile_sink> const& sinks)
      : graph_(graph), first_sink_(graph.size(), none) {
    for (int sink = 0; sink < sinks.size(); ++sink) {
      leader_.push_back(sink);
      visit_inputs(sinks[sink].node, sinks[sink].inputs, sink);
    }
  }

  /// The positions of the sinks in each group, in at most `most` groups.
  [[nodiscard]] fixed_array<growable<int>> groups(std::size_t most) {
    growable<std::size_t> group_of(leader_.size(), most);
    std::size_t leaders = 0;
    for (int sink = 0; sink < leader_.size(); ++sink) {
      if (std::size_t& group = group_of[leader_of(sink)]; group == most) group = leaders++ % most;
    }
    fixed_array<growable<int>> found(std::min(leaders, most));
    for (int sink = 0; sink < leader_.size(); ++sink)
      found[group_of[leader_of(sink)]].push_back(sink);
    return found;
  }

 private:
  static constexpr int none = -1;

  int leader_of(int sink) {
    while (leader_[sink] != sink) sink = leader_[sink] = leader_[leader_[sink]];
    return sink;
  }

  void visit_inputs(int node, port_range range, int sink) {
    node_entry const& entry = graph_.nodes[node];
    edge_entry const* const inputs = graph_.edges + entry.first_input;
    for (int i = 0; i < entry.controls; ++i) visit(inputs[entry.regular + i].node, sink);
    for (int i = 0; i < range.count; ++i) visit(inputs[range.first + i].node, sink);
  }

  void visit(int node, int sink) {
    op_kind const kind = graph_.kind(node);
    if (kind != op_kind::source && kind != op_kind::row && kind != op_kind::check) return;
    if (first_sink_[node] != none) {
      leader_[leader_of(sink)] = leader_of(first_sink_[node]);
    } else {
      first_sink_[node] = sink;
      visit_inputs(node, {0, graph_.nodes[node].regular}, sink);
    }
  }

  graph_view graph_;
  growable<int> first_sink_;
  growable<int> leader_;
};

}  // namespace sinter::detail
