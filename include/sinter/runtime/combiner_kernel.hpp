#pragma once

#include <sinter/core/buffer.hpp>
#include <sinter/core/tile.hpp>
#include <sinter/expr/combine.hpp>
#include <sinter/runtime/box.hpp>

#include <cstring>
#include <span>
#include <utility>

namespace sinter::detail {

/// One input of a combiner, which leaves out the rows that are missing or NaN.
template <class Value, bool DropNan>
struct combiner_input {
  using type = typename Value::type;
  static constexpr bool drops_nan = DropNan && real<type>;
  static constexpr bool may_drop = Value::optional || drops_nan;

  type const* values;
  bool const* present;

  explicit combiner_input(tile const& column)
      : values(static_cast<type const*>(column.values)), present(column.present) {}

  [[nodiscard]] bool usable(std::size_t row) const {
    return (int{!Value::optional || present[row]} & int{!drops_nan || !is_nan(values[row])}) != 0;
  }

  /// It may look at the padding, which at worst costs a needless copy.
  [[nodiscard]] bool all_usable(std::size_t rows) const {
    if (Value::optional && std::memchr(present, 0, rows) != nullptr) return false;
    int nans = 0;
    for (std::size_t first = 0; drops_nan && first < rows; first += block_rows) {
      for (std::size_t i = 0; i < block_rows; ++i) nans |= int{is_nan(values[first + i])};
    }
    return nans == 0;
  }
};

template <class Combiner, class... Inputs, std::size_t... Index>
void add_usable_rows(typename Combiner::State& state, std::size_t rows, buffer& scratch,
                     std::index_sequence<Index...> /*all*/, Inputs... inputs) {
  if constexpr ((Inputs::may_drop || ...)) {
    if (!(inputs.all_usable(rows) && ...)) {
      constexpr std::size_t stride = tile_rows * sizeof(std::string_view);
      scratch.reserve(sizeof...(Inputs) * stride);
      std::byte* const space = scratch.data();
      std::size_t kept = 0;
      for (std::size_t row = 0; row < rows; ++row) {
        ((reinterpret_cast<typename Inputs::type*>(space + Index * stride)[kept] =
              inputs.values[row]),
         ...);
        kept += (std::size_t{1} & ... & std::size_t{inputs.usable(row)});
      }
      ((inputs.values = reinterpret_cast<typename Inputs::type const*>(space + Index * stride)),
       ...);
      rows = kept;
    }
  }
  if (rows != 0)
    Combiner::add(state, std::span<typename Inputs::type const>(inputs.values, rows)...);
}

/// The code for an accumulate, a merge or an extract.
struct combiner_kernel {
  box (*create)() = nullptr;
  void (*add)(box const& state, tile const* inputs, std::size_t rows, buffer& scratch) = nullptr;
  void (*seal)(box const& state) = nullptr;
  void (*merge)(box const& into, box const& from) = nullptr;
  box (*extract)(box const& state) = nullptr;
  bool order_free = false;

  template <class Op>
  static constexpr combiner_kernel of() {
    constexpr op_kind kind = Op::info.kind;
    if constexpr (kind == op_kind::accumulate) {
      return for_accumulate(Op{});
    } else if constexpr (kind == op_kind::merge) {
      return {.merge = &merge_states<typename Op::combiner>};
    } else if constexpr (kind == op_kind::extract) {
      return {.extract = &extract_result<typename Op::combiner>};
    } else {
      return {};
    }
  }

 private:
  template <class Combiner, class... Inputs>
  static constexpr combiner_kernel for_accumulate(ops::accumulate<Combiner, Inputs...> /*op*/) {
    using state = typename Combiner::State;
    combiner_kernel kernel{
        .create = &create_state<state>,
        .add = add_function<Combiner, Inputs...>(std::index_sequence_for<Inputs...>{}),
        .merge = &merge_states<Combiner>,
        .order_free = requires {requires Combiner::order_free;
  }
};
if constexpr (requires(state& each) { Combiner::seal(each); }) {
  kernel.seal = [](box const& each) { Combiner::seal(each.as<state>()); };
}
return kernel;
}  // namespace sinter::detail

template <class State>
static box create_state() {
  return box::of(State{});
}

template <class Combiner, class... Inputs, std::size_t... Index>
static constexpr auto add_function(std::index_sequence<Index...> /*all*/) {
  return +[](box const& state, tile const* inputs, std::size_t rows, buffer& scratch) {
    constexpr bool drop_nan = !requires { requires Combiner::skips_nan; };
    add_usable_rows<Combiner>(state.as<typename Combiner::State>(), rows, scratch,
                              std::index_sequence<Index...>{},
                              combiner_input<Inputs, drop_nan>(inputs[Index])...);
  };
}

template <class Combiner>
static void merge_states(box const& into, box const& from) {
  using state = typename Combiner::State;
  Combiner::merge(into.as<state>(), std::move(from.as<state>()));
}

template <class Combiner>
static box extract_result(box const& state) {
  return box::of_statistic(Combiner::extract(state.as<typename Combiner::State const>()));
}
}
;

}  // namespace sinter::detail
