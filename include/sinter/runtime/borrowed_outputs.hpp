#pragma once

#include <sinter/runtime/schema_match.hpp>
#include <sinter/runtime/workspace_use.hpp>

// Which outputs of a served row may point into the row or the server, so that neither may be a
// temporary.

namespace sinter::detail {

/// The first output that may be a view of what one of the `owners` nodes holds, or `no_node`.
constexpr int first_output_into(graph_view const& graph, growable<bool> owners) {
  for (int node = 0; node < graph.node_count; ++node) {
    node_entry const& entry = graph.nodes[node];
    if (entry.kind != op_kind::row && entry.kind != op_kind::output) continue;
    op_info const& op = result_op(graph, node);
    if (!is_view(op.element) || op.copies_inputs) continue;
    for (int i = 0; i < entry.regular; ++i) {
      int const input = graph.edges[entry.first_input + i].node;
      if (owners[input] && item_type(result_op(graph, input).element) == item_type(op.element))
        owners[node] = true;
    }
    if (owners[node] && entry.kind == op_kind::output) return node;
  }
  return no_node;
}

/// The row nodes whose result may be a view of a statistic or a param.
constexpr growable<bool> views_of_statistics(graph_view const& graph) {
  growable<bool> views(graph.node_count, false);
  for (int node = 0; node < graph.node_count; ++node) {
    node_entry const& entry = graph.nodes[node];
    if (entry.kind != op_kind::row) continue;
    op_info const& op = result_op(graph, node);
    bool const makes_numbers = op.uses_workspace && item_type(op.element) != element_type::string;
    if (!is_view(op.element) || op.copies_inputs || makes_numbers) continue;
    for (int i = 0; i < entry.regular; ++i) {
      op_info const& input = graph.op(graph.edges[entry.first_input + i].node);
      bool const is_held = input.kind == op_kind::extract || input.kind == op_kind::derive ||
                           input.kind == op_kind::parameter;
      if (is_held && (input.element == element_type::none || is_view(input.element)))
        views[node] = true;
    }
  }
  return views;
}

/// A member whose own text or items the cell of its column points at.
template <class Given>
using lends_data = std::bool_constant<(owns_data<Given> || std::is_array_v<Given>) &&
                                      (!needs_conversion<Given> ||
                                       std::same_as<item_of<cell_of<Given>>, std::string_view>)>;

template <class Row>
concept owning_row =
    row_like<Row> && boost::mp11::mp_any_of<typename row_access<Row>::cells, lends_data>::value;

template <class... Cells>
constexpr bool lends_member(boost::mp11::mp_list<Cells...> /*cells*/, int position) {
  constexpr bool lends[] = {lends_data<Cells>::value..., false};
  return position >= 0 && lends[position];
}

/// Whether a column of `Needed` comes from such a member.
template <class Needed, class Row>
constexpr bool lends_column(int index) {
  int const position = positions_in<Needed, row_access<Row>>.data()[index];
  return lends_member(typename row_access<Row>::cells{}, position);
}

/// The nodes of the columns that serving reads from such members.
template <class Plan, class Row>
constexpr growable<bool> columns_lent_by() {
  using needed = columns_by<Plan, columns_to_transform>;
  growable<bool> lent(Plan::table.node_count, false);
  for (int i = 0; i < schema_size<needed>; ++i)
    lent[needed::nodes.node[i]] = lends_column<needed, Row>(i);
  return lent;
}

/// The first of those columns, or `no_node`.
template <class Plan, owning_row Row>
inline constexpr int first_lent_column = [] {
  growable<bool> const lent = columns_lent_by<Plan, Row>();
  for (int node = 0; node < lent.size(); ++node) {
    if (lent[node]) return node;
  }
  return no_node;
}();

/// A plan's graph before the passes. Fusion would hide a step that copies behind a later one.
template <class Plan>
using unplanned = graph_of<typename Plan::planned>;

/// `first_output_into` the `owners` of the unplanned graph, as a node of the plan.
template <class Plan>
constexpr int planned_output_into(growable<bool> owners) {
  int const node = first_output_into(unplanned<Plan>::table, std::move(owners));
  if (node == no_node) return no_node;
  return Plan::table.find(op_kind::output, unplanned<Plan>::table.name(node));
}

template <class Plan, owning_row Row>
inline constexpr int first_output_into_row =
    planned_output_into<Plan>(columns_lent_by<unplanned<Plan>, Row>());

}  // namespace sinter::detail
