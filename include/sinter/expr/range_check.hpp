#pragma once

#include <sinter/expr/each_item.hpp>

#include <limits>
#include <utility>

// A user's function may take a narrower integer than its column holds. C++ would wrap a value that
// does not fit, so such a function gets a check in front.

namespace sinter {
namespace detail {

/// Whether a `To` can hold x, or for a float its whole part.
template <integer To, number From>
[[gnu::always_inline]] inline bool fits_integer(From x) {
  if constexpr (integer<From>) {
    return std::in_range<To>(x);
  } else {
    // Both bounds are zero or a power of two, so a float holds them exactly.
    constexpr auto lowest = static_cast<From>(std::numeric_limits<To>::min());
    constexpr To half_beyond = std::numeric_limits<To>::max() / 2 + 1;
    bool const is_high_enough = lowest - 1 == lowest ? x >= lowest : x > lowest - 1;
    return (int{is_high_enough} & int{x < 2 * static_cast<From>(half_beyond)}) != 0;
  }
}

/// How a parameter is given a value of `Item`. This one takes every such value.
template <class Parameter, class Item>
struct narrowing {
  static constexpr bool narrows = false;
  using wide = Parameter;

  static bool fits(wide const& /*given*/) { return true; }
  static wide const& narrowed(wide const& given) { return given; }
};

template <integer Parameter, number Item>
  requires(real<Item> || !std::in_range<Parameter>(std::numeric_limits<Item>::min()) ||
           !std::in_range<Parameter>(std::numeric_limits<Item>::max()))
struct narrowing<Parameter, Item> {
  static constexpr bool narrows = true;
  using wide = Item;

  static bool fits(Item given) { return fits_integer<Parameter>(given); }
  static Parameter narrowed(Item given) { return static_cast<Parameter>(given); }
};

template <class T, class Item>
  requires narrowing<T, Item>::narrows
struct narrowing<maybe<T>, Item> {
  static constexpr bool narrows = true;
  using wide = maybe<Item>;

  static bool fits(wide given) { return !given.present || fits_integer<T>(given.value); }
  static maybe<T> narrowed(wide given) {
    return {given.present ? static_cast<T>(given.value) : T{}, given.present};
  }
};

template <class Result>
using as_checked = std::conditional_t<wrapping<Result>::is_checked, Result, checked<Result>>;

}  // namespace detail

namespace functions {

/// Under the rules of version 1 files, a value that does not fit wraps round.
template <class Function, class... Narrowing>
struct range_checked : detail::wrapper_of<Function, detail::as_checked<typename Function::result>(
                                                        typename Narrowing::wide...)> {
  static constexpr bool uses_settings = true;
  static constexpr bool follows_version = true;
  static constexpr bool uses_site = Function::uses_site;
  static constexpr bool uses_workspace = Function::uses_workspace;
  static constexpr bool always_per_row = Function::always_per_row;

  [[gnu::always_inline]] static detail::as_checked<typename Function::result> eval(
      call_site const& at, typename Narrowing::wide const&... given) {
    if (!(Narrowing::fits(given) && ...) && at.settings.version != 1)
      return {{}, false, "a value does not fit the integer type of the function's parameter"};
    if constexpr (detail::wrapping<typename Function::result>::is_checked) {
      return detail::caller<Function>::eval(at, Narrowing::narrowed(given)...);
    } else {
      return {detail::caller<Function>::eval(at, Narrowing::narrowed(given)...), true};
    }
  }
};

}  // namespace functions

namespace detail {

template <class Function, class Parameters, class... Inputs>
struct find_range_checked : found<Function> {};

template <class Function, class... Parameters, class... Inputs>
  requires(is_users_function<Function>() && !requires { typename Function::item_function; } &&
           (narrowing<Parameters, typename Inputs::item>::narrows || ...))
struct find_range_checked<Function, boost::mp11::mp_list<Parameters...>, Inputs...>
    : found<functions::range_checked<Function, narrowing<Parameters, typename Inputs::item>...>> {};

/// `Function`, with a check if it is a user's and may be given integers that it cannot take.
template <class Function, class... Inputs>
using with_range_check =
    typename find_range_checked<Function, typename Function::parameters, Inputs...>::type;

}  // namespace detail
}  // namespace sinter
