#pragma once

#include <sinter/core/mistake.hpp>
#include <sinter/stream/core/archive.hpp>

#include <concepts>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

// How stages call users' functions, and what they ask of elements.

namespace sinter::mistakes {

template <class Function, class Element>
struct cannot_take_element {
  static_assert(accepts_type<Function, Element>,
                "sinter: this function cannot be called on the stream's elements; check its "
                "parameters, and keep changing state in `scan` rather than in a mutable lambda");
};

template <class Result>
struct not_an_element {
  static_assert(accepts_type<Result>,
                "sinter: the function must return the next stage's element: a value that can be "
                "moved and assigned");
};

template <class Result>
struct not_a_verdict {
  static_assert(accepts_type<Result>, "sinter: a predicate must return bool");
};

template <class Element>
struct cannot_copy_element {
  static_assert(accepts_type<Element>,
                "sinter: this stage keeps a copy of each element, and these cannot be copied; "
                "put it before the stage that makes them");
};

}  // namespace sinter::mistakes

namespace sinter::stream::detail {

using sinter::detail::first_mistake;
using sinter::detail::found;
using sinter::detail::mistake_if;
using sinter::detail::unless;

template <class Function, class Tuple, std::size_t... Index>
constexpr bool takes_each_of(std::index_sequence<Index...> /*parts*/) {
  return requires(Function const& function, Tuple&& parts) {
    std::invoke(function, std::get<Index>(std::forward<Tuple>(parts))...);
  };
}

template <class Function, class Element>
concept takes_parts =
    tuple_like<std::remove_cvref_t<Element>> &&
    takes_each_of<Function, Element>(
        std::make_index_sequence<std::tuple_size_v<std::remove_cvref_t<Element>>>{});

/// A function takes an element whole, or takes the parts of a pair or tuple as its arguments.
template <class Function, class Element>
concept takes =
    std::invocable<Function const&, Element> || std::invocable<Function const&, Element&> ||
    takes_parts<Function, Element> || takes_parts<Function, Element&>;

template <class Element, takes<Element> Function>
[[gnu::always_inline]] inline decltype(auto) call(Function const& function, Element&& element) {
  if constexpr (requires { function(std::forward<Element>(element)); }) {
    return function(std::forward<Element>(element));  // GCC may leave `std::invoke` out of line
  } else if constexpr (std::invocable<Function const&, Element>) {
    return std::invoke(function, std::forward<Element>(element));
  } else if constexpr (std::invocable<Function const&, Element&>) {
    return std::invoke(function, element);
  } else if constexpr (takes_parts<Function, Element>) {
    return std::apply(function, std::forward<Element>(element));
  } else {
    return std::apply(function, element);
  }
}

template <class Function, class Element>
using returned = std::remove_cvref_t<decltype(detail::call(std::declval<Function const&>(),
                                                           std::declval<Element>()))>;

/// `Result` in a form that outlives the `Element` it came from: a view of its text is copied.
template <class Result, class Element>
using outliving =
    std::conditional_t<std::same_as<Result, std::string_view> &&
                           !std::same_as<std::remove_cvref_t<Element>, std::string_view>,
                       std::string, Result>;

template <class Function, class Element>
using result_of = outliving<returned<Function, Element>, Element>;

/// The mistake of calling `Function` on `Element`: it cannot be called, or `Check` finds one in its
/// result.
template <class Function, class Element, template <class> class Check>
struct call_check
    : found<mistake<mistakes::cannot_take_element<Function, std::remove_cvref_t<Element>>>> {};

template <class Function, class Element, template <class> class Check>
  requires takes<Function, Element>
struct call_check<Function, Element, Check> : found<Check<returned<Function, Element>>> {};

template <class Result>
using element_mistake = mistake_if<!std::movable<Result>, mistakes::not_an_element<Result>>;

template <class Result>
using verdict_mistake =
    mistake_if<!std::is_constructible_v<bool, Result>, mistakes::not_a_verdict<Result>>;

template <class Function, class Element>
using function_mistake = typename call_check<Function, Element, element_mistake>::type;

template <class Predicate, class Element>
using predicate_mistake = typename call_check<Predicate, Element const&, verdict_mistake>::type;

/// Containers claim to be copyable whatever they hold, so this looks inside.
template <class T>
inline constexpr bool can_copy = std::is_copy_constructible_v<T>;

template <container T>
inline constexpr bool can_copy<T> =
    std::is_copy_constructible_v<T> && can_copy<typename T::value_type>;

template <class T>
inline constexpr bool can_copy<std::optional<T>> = can_copy<T>;

template <class First, class Second>
inline constexpr bool can_copy<std::pair<First, Second>> = can_copy<First> && can_copy<Second>;

template <class... Parts>
inline constexpr bool can_copy<std::tuple<Parts...>> = (can_copy<Parts> && ...);

template <class Element>
using copy_mistake = mistake_if<!can_copy<Element>, mistakes::cannot_copy_element<Element>>;

}  // namespace sinter::stream::detail
