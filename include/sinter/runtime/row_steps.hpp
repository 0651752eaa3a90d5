#pragma once

#include <sinter/core/caught.hpp>
#include <sinter/core/choose.hpp>
#include <sinter/expr/cells.hpp>
#include <sinter/runtime/call_tree.hpp>
#include <sinter/runtime/row_error.hpp>
#include <sinter/runtime/statistics.hpp>

#include <array>
#include <cstring>

// The steps that serve one row. Each fills the cell of one node.

namespace sinter::detail {

/// The value of one row node.
struct row_cell {
  /// Not bytes, which for all the compiler knows any store could change.
  std::uint64_t words[2];
  bool present;

  template <class T>
  [[gnu::always_inline]] void set(T const& value, bool is_present) {
    std::memcpy(words, &value, sizeof value);
    present = is_present;
  }
  template <class T>
  [[nodiscard, gnu::always_inline]] T get() const {
    T value;
    std::memcpy(static_cast<void*>(&value), words, sizeof value);
    return value;
  }
};

struct row_frame {
  /// The cells of the row that is being served.
  void const* const* given;
  row_cell* cells;
  statistics const& fitted;
  workspace* memory;
  /// The cells that a broadcast has filled already.
  row_cell const* shared;
  /// For what a user's function throws. Held here, it would keep the frame out of registers.
  caught_exception& thrown;
  /// Only for a row that says which of the fitted rows it is.
  training_rows const* training = nullptr;
  std::uint64_t row = 0;
  row_failure failure{};
  int failed_node = no_node;
};

/// Where a step works, as constants. `Inputs` has, for each input port, a cell or else the node of
/// a statistic; for a column, it is the position in the row.
template <int Node, int Cell, int... Inputs>
struct fixed_places {
  static constexpr int node = Node;
  static constexpr int cell = Cell;
  static constexpr int inputs[] = {Inputs..., 0};
};

/// The same as data, so that alike steps of a long plan share their code.
struct listed_places {
  int node;
  int cell;
  int const* inputs;
};

/// An argument that is the `known` value of a constant.
template <class T, class Constant>
struct constant_argument : certain<T> {};

/// Simple work may be simplified for a constant. Other work must not see it: a compiler would turn
/// `pow(x, 2)` into a product, whose bits can differ from those of the batch path.
template <class Function, class T, class Constant>
[[gnu::always_inline]] inline certain<T> shown_to(constant_argument<T, Constant> const& argument) {
  if constexpr (Function::how == evaluation::branchless) return {Constant::known};
  return argument;
}

template <class Function, class Argument>
[[gnu::always_inline]] inline Argument const& shown_to(Argument const& argument) {
  return argument;
}

/// `Constants` has, for each input port, the operation of a constant or else void.
template <class Places, class... Constants>
struct row_context {
  static constexpr bool is_observed = false;

  row_frame& frame;
  Places at;

  template <class Value, int Index>
  [[gnu::always_inline]] auto input() const {
    using type = typename Value::type;
    int const where = at.inputs[Index];
    if constexpr (Value::is_row) {
      return maybe<type>{frame.cells[where].get<type>(),
                         !Value::optional || frame.cells[where].present};
    } else {
      certain<type> const held{frame.fitted[where].as<type>()};
      using constant = boost::mp11::mp_at_c<boost::mp11::mp_list<Constants...>, Index>;
      if constexpr (std::is_void_v<constant> || !std::is_arithmetic_v<type>) {
        return held;
      } else {
        return constant_argument<type, constant>{held};
      }
    }
  }

  template <class Function, class Value, class... Arguments>
  [[gnu::always_inline]] maybe<typename Value::type> apply(Arguments const&... arguments) const {
    if (!frame.failure.cause.empty()) return {};
    if constexpr (is_users_function<Function>()) {
      using cell = maybe<typename Value::type>;
      return frame.thrown.catch_from(
          [&]() __attribute__((always_inline)) { return invoke<Function, Value>(arguments...); },
          [&](std::string_view message) __attribute__((always_inline)) {
            frame.failure = {Function::name, message};
            return cell{};
          });
    } else {
      return invoke<Function, Value>(arguments...);
    }
  }

  template <class Function, class Value, class... Arguments>
  [[gnu::always_inline]] maybe<typename Value::type> invoke(Arguments const&... arguments) const {
    auto got =
        caller<Function>::call({frame.memory, frame.row, frame.training, frame.fitted.settings()},
                               shown_to<Function>(arguments)...);
    if (!got.ok) [[unlikely]]
      frame.failure = {Function::name, got.cause};
    return {got.value, got.present};
  }
};

template <class Tree, class... Constants>
struct compute_cell {
  template <class Places>
  [[gnu::always_inline]] static void run(row_frame& frame, Places at) {
    if (frame.failed_node != no_node) return;
    row_context<Places, Constants...> context{frame, at};
    auto got = evaluate<typename root_op<Tree>::value>(Tree{}, context);
    frame.cells[at.cell].set(got.value, got.present);
    if (!frame.failure.cause.empty()) frame.failed_node = at.node;
  }
};

/// With `OnlySize`, nothing looks at the items of the list, so they need not be converted. NaN
/// in an `Optional` column is missing.
template <class Given, bool OnlySize, bool Optional, class T = cell_of<Given>>
struct load_cell {
  template <class Value>
  [[gnu::always_inline]] static T cell_from(Value const& value,
                                            [[maybe_unused]] workspace* memory) {
    if constexpr (OnlySize) {
      return {nullptr, static_cast<std::size_t>(std::ranges::size(value))};
    } else {
      return as_cell<T>(value, memory);
    }
  }

  template <class Places>
  [[gnu::always_inline]] static void run(row_frame& frame, Places at) {
    auto const& given = *static_cast<Given const*>(frame.given[at.inputs[0]]);
    if constexpr (is_optional<decltype(given)> && number<T>) {
      auto const value = static_cast<T>(value_or_zero(given));
      frame.cells[at.cell].set(value, (int{given.has_value()} & int{!is_nan(value)}) != 0);
    } else if constexpr (Optional && real<T>) {
      frame.cells[at.cell].set(static_cast<T>(given), !is_nan(given));
    } else if constexpr (is_optional<decltype(given)>) {
      frame.cells[at.cell].set(given.has_value() ? cell_from(*given, frame.memory) : T{},
                               given.has_value());
    } else {
      frame.cells[at.cell].set(cell_from(given, frame.memory), true);
    }
  }
};

struct reuse_cell {
  template <class Places>
  [[gnu::always_inline]] static void run(row_frame& frame, Places at) {
    frame.cells[at.cell] = frame.shared[at.cell];
  }
};

struct skip_cell {
  template <class Places>
  static void run(row_frame& /*frame*/, Places /*at*/) {}
};

/// An optimiser's time grows faster than the function does, so a longer plan is served from a list.
inline constexpr std::size_t most_inlined_steps = 256;

using listed_step = void (*)(row_frame& frame, listed_places const& at);

template <class Step>
void run_listed(row_frame& frame, listed_places const& at) {
  Step::run(frame, at);
}

}  // namespace sinter::detail
