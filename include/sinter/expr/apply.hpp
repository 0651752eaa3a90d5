#pragma once

#include <sinter/core/tile.hpp>
#include <sinter/expr/binding.hpp>
#include <sinter/expr/call.hpp>
#include <sinter/expr/operand.hpp>

#include <boost/mp11/list.hpp>

#include <optional>

namespace sinter {
namespace detail {

template <class Method>
struct parameters_of_method {};

template <class Result, class Class, class... Parameters, bool Nothrow>
struct parameters_of_method<Result (Class::*)(Parameters...) const noexcept(Nothrow)> {
  using type = boost::mp11::mp_list<std::remove_cvref_t<Parameters>...>;
};

/// The parameter types that `F` declares or, if it is generic, the types of the inputs.
template <class F, class... Inputs>
struct declared_parameters : found<boost::mp11::mp_list<value_t<Inputs>...>> {};

template <class F, class... Inputs>
  requires(
      boost::mp11::mp_size<typename parameters_of_method<decltype(&F::operator())>::type>::value ==
      sizeof...(Inputs))
struct declared_parameters<F, Inputs...> : parameters_of_method<decltype(&F::operator())> {};

/// How input X reaches a parameter declared as `Declared`. Rows keep their type, so that C++'s own
/// rules apply; a constant or statistic takes a declared float type, and any integer a declared
/// integer type, which `call` checks. A list comes whole only to a parameter that is a range.
template <class Declared, class X>
constexpr auto find_passed_type() {
  using wanted = element_of<Declared>;
  if constexpr ((real<wanted> && !X::value::is_row && numeric_expression<X>) ||
                (integer<wanted> && integer_expression<X>)) {
    return found<wanted>{};
  } else if constexpr (sequence<wanted> && sequence_expression<X>) {
    return found<std::conditional_t<list_cell<wanted>, list<value_t<X>>, cell_t<X>>>{};
  } else {
    return found<std::conditional_t<item_range<wanted>, cell_t<X>, value_t<X>>>{};
  }
}

template <class Declared, class X>
using passed_as =
    maybe_if<typename decltype(find_passed_type<Declared, X>())::type, is_optional<Declared>>;

template <class T>
T const& to_user(T const& value) {
  return value;
}

template <class T>
std::optional<T> to_user(maybe<T> const& cell) {
  return cell.present ? std::optional<T>(cell.value) : std::nullopt;
}

template <class F, class... Parameters>
using user_result = std::remove_cvref_t<decltype(std::declval<F const&>()(
    to_user(std::declval<Parameters const&>())...))>;

template <class Returned>
using from_user = maybe_if<element_of<Returned>, is_optional<Returned>>;

}  // namespace detail

// GCC can be told to round each product in one function. Only then is a second copy of the user's
// code sure to give the same bits as the first.
#if defined(__clang__)
#define SINTER_ROUNDED_APART gnu::noinline
#else
#define SINTER_ROUNDED_APART gnu::noinline, gnu::flatten, gnu::optimize("fp-contract=off")
#endif

namespace functions {

template <text Name, int Version, class F, class... Parameters>
struct user : row_function<detail::from_user<detail::user_result<F, Parameters...>>(Parameters...),
                           evaluation::guarded> {
  using returned = detail::user_result<F, Parameters...>;
  using user_type = F;
  static constexpr std::string_view name = label_of<Name>.text;
  static constexpr int version = Version;
  static constexpr bool exact = false;
  // Keeps a user's "log" from having the fingerprint of the built-in one.
  static constexpr attribute attributes[] = {{"version", Version}};

  /// Out of line, so that the compiler cannot round it differently on the row and batch paths.
  [[SINTER_ROUNDED_APART]] static detail::from_user<returned> eval(Parameters const&... arguments) {
    returned const got = F{}(detail::to_user(arguments)...);
    if constexpr (is_optional<returned>) {
      return {got.has_value() ? element_of<returned>(*got) : element_of<returned>{},
              got.has_value()};
    } else {
      return got;
    }
  }

#if !defined(__clang__)
  /// A block of numbers in which every row exists, so that the compiler can vectorise it.
  template <number Result>
    requires(std::same_as<Result, returned> && (number<Parameters> && ...))
  [[SINTER_ROUNDED_APART]] static void eval_full_block(Result* __restrict results,
                                                       Parameters const*... arguments) {
    for (std::size_t i = 0; i < block_rows; ++i) results[i] = F{}(arguments[i]...);
  }
#endif
};

}  // namespace functions

#undef SINTER_ROUNDED_APART

namespace mistakes {

template <text Function>
struct function_with_state {
  static_assert(accepts<Function>,
                "sinter: apply needs an empty class, such as a lambda that captures nothing; pass "
                "the captured value as a constant (1.0_k) or a sinter::param");
};

template <text Function, class... Arguments>
struct not_callable {
  static_assert(accepts<Function>,
                "sinter: this function cannot be called with these arguments; give it one "
                "parameter for each expression, and take text as std::string_view");
};

template <text Function, class Returned>
struct bad_result {
  static_assert(accepts<Function>,
                "sinter: this function must return what a column holds, such as a number or a "
                "std::string_view; a view must point into its inputs or static text");
};

template <text Function>
struct lossy_parameter {
  static_assert(accepts<Function>,
                "sinter: this function takes an integer where it is given real numbers; take a "
                "float or double, or use sinter::cast to drop the fraction on purpose");
};

}  // namespace mistakes

namespace detail {

template <text Name, int Version, class F, class... Declared, class... X>
constexpr auto find_user_call(boost::mp11::mp_list<Declared...> /*declared*/, X... /*inputs*/) {
  if constexpr (!requires { typename user_result<F, passed_as<Declared, X>...>; }) {
    return found<mistake<mistakes::not_callable<Name, value_t<X>...>>>{};
  } else if constexpr (((integer<element_of<Declared>> && real<value_t<X>>) || ...)) {
    return found<mistake<mistakes::lossy_parameter<Name>>>{};
  } else {
    using returned = user_result<F, passed_as<Declared, X>...>;
    // Lists do not nest, and hold no time points.
    constexpr bool itemised = (is_itemised<passed_as<Declared, X>, typename X::value> || ...);
    constexpr bool fits =
        itemised ? item_element<element_of<returned>> : cell<element_of<returned>>;
    if constexpr (fits && !owns_data<returned>) {
      return found<call<functions::user<Name, Version, F, passed_as<Declared, X>...>, X...>>{};
    } else {
      return found<mistake<mistakes::bad_result<Name, returned>>>{};
    }
  }
}

template <text Name, class X>
using argument_mistake =
    std::conditional_t<expression<X>, void, operand_mistake<Name, need::elements, X>>;

template <class F>
concept stateless = std::is_empty_v<F> && std::default_initializable<F>;

}  // namespace detail

/// A user's pure row function. It is not called for a missing input, unless it declares that
/// parameter as a `std::optional`. Raise `Version` when its results change, so that `load` refuses
/// files fitted with the old one.
template <text Name, int Version = 1, class F, class... X>
constexpr auto apply(F const& /*function*/, X... inputs) {
  if constexpr (!detail::stateless<F>) {
    return mistake<mistakes::function_with_state<Name>>{};
  } else if constexpr (!(expression<X> && ...)) {
    return detail::first_mistake<detail::argument_mistake<Name, X>...>{};
  } else {
    using declared = typename detail::declared_parameters<F, X...>::type;
    return
        typename decltype(detail::find_user_call<Name, Version, F>(declared{}, inputs...))::type{};
  }
}

}  // namespace sinter
