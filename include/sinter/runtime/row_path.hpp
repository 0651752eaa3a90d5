#pragma once

#include <sinter/expr/columns_of.hpp>
#include <sinter/runtime/row_origin.hpp>
#include <sinter/runtime/row_steps.hpp>
#include <sinter/runtime/schema_match.hpp>

#include <sinter/runtime/workspace_use.hpp>

#include <utility>

// Serves one row. The plan's row nodes are unrolled into one function, with every index a
// constant, so the optimiser keeps the values in registers.

namespace sinter::detail {

/// The columns, row work and checks that the outputs need, in dependency order.
constexpr growable<int> nodes_to_serve(graph_view const& graph) {
  growable<bool> const reached = reached_from(
      graph, output_nodes(graph), {.follow = controls::included, .through_statistics = false});
  growable<int> nodes;
  for (int node = 0; node < graph.node_count; ++node) {
    op_kind const kind = graph.nodes[node].kind;
    bool const has_rows = kind == op_kind::source || kind == op_kind::row || kind == op_kind::check;
    if (has_rows && reached[node]) nodes.push_back(node);
  }
  return nodes;
}

/// In place of a position in a row: the step is left out, or a broadcast has done it.
inline constexpr int step_skipped = -1;
inline constexpr int step_shared = -2;

template <class Plan>
struct row_layout {
  [[gnu::visibility("hidden")]] static constexpr graph_view graph = Plan::table;
  static constexpr auto const& served = nodes_by<Plan, nodes_to_serve>;

  /// A served node's cell. Any other node stands for itself.
  static constexpr auto place = [] {
    node_numbers<graph.node_count> of{};
    for (int node = 0; node < graph.node_count; ++node) of.node[node] = node;
    for (int cell = 0; cell < served.count; ++cell) of.node[served.node[cell]] = cell;
    return of;
  }();

  static constexpr int input_place(int node, int index) {
    return place.node[graph.edges[graph.nodes[node].first_input + index].node];
  }

  template <int Node>
  using inputs_of_node = std::make_integer_sequence<int, graph.nodes[Node].regular>;

  template <int Node, int Input>
  static auto constant_at() {
    constexpr int source = graph.edges[graph.nodes[Node].first_input + Input].node;
    if constexpr (graph.nodes[source].kind == op_kind::constant) return op_t<Plan, source>{};
  }

  template <int Node, int... Input>
  static auto compute_step(std::integer_sequence<int, Input...>)
      -> compute_cell<call_tree_t<op_t<Plan, Node>>, decltype(constant_at<Node, Input>())...>;

  /// A row's type can be very long, so the steps know only each node's `Given` type and `Position`.
  template <int Node, int Position, class Given>
  static auto step() {
    if constexpr (Position == step_skipped) {
      return skip_cell{};
    } else if constexpr (Position == step_shared) {
      return reuse_cell{};
    } else if constexpr (graph.nodes[Node].kind == op_kind::source) {
      return load_cell<Given, only_sizes_are_read(graph, Node), graph.op(Node).optional>{};
    } else {
      return decltype(compute_step<Node>(inputs_of_node<Node>{})){};
    }
  }

  template <int Node, int Position, int... Input>
  static auto places(std::integer_sequence<int, Input...> /*inputs*/) {
    if constexpr (graph.nodes[Node].kind == op_kind::source) {
      return fixed_places<Node, place.node[Node], Position>{};
    } else {
      return fixed_places<Node, place.node[Node], input_place(Node, Input)...>{};
    }
  }

  template <int Node, int Position>
  using places_of = decltype(places<Node, Position>(inputs_of_node<Node>{}));

  /// `input_place` for every edge.
  [[gnu::visibility("hidden")]] static constexpr auto edge_places = [] {
    node_numbers<graph.edge_count> of{};
    for (int i = 0; i < graph.edge_count; ++i) of.node[i] = place.node[graph.edges[i].node];
    return of;
  }();

  template <int Node>
  using field_for = field<text_of<graph.nodes[Node].name>,
                          cell_for<graph.op(Node).element, graph.op(Node).optional>>;

  template <int... Output>
  static auto result_type(std::integer_sequence<int, Output...>)
      -> row_of<field_for<outputs_in<Plan>::nodes.node[Output]>...>;

