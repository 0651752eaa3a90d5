#pragma once

#include <sinter/expr/block.hpp>
#include <sinter/expr/range_check.hpp>

namespace sinter {

namespace functions {

/// Row work that changes nothing, even on a statistic, which it repeats for each row.
template <class T>
struct identity : row_function<T(T)> {
  static constexpr std::string_view name = "identity";
  static constexpr undone_by inverse = undone_by::identity;
  using id_inputs = std::index_sequence<0>;
  static constexpr bool always_per_row = true;
  static T eval(T x) { return x; }
};

}  // namespace functions

namespace detail {

template <class Function, class... Inputs>
using function_op =
    std::conditional_t<is_row_work<Function, Inputs...>, ops::row<Function, Inputs...>,
                       ops::derive<Function, Inputs...>>;

template <class Function, class... Inputs>
using op_for =
    function_op<function_for<with_range_check<Function, Inputs...>, Inputs...>, Inputs...>;

}  // namespace detail

/// A row function applied to expressions.
template <class Function, class... Inputs>
struct call_t {
  using op = detail::op_for<Function, typename Inputs::value...>;
  using value = typename op::value;
  using ops = detail::ops_with<op, Inputs...>;
  static constexpr detail::record record = detail::make_record(
      info_of<op>, no_label, detail::records_of<Inputs...>, sizeof...(Inputs), 0, Function::exact);
};

/// The expression `Function(inputs...)`. Mappers are built from this. A function of single values
/// is applied to each item of a list or vec.
template <class Function, expression... Inputs>
using call = typename detail::compact<call_t<Function, Inputs...>>::type;

namespace detail {

/// X as row work: a statistic or constant is repeated for each row.
template <class X>
using as_rows = std::conditional_t<X::value::is_row, X, call_t<functions::identity<value_t<X>>, X>>;

}  // namespace detail
}  // namespace sinter
