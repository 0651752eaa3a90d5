#pragma once

#include <sinter/expr/columns_of.hpp>
#include <sinter/runtime/call_tree.hpp>
#include <sinter/runtime/schema_match.hpp>
#include <sinter/runtime/statistics.hpp>
#include <sinter/runtime/workspace_use.hpp>

#include <cstring>
#include <utility>

// Serves one row. The plan's row nodes are unrolled into one function, with every index a
// constant, so the optimiser keeps the values in registers.

namespace sinter {

/// Why a row could not be served. It takes no allocation until it is turned into text.
class row_error {
 public:
  row_error() = default;
  row_error(graph_view const* graph, int node, detail::row_failure failure)
      : graph_(graph), node_(node), failure_(failure) {}

  /// The name of the check that failed, or else of the function.
  [[nodiscard]] std::string_view culprit() const {
    bool const is_check = graph_ != nullptr && graph_->kind(node_) == op_kind::check;
    return is_check ? graph_->name(node_) : failure_.function;
  }
  [[nodiscard]] std::string_view cause() const { return failure_.cause; }
  explicit operator std::string() const {
    return graph_ == nullptr ? std::string() : detail::describe_failure(*graph_, node_, failure_);
  }

 private:
  graph_view const* graph_ = nullptr;
  int node_ = no_node;
  detail::row_failure failure_;
};

namespace detail {

template <class Result>
struct throw_failure {
  Result operator()(row_error const& why) const { fail({std::string(why)}); }
};

template <class Result>
struct return_failure {
  Result operator()(row_error const& why) const { return Result(std::nullopt, why); }
};

/// The value of one row node.
struct row_cell {
  alignas(std::string_view) std::byte bytes[sizeof(std::string_view)];
  bool present;

  template <class T>
  [[gnu::always_inline]] void set(T const& value, bool is_present) {
    std::memcpy(bytes, &value, sizeof value);
    present = is_present;
  }
  template <class T>
  [[nodiscard, gnu::always_inline]] T get() const {
    T value;
    std::memcpy(&value, bytes, sizeof value);
    return value;
  }
};

struct row_frame {
  /// The cells of the row that is being served.
  void const* const* given;
  row_cell* cells;
  statistics const& fitted;
  workspace* memory;
  row_failure failure{};
  int failed_node = no_node;
};

/// `Where` has, for each input port, a cell or else the node of a statistic.
template <int... Where>
struct row_context {
  row_frame& frame;

  template <class Value, int Index>
  [[gnu::always_inline]] auto input() const {
    using type = typename Value::type;
    constexpr int where = std::array{Where...}[Index];
    if constexpr (Value::is_row) {
      return maybe<type>{frame.cells[where].get<type>(),
                         !Value::optional || frame.cells[where].present};
    } else {
      return certain<type>{frame.fitted[where].as<type>()};
    }
  }

  template <class Function, class Value, class... Arguments>
  [[gnu::always_inline]] maybe<typename Value::type> apply(Arguments const&... arguments) const {
    if (!frame.failure.cause.empty()) return {};
    auto got = caller<Function>::call({.memory = frame.memory}, arguments...);
    if (!got.ok) frame.failure = {Function::name, got.cause};
    return {got.value, got.present};
  }
};

template <class Tree, int Node, int Cell, int... Where>
struct compute_cell {
  [[gnu::always_inline]] static void run(row_frame& frame) {
    if (frame.failed_node != no_node) return;
    row_context<Where...> context{frame};
    auto got = evaluate<typename root_op<Tree>::value>(Tree{}, context);
    frame.cells[Cell].set(got.value, got.present);
    if (!frame.failure.cause.empty()) frame.failed_node = Node;
  }
};

template <class Given, int Cell, int Position, class T = cell_of<Given>>
struct load_cell {
  [[gnu::always_inline]] static void run(row_frame& frame) {
    auto const& given = *static_cast<Given const*>(frame.given[Position]);
    if constexpr (is_optional<decltype(given)>) {
      frame.cells[Cell].set(given.has_value() ? as_cell<T>(*given, frame.memory) : T{},
                            given.has_value());
    } else {
      frame.cells[Cell].set(as_cell<T>(given, frame.memory), true);
    }
  }
};

/// An optimiser's time grows faster than the function does, so a long plan's steps stay apart.
inline constexpr std::size_t most_inlined_steps = 256;

template <class Step>
[[gnu::noinline]] void run_apart(row_frame& frame) {
  Step::run(frame);
}

template <bool Inline, class Step>
[[gnu::always_inline]] inline bool run_step(row_frame& frame) {
  if constexpr (Inline) {
    Step::run(frame);
  } else {
    run_apart<Step>(frame);
  }
  return true;
}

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

template <class Plan>
struct row_layout {
  static constexpr graph_view graph = Plan::table;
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

  template <int Node, int... Input>
  static auto compute_step(std::integer_sequence<int, Input...>)
      -> compute_cell<call_tree_t<op_t<Plan, Node>>, Node, place.node[Node],
                      input_place(Node, Input)...>;

  /// A row's type can be very long, so the steps know only each node's `Given` type and `Position`.
  template <int Node, int Position, class Given>
  static auto step() {
    if constexpr (graph.nodes[Node].kind == op_kind::source) {
      return load_cell<Given, place.node[Node], Position>{};
    } else {
      return decltype(compute_step<Node>(
          std::make_integer_sequence<int, graph.nodes[Node].regular>{})){};
    }
  }