  using all_steps = std::make_integer_sequence<int, served.count>;
  using all_outputs = std::make_integer_sequence<int, outputs_in<Plan>::nodes.count>;
  using result = decltype(result_type(all_outputs{}));
};

template <class Field>
[[gnu::always_inline]] inline Field field_from(row_cell const& cell) {
  using type = element_of<typename Field::cell>;
  if constexpr (is_optional<typename Field::cell>) {
    if (!cell.present) return {};
  }
  return {cell.get<type>()};
}

/// A `Schedule` has `positions`: for each served node, its column's position in the row, or 0 if it
/// is no column. This one does every step.
template <class Plan, class Row>
struct whole_row {
  using columns = row_access<Row>;
  [[gnu::visibility("hidden")]] static constexpr auto positions = [] {
    constexpr auto const& served = row_layout<Plan>::served;
    int const* next_column = positions_in<columns_by<Plan, columns_to_transform>, columns>.data();
    node_numbers<served.count> found{};
    for (int step = 0; step < served.count; ++step) {
      if (Plan::table.nodes[served.node[step]].kind == op_kind::source)
        found.node[step] = *next_column++;
    }
    return found;
  }();
};

/// The type at a position in a row. It means nothing for a step that reads no column.
template <class Row, int Position>
using given_at =
    boost::mp11::mp_at_c<boost::mp11::mp_push_back<typename row_access<Row>::cells, void>,
                         static_cast<std::size_t>(Position < 0 ? 0 : Position)>;

template <class Plan, class Schedule, class Row, int Step>
using step_at =
    decltype(row_layout<Plan>::template step<row_layout<Plan>::served.node[Step],
                                             Schedule::positions.node[Step],
                                             given_at<Row, Schedule::positions.node[Step]>>());

template <class Plan, class Schedule>
[[gnu::visibility("hidden")]] inline constexpr auto listed_steps = [] {
  using layout = row_layout<Plan>;
  std::array<listed_places, static_cast<std::size_t>(layout::served.count)> all{};
  for (int step = 0; step < layout::served.count; ++step) {
    int const node = layout::served.node[step];
    node_entry const& entry = layout::graph.nodes[node];
    all.data()[step] = {node, step,
                        entry.kind == op_kind::source
                            ? Schedule::positions.node + step
                            : layout::edge_places.node + entry.first_input};
  }
  return all;
}();

template <class Plan, class Schedule, class Row, int... Step>
[[gnu::always_inline, gnu::visibility("hidden")]] inline void run_steps(
    row_frame& frame, std::integer_sequence<int, Step...> /*steps*/) {
  using layout = row_layout<Plan>;
  if constexpr (sizeof...(Step) <= most_inlined_steps) {
    constexpr auto const& position = Schedule::positions.node;
    // An array, because its elements are made in order and Clang limits the length of a fold.
    [[maybe_unused]] bool const done[] = {
        true,
        (step_at<Plan, Schedule, Row, Step>::run(
             frame,
             typename layout::template places_of<layout::served.node[Step], position[Step]>{}),
         true)...};
  } else {
    static constexpr listed_step runs[] = {&run_listed<step_at<Plan, Schedule, Row, Step>>...};
    for (std::size_t step = 0; step < sizeof...(Step); ++step)
      runs[step](frame, listed_steps<Plan, Schedule>[step]);
  }
}

template <class Plan, class... Fields, int... Output>
[[gnu::always_inline]] inline row_of<Fields...> outputs_from(
    row_cell const* cells, row_of<Fields...> const* /*result*/,
    std::integer_sequence<int, Output...> /*outputs*/) {
  constexpr int output_cells[] = {
      row_layout<Plan>::input_place(outputs_in<Plan>::nodes.node[Output], 0)..., 0};
  return {boost::hana::basic_tuple<Fields...>(field_from<Fields>(cells[output_cells[Output]])...)};
}

/// Calls `on_failure(row_error)` instead if a check or a function fails. `memory` and `shared` may
/// be null if the work needs none.
template <class Plan, class Schedule, class Result, class Row, class OnFailure>
[[gnu::always_inline]] inline Result serve_row(statistics const& fitted, Row const& row,
                                               workspace* memory, row_cell const* shared,
                                               OnFailure on_failure) {
  using layout = row_layout<Plan>;
  auto given = row_access<Row>::addresses(row);
  row_cell cells[layout::served.count + 1]{};
  caught_exception thrown;
  row_frame frame{given.data(), cells, fitted, memory, shared, thrown};
  if constexpr (has_fitted_rows<row_access<Row>>) {
    frame.training = &rows_in_fitted_order;
    frame.row = *static_cast<std::uint64_t const*>(
        given[column_position<row_access<Row>, fitted_row_column>]);
  }
  run_steps<Plan, Schedule, Row>(frame, typename layout::all_steps{});
  if (frame.failed_node != no_node) [[unlikely]] {
    return on_failure(row_error(&Plan::table, frame.failed_node, frame.failure, std::move(thrown)));
  }
  return Result(outputs_from<Plan>(cells, static_cast<typename layout::result const*>(nullptr),
                                   typename layout::all_outputs{}));
}

}  // namespace sinter::detail
