#pragma once

#include <cstddef>
#include <initializer_list>
#include <type_traits>

// How a user's mistake becomes one short compile error.
//
// A function that finds a mistake returns `mistake<Reason>`. `Reason` is a class whose template
// arguments are the culprits and whose body is one failing static_assert. The compiler completes
// it at the user's call, so the message comes with no trace through the library. The returned
// object is an `invalid`, which every function passes on in silence.

namespace sinter {

/// False, but only once its arguments are known.
template <auto... Culprits>
inline constexpr bool accepts = false;

template <class... Culprits>
inline constexpr bool accepts_type = false;

/// Stands in for the result of a call that has been reported, and allows whatever follows.
struct invalid {
  struct any_options {
    std::size_t threads = 0;
  };

  template <class... Arguments>
  constexpr invalid operator()(Arguments const&... /*ignored*/) const {
    return {};
  }
  template <class Source, class Options = any_options>
  constexpr invalid transform(Source const& /*ignored*/, Options const& /*ignored*/ = {}) const {
    return {};
  }
  template <class Statistic>
  constexpr invalid value(Statistic const& /*ignored*/) const {
    return {};
  }
  template <class Path>
  constexpr void save(Path const& /*ignored*/) const {}
  constexpr invalid operator[](std::size_t /*ignored*/) const { return {}; }
  static constexpr std::size_t size() { return 0; }
  static constexpr invalid const* begin() { return nullptr; }
  static constexpr invalid const* end() { return nullptr; }

  constexpr explicit operator bool() const { return true; }
  template <class T>
  operator T() const;  // never defined: the program has failed to compile by now
};

template <class Reason>
struct mistake : invalid {
  static_assert(sizeof(Reason) != 0);
};

namespace detail {

template <class T>
inline constexpr bool is_reported = std::is_base_of_v<invalid, T>;

// Asking must not complete it.
template <class Reason>
inline constexpr bool is_reported<mistake<Reason>> = true;

}  // namespace detail

/// The result of a call that has been reported already.
template <class T>
concept reported = detail::is_reported<std::remove_cvref_t<T>>;

namespace detail {

/// Names a type without completing it, so that a mistake can be passed around unreported.
template <class T>
using found = std::type_identity<T>;

using no_mistake = found<void>;

/// `Mistake` if there is one, else `Result`.
template <class Mistake, class Result>
using unless = std::conditional_t<std::is_void_v<Mistake>, Result, Mistake>;

template <class... Mistakes>
struct first_of : no_mistake {};

template <class First, class... Rest>
struct first_of<First, Rest...> : found<First> {};

template <class... Rest>
struct first_of<void, Rest...> : first_of<Rest...> {};

/// The first that is not void, for a short list.
template <class... Mistakes>
using first_mistake = typename first_of<Mistakes...>::type;

/// For packs of any length: Clang stops a fold expression at 256 terms.
constexpr bool all_of(std::initializer_list<bool> conditions) {
  for (bool const each : conditions) {
    if (!each) return false;
  }
  return true;
}

template <bool Wrong, class Reason>
using mistake_if = std::conditional_t<Wrong, mistake<Reason>, void>;

}  // namespace detail
}  // namespace sinter