  template <int Node>
  using field_for = field<text_of<graph.nodes[Node].name>,
                          cell_for<graph.op(Node).element, graph.op(Node).optional>>;

  template <int... Output>
  static auto result_type(std::integer_sequence<int, Output...>)
      -> row_of<field_for<outputs_in<Plan>::nodes.node[Output]>...>;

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

/// For each served node, its column's position in a row; 0 if it is no column.
template <class Plan, class Row>
inline constexpr auto positions_in_row = [] {
  constexpr auto const& served = row_layout<Plan>::served;
  int const* next_column =
      positions_in<columns_by<Plan, columns_to_transform>, row_access<Row>>.data();
  node_numbers<served.count> positions{};
  for (int step = 0; step < served.count; ++step) {
    if (Plan::table.nodes[served.node[step]].kind == op_kind::source)
      positions.node[step] = *next_column++;
  }
  return positions;
}();

/// Calls `on_failure(row_error)` instead if a check or a function fails.
template <class Plan, class Result, class Row, class OnFailure, int... Step, class... Fields,
          int... Output>
[[gnu::always_inline]] inline Result serve_unrolled(
    statistics const& fitted, Row const& row, workspace* memory, OnFailure on_failure,
    std::integer_sequence<int, Step...> /*steps*/, row_of<Fields...> const* /*result*/,
    std::integer_sequence<int, Output...> /*outputs*/) {
  using layout = row_layout<Plan>;
  using given_types = boost::mp11::mp_push_back<typename row_access<Row>::cells, void>;
  constexpr auto const& position = positions_in_row<Plan, Row>.node;
  constexpr int output_cells[] = {layout::input_place(outputs_in<Plan>::nodes.node[Output], 0)...,
                                  0};

  auto given = row_access<Row>::addresses(row);
  row_cell cells[sizeof...(Step) + 1]{};
  row_frame frame{given.data(), cells, fitted, memory};
  constexpr bool is_short = sizeof...(Step) <= most_inlined_steps;
  // An array, because its elements are made in order and Clang limits the length of a fold.
  [[maybe_unused]] bool const done[] = {
      true,
      run_step<is_short, decltype(layout::template step<
                                  layout::served.node[Step], position[Step],
                                  boost::mp11::mp_at_c<given_types, position[Step]>>())>(frame)...};
  if (frame.failed_node != no_node) {
    return on_failure(row_error(&Plan::table, frame.failed_node, frame.failure));
  }
  return Result(row_of<Fields...>{
      boost::hana::basic_tuple<Fields...>(field_from<Fields>(cells[output_cells[Output]])...)});
}

/// `memory` may be null if the work needs none.
template <class Plan, class Result, class Row, class OnFailure>
[[gnu::always_inline]] inline Result serve_row(statistics const& fitted, Row const& row,
                                               workspace* memory, OnFailure on_failure) {
  using layout = row_layout<Plan>;
  return serve_unrolled<Plan, Result>(
      fitted, row, memory, on_failure, std::make_integer_sequence<int, layout::served.count>{},
      static_cast<typename layout::result const*>(nullptr), typename layout::all_outputs{});
}

/// The same, with memory of its own for values that no output points to.
template <class Plan, class Result, class Row, class OnFailure>
[[gnu::always_inline]] inline Result serve_row(statistics const& fitted, Row const& row,
                                               OnFailure on_failure) {
  if constexpr (workspace_use<Plan, Row>.any) {
    local_workspace local;
    return serve_row<Plan, Result>(fitted, row, &local.memory, on_failure);
  } else {
    return serve_row<Plan, Result>(fitted, row, nullptr, on_failure);
  }
}

}  // namespace detail

namespace mistakes {

template <class Given>
struct not_a_row {
  static_assert(accepts_type<Given>,
                "sinter: this is not a row; write sinter::row(age = 39.0F, ...), or pass a "
                "Hana-adapted struct, or use transform for a whole source");
};

template <text Output>
struct needs_workspace {
  static_assert(accepts<Output>,
                "sinter: this output is text or a list that must be kept somewhere; serve the row "
                "with a sinter::workspace, as in fitted(row, memory)");
};

}  // namespace mistakes

namespace detail {

/// `HasWorkspace`: the caller has given memory that outlives the call.
template <class Plan, class Row, bool HasWorkspace>
constexpr auto find_row_mistake() {
  if constexpr (reported<Row>) {
    return found<invalid>{};
  } else if constexpr (!row_like<Row>) {
    return found<mistake<mistakes::not_a_row<Row>>>{};
  } else if constexpr (constexpr int output =
                           HasWorkspace ? no_node : workspace_use<Plan, Row>.first_output;
                       output != no_node) {
    return found<mistake<mistakes::needs_workspace<text_of<Plan::table.nodes[output].name>>>>{};
  } else {
    return find_schema_mistake<columns_by<Plan, columns_to_transform>, row_access<Row>, true>();
  }
}

template <class Plan, class Row, bool HasWorkspace = false>
using row_mistake = typename decltype(find_row_mistake<Plan, Row, HasWorkspace>())::type;

}  // namespace detail
}  // namespace sinter
