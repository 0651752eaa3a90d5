#pragma once

#include <sinter/core/choose.hpp>
#include <sinter/core/wide_integer.hpp>
#include <sinter/expr/call.hpp>
#include <sinter/expr/operand.hpp>

#include <boost/mp11/algorithm.hpp>

// A 64-bit integer meets a real number as a double, which would round it. A comparison does
// without that, and a function that should hand the integer on unchanged fails instead.

namespace sinter {
namespace detail {

/// An operand that may have values which a double does not hold.
template <class X>
concept beyond_doubles =
    wide_integer<value_t<X>> && !requires { requires(X::known > -0x1p53 && X::known < 0x1p53); };

/// `Parameter`, which is for a double, for X's integers instead if they are beyond doubles.
template <class Parameter, class X>
using unrounded =
    std::conditional_t<beyond_doubles<X>, maybe_if<value_t<X>, wrapping<Parameter>::is_maybe>,
                       Parameter>;

template <class T>
[[gnu::always_inline]] inline maybe<T> as_maybe(T value) {
  return {value, true};
}

template <class T>
[[gnu::always_inline]] inline maybe<T> as_maybe(maybe<T> value) {
  return value;
}

}  // namespace detail

namespace functions {

template <text Name, class Relation, class A, class B>
struct compare_unrounded : row_function<bool(A, B)> {
  static constexpr std::string_view name = label_of<Name>.text;
  static constexpr bool uses_settings = true;
  static constexpr bool follows_version = true;

  [[gnu::always_inline]] static bool eval(call_site const& at, A a, B b) {
    auto const left = static_cast<double>(a);
    auto const right = static_cast<double>(b);
    bool const is_tied = (int{left == right} & int{at.settings.version != 1}) != 0;
    return detail::choose(is_tied, Relation{}(detail::rounding_error(a), detail::rounding_error(b)),
                          Relation{}(left, right));
  }
};

/// `Function`, whose result is one of its operands. It fails where that is a rounded integer.
template <class Function, class Given, class Parameters = typename Function::parameters>
struct handing_on;

template <class Function, class... Given, class... Parameters>
struct handing_on<Function, boost::mp11::mp_list<Given...>, boost::mp11::mp_list<Parameters...>>
    : Function {
  using result = checked<typename Function::result>;
  using parameters = boost::mp11::mp_list<Given...>;
  static constexpr evaluation how = evaluation::branchless;
  static constexpr bool uses_settings = true;
  static constexpr bool follows_version = true;
  static constexpr std::string_view failure =
      "the result is a double, which would change this 64-bit integer; make the other operands "
      "integers, as in fill_missing(n, cast<std::int64_t>(median(n))), or round it with "
      "cast<double>(n)";

  [[gnu::always_inline]] static result eval(call_site const& at, Given... given) {
    auto got = Function::eval(detail::as_parameter<Parameters>(detail::as_maybe(given))...);
    int const is_changed = (0 | ... | rounds_to(detail::as_maybe(given), detail::as_maybe(got)));
    return {got, (is_changed & int{at.settings.version != 1}) == 0};
  }

 private:
  template <class T>
  [[gnu::always_inline]] static int rounds_to(maybe<T> operand, maybe<double> got) {
    return int{operand.present} & int{got.present} &
           int{static_cast<double>(operand.value) == got.value} &
           int{detail::rounding_error(operand.value) != 0};
  }
};

}  // namespace functions

namespace detail {

template <class Function, class... X>
struct find_hand_on : found<Function> {};

template <class Function, class... X>
  requires(std::same_as<result_element<Function>, double> && (beyond_doubles<X> || ...))
struct find_hand_on<Function, X...>
    : found<functions::handing_on<
          Function, boost::mp11::mp_transform<unrounded, typename Function::parameters,
                                              boost::mp11::mp_list<X...>>>> {};

/// `Function`, whose result is one of these operands, with a check if it could round one.
template <class Function, class... X>
using hand_on = typename find_hand_on<Function, X...>::type;

}  // namespace detail
}  // namespace sinter
