#pragma once

#include <sinter/graph/composite.hpp>
#include <sinter/graph/editor.hpp>
#include <sinter/passes/assign_phases.hpp>

// What packing accumulates and packing merges have in common.

namespace sinter::detail {

/// The nodes of one kind, after assigning phases if they lack them.
constexpr growable<int> phased_nodes(graph_editor& graph, op_kind kind) {
  growable<int> nodes = graph.find_all(kind);
  for (int const node : nodes) {
    if (graph.nodes[node].phase == no_phase) passes::assign_phases::rewrite(graph);
  }
  return nodes;
}

constexpr int last_phase(graph_view const& graph, growable<int> const& nodes) {
  int last = no_phase;
  for (int const node : nodes)
    last = graph.nodes[node].phase > last ? graph.nodes[node].phase : last;
  return last;
}

/// Replaces `members` with one `Pack` node, and returns it.
template <class Pack>
constexpr int pack(graph_editor& graph, growable<int> const& members) {
  growable<port> inputs;
  growable<int> member_ops;
  for (int const member : members) {
    node_entry const& entry = graph.nodes[member];
    edge_entry const* const first = graph.edges + entry.first_input;
    for (int i = 0; i < entry.regular + entry.controls; ++i)
      inputs.push_back({first[i].node, first[i].port});
    member_ops.push_back(entry.op);
  }

  int const packed = graph.add_node<Pack>(inputs);
  graph.set_members(packed, member_ops);
  graph.set_phase(packed, graph.phase(members[0]));
  int next_port = 0;
  for (int const member : members) {
    graph.redirect_fanouts(port{member, 0}, port{packed, next_port++});
    if (graph.nodes[member].first_use != no_edge)
      graph.redirect_fanouts(member, packed);  // controls
    graph.delete_node(member);
  }
  return packed;
}

/// Packs the nodes that `Rule::packs` accepts, in each phase that has two or more. Returns the
/// nodes that stand in place of `nodes`.
template <class Pack, class Rule>
constexpr growable<int> pack_by_phase(graph_editor& graph, growable<int> const& nodes) {
  growable<int> remaining;
  int const last = last_phase(graph, nodes);
  for (int phase = 0; phase <= last; ++phase) {
    growable<int> members;
    for (int const node : nodes) {
      if (graph.nodes[node].phase != phase) continue;
      bool const joins = graph.nodes[node].members == 0 && Rule::packs(graph, node, last + 1);
      (joins ? members : remaining).push_back(node);
    }
    if (!members.empty())
      remaining.push_back(members.size() == 1 ? members[0] : pack<Pack>(graph, members));
  }
  return remaining;
}

struct pack_everything {
  static constexpr bool packs(graph_view const& /*graph*/, int /*node*/, int /*phases*/) {
    return true;
  }
};

}  // namespace sinter::detail
