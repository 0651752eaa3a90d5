#pragma once

#include <sinter/graph/editor.hpp>
#include <sinter/stream/core/op.hpp>

#include <bit>
#include <cstdint>
#include <optional>

// The queries and edits that stream passes share.

namespace sinter::stream::detail {

constexpr port input_of(graph_view const& graph, int node, int index) {
  return graph.regular_fanin({node, index});
}

/// The value on an input port, if it is an integer constant: no other parameter has an attribute.
constexpr std::optional<std::int64_t> constant_input(graph_view const& graph, int node, int index) {
  op_info const& op = graph.op(input_of(graph, node, index).node);
  if (op.kind != op_kind::parameter || op.attributes.empty()) return std::nullopt;
  return std::bit_cast<std::int64_t>(op.attributes[0].bits);
}

/// Two neighbouring stages.
struct stage_pair {
  int first;
  int second;
};

/// Calls `fuse` for each `First` stage that feeds a `Second` and nothing else, unless control edges
/// touch them. Nodes that `fuse` adds are looked at too, so whole chains collapse.
template <class First, class Second, class Fuse>
constexpr void for_each_pair(graph_editor& graph, Fuse fuse) {
  for (int second = 0; second < graph.size(); ++second) {
    if (!graph.has_node(second) || !graph.is<Second>(second)) continue;
    int const first = input_of(graph, second, 0).node;
    bool const controlled = graph.nodes[first].controls + graph.nodes[second].controls != 0;
    if (graph.is<First>(first) && graph.sole_consumer(first) == second && !controlled) {
      fuse(stage_pair{first, second});
    }
  }
}

/// Deletes a stage that has no consumers, and the parameters that only it used.
constexpr void delete_stage(graph_editor& graph, int stage) {
  growable<port> const inputs = graph.fanins(stage, controls::ignored);
  graph.delete_node(stage);
  for (port const input : inputs) {
    bool const unused = graph.nodes[input.node].first_use == no_edge;
    if (unused && graph.kind(input.node) == op_kind::parameter) graph.delete_node(input.node);
  }
}

/// How many functions a map or filter has. They follow its input.
constexpr int step_count(graph_view const& graph, int stage) {
  return graph.member_total(stage) == 0 ? 1 : graph.member_total(stage);
}

/// The port after a stage's functions.
constexpr port after_steps(graph_view const& graph, int stage) {
  return input_of(graph, stage, 1 + step_count(graph, stage));
}

/// Describes the node that replaces a pair of stages. It starts with the first one's input.
class fusion {
 public:
  constexpr fusion(graph_editor& graph, stage_pair pair)
      : graph_(graph), pair_(pair), inputs_{input_of(graph, pair.first, 0)} {}

  constexpr void add_input(port input) { inputs_.push_back(input); }

  constexpr void add_parameters_of(int stage) {
    for (int i = 1; i < graph_.nodes[stage].regular; ++i) add_input(input_of(graph_, stage, i));
  }

  /// Takes over a stage's functions, with a member for each to say where it came from.
  constexpr void add_steps_of(int stage) {
    bool const fused = graph_.member_total(stage) != 0;
    for (int i = 0; i < step_count(graph_, stage); ++i) {
      add_input(input_of(graph_, stage, 1 + i));
      members_.push_back(fused ? graph_.member(stage, i) : graph_.nodes[stage].op);
    }
  }

  /// Adds the node, moves the second stage's consumers to it, and deletes both stages.
  template <class Fused>
  constexpr void replace_pair_with() {
    int const fused = graph_.add_node<Fused>(inputs_);
    if (members_.size() > 1) graph_.set_members(fused, members_);
    graph_.redirect_fanouts(pair_.second, fused);
    delete_stage(graph_, pair_.second);
    delete_stage(graph_, pair_.first);
  }

 private:
  graph_editor& graph_;
  stage_pair pair_;
  growable<port> inputs_;
  growable<int> members_;
};

/// Replaces each `First` and `Second` in a row with a `Fused` that has the functions of both.
template <class First, class Second, class Fused>
constexpr void fuse_steps(graph_editor& graph) {
  for_each_pair<First, Second>(graph, [&](stage_pair pair) {
    fusion fused(graph, pair);
    fused.add_steps_of(pair.first);
    fused.add_steps_of(pair.second);
    fused.replace_pair_with<Fused>();
  });
}

}  // namespace sinter::stream::detail
