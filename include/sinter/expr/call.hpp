#pragma once

#include <sinter/expr/block.hpp>
#include <sinter/expr/row_function.hpp>

namespace sinter {

namespace functions {

/// Row work that changes nothing, even on a statistic, which it repeats for each row.
template <class T>
struct identity : row_function<T(T)> {
  static constexpr std::string_view name = "identity";
  static T eval(T x) { return x; }
};

}  // namespace functions

namespace detail {

template <class Function>
inline constexpr bool always_row_work = wrapping<typename Function::result>::is_maybe;

template <class T>
inline constexpr bool always_row_work<functions::identity<T>> = true;

template <class Function, class... Inputs>
using function_op =
    std::conditional_t<(always_row_work<Function> || ... || Inputs::is_row),
                       ops::row<Function, Inputs...>, ops::derive<Function, Inputs...>>;

}  // namespace detail

/// A row function applied to expressions.
template <class Function, class... Inputs>
struct call_t {
  using op = detail::function_op<Function, typename Inputs::value...>;
  using value = typename op::value;
  using ops = detail::ops_with<op, Inputs...>;
  static constexpr detail::record record = detail::make_record(
      info_of<op>, no_label, detail::records_of<Inputs...>, sizeof...(Inputs), 0, Function::exact);
};

/// The expression `Function(inputs...)`. Mappers are built from this.
template <class Function, expression... Inputs>
using call = typename detail::compact<call_t<Function, Inputs...>>::type;

namespace detail {

/// X as row work: a statistic or constant is repeated for each row.
template <class X>
using as_rows = std::conditional_t<X::value::is_row, X, call_t<functions::identity<value_t<X>>, X>>;

}  // namespace detail
}  // namespace sinter
