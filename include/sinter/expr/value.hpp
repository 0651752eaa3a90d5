#pragma once

#include <sinter/core/by_position.hpp>
#include <sinter/core/element.hpp>
#include <sinter/core/fingerprint.hpp>

#include <array>
#include <source_location>

// What flows along an edge of a feature graph.

namespace sinter {

/// One `T` for each row.
template <class T, bool Optional>
struct per_row {
  using type = T;
  using item = item_of<T>;
  static constexpr bool is_row = true;
  static constexpr bool optional = Optional;
};

/// One `T` for the whole dataset: a constant, a parameter, a statistic, or work on those.
template <class T>
struct per_dataset {
  using type = T;
  using item = T;
  static constexpr bool is_row = false;
  static constexpr bool optional = false;
};

template <class T>
struct per_dataset<by_position<T>> : per_dataset<T> {
  using type = by_position<T>;
};

namespace detail {

template <class... T>
struct portable_types;

/// What a saved fingerprint knows of a type: the element types that it is made of.
template <class T>
inline constexpr fingerprint portable_type =
    static_cast<fingerprint>(element_type_of<element_of<T>>);

template <template <class...> class Template, class... Arguments>
  requires(!cell<element_of<Template<Arguments...>>>)
inline constexpr fingerprint portable_type<Template<Arguments...>> =
    portable_types<Arguments...>::value;

template <class T, std::size_t Size>
inline constexpr fingerprint portable_type<std::array<T, Size>> = mix(portable_type<T>, Size);

template <class T, bool Optional>
inline constexpr fingerprint portable_type<per_row<T, Optional>> =
    mix(portable_type<T>, Optional ? 2 : 1);

template <class... T>
struct portable_types {
  static constexpr fingerprint value = [] {
    fingerprint all = 0;
    for (fingerprint const each : {fingerprint{sizeof...(T)}, portable_type<T>...}) {
      all = mix(all, each);
    }
    return all;
  }();
};

template <class T>
constexpr fingerprint hash_of_type_name() {
  return fingerprint_of(std::source_location::current().function_name());
}

/// Tells types apart within one build. It is never saved.
template <class T>
inline constexpr fingerprint type_code = hash_of_type_name<T>();

template <class... T>
[[gnu::visibility("hidden")]] inline constexpr std::array<fingerprint, sizeof...(T)> type_codes{
    type_code<T>...};

}  // namespace detail
}  // namespace sinter
