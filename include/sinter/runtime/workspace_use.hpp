#pragma once

#include <sinter/expr/columns_of.hpp>

#include <boost/mp11/algorithm.hpp>

// What serving a row puts in a workspace.

namespace sinter::detail {

struct workspace_need {
  bool any = false;
  /// The first output that may point into it, or `no_node`.
  int first_output = no_node;
};

constexpr bool is_view(element_type type) {
  return type == element_type::string || is_sequence(type);
}

/// The operation that gives a row node's result.
constexpr op_info const& result_op(graph_view const& graph, int node) {
  node_entry const& entry = graph.nodes[node];
  return graph.ops[entry.members == 0 ? entry.op : graph.members[entry.first_member]];
}

constexpr bool uses_workspace(graph_view const& graph, int node) {
  node_entry const& entry = graph.nodes[node];
  bool uses = graph.ops[entry.op].uses_workspace;
  for (int i = 0; i < entry.members; ++i) {
    int const op = graph.members[entry.first_member + i];
    uses = uses || (op != no_op && graph.ops[op].uses_workspace);
  }
  return uses;
}

/// `converts_lists`: the row's lists are copied into the workspace as they are read.
constexpr workspace_need find_workspace_need(graph_view const& graph, bool converts_lists) {
  workspace_need need{converts_lists};
  for (int op = 0; op < graph.op_count; ++op) need.any = need.any || graph.ops[op].uses_workspace;
  if (!need.any) return need;

  growable<bool> points_in(graph.node_count, false);
  for (int node = 0; node < graph.node_count && need.first_output == no_node; ++node) {
    node_entry const& entry = graph.nodes[node];
    if (entry.kind == op_kind::source) {
      points_in[node] = converts_lists && is_sequence(graph.ops[entry.op].element);
    } else if (entry.kind == op_kind::output) {
      if (points_in[graph.edges[entry.first_input].node]) need.first_output = node;
    } else if (entry.kind == op_kind::row) {
      bool may = uses_workspace(graph, node);
      for (int i = 0; i < entry.regular; ++i)
        may = may || points_in[graph.edges[entry.first_input + i].node];
      points_in[node] = may && is_view(result_op(graph, node).element);
    }
  }
  return need;
}

template <class Given>
using is_converted = std::bool_constant<needs_conversion<Given>>;

template <class Row>
inline constexpr bool converts_any =
    boost::mp11::mp_any_of<typename row_access<Row>::cells, is_converted>::value;

template <class Plan, bool ConvertsLists>
inline constexpr workspace_need workspace_use = find_workspace_need(Plan::table, ConvertsLists);

}  // namespace sinter::detail
