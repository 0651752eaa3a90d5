#pragma once

#include <sinter/core/choose.hpp>
#include <sinter/expr/exact_integers.hpp>
#include <sinter/expr/guard.hpp>
#include <sinter/expr/operand.hpp>

namespace sinter {
namespace functions {

/// `Cell` is a `maybe` if the filling can be missing too.
template <class T, class Cell>
struct fill_missing : row_function<Cell(maybe<T>, Cell)> {
  static constexpr std::string_view name = "fill_missing";
  static constexpr undone_by inverse = undone_by::identity;
  using id_inputs = std::index_sequence<0, 1>;
  static Cell eval(maybe<T> x, Cell filling) {
    bool const keep = (int{x.present} & int{!detail::is_nan(x.value)}) != 0;
    if constexpr (std::is_same_v<Cell, T>) {
      return detail::choose(keep, x.value, filling);
    } else {
      return detail::choose(keep, x, filling);
    }
  }
};

template <class Cell>
struct is_missing : row_function<bool(maybe<Cell>)> {
  static constexpr std::string_view name = "is_missing";
  static bool eval(maybe<Cell> x) { return (int{!x.present} | int{detail::is_nan(x.value)}) != 0; }
};

}  // namespace functions

/// Whether x is missing or NaN. For a list or vec, whether the whole row is missing.
template <class X>
constexpr auto is_missing(X /*x*/) {
  if constexpr (element_expression<X>) {
    return call<functions::is_missing<cell_t<X>>, X>{};
  } else {
    return detail::operand_mistake<"is_missing", detail::need::elements, X>{};
  }
}

/// `x`, with `filling` in place of missing values and NaN. It is optional only if `filling` is.
/// A missing list becomes empty. A missing vec takes its width from an elementwise statistic, and
/// stays missing with any other filling.
template <class X, class Filling>
constexpr auto fill_missing(X /*x*/, Filling /*filling*/) {
  if constexpr (meeting_expressions<X, Filling>) {
    using type = detail::common_t<X, Filling>;
    constexpr bool can_use_filling = X::value::optional || real<value_t<X>>;
    using cell = detail::maybe_if<type, Filling::value::optional>;
    using function = detail::hand_on<functions::fill_missing<type, cell>, X, Filling>;
    if constexpr (Filling::value::optional && !can_use_filling) {
      return call<detail::hand_on<functions::identity<type>, X>, X>{};
    } else if constexpr (scalar_expression<X> && Filling::record.failing == op_kind::row) {
      // Only a filling that is used can fail.
      using plain = call<function, X, Filling>;
      using gap = call<functions::is_missing<cell_t<X>>, X>;
      return detail::guarded_call<plain, function, X,
                                  detail::operand_of<plain, Filling, gap, true>>{};
    } else {
      return call<function, X, Filling>{};
    }
  } else {
    return detail::pair_mistake<"fill_missing", X, Filling>{};
  }
}

}  // namespace sinter
