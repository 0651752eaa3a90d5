#pragma once

#include <sinter/core/element.hpp>
#include <sinter/core/simd.hpp>

#include <cmath>

// A double rounds most 64-bit integers, but it holds the distance between two that lie close.

namespace sinter::detail {

template <class T>
concept wide_integer = integer<T> && sizeof(T) == 8;

/// From here on a double has too few bits left for the fraction of a mean or of an edge, so 64-bit
/// integers are measured from an origin.
template <class T>
bool needs_origin(double value) {
  return wide_integer<T> && std::abs(value) >= 0x1p48;
}

/// An integer without these bits has at most 53, which a double holds.
inline constexpr int low_bits = 0x7FF;

/// x - origin, without rounding x first.
template <class T>
[[gnu::always_inline]] inline double distance_from(T x, double origin) {
  if constexpr (wide_integer<T>) {
    T const low = x & T{low_bits};
    return (static_cast<double>(x - low) - origin) + static_cast<std::int32_t>(low);
  } else {
    return static_cast<double>(x) - origin;
  }
}

template <wide_integer T>
[[gnu::always_inline]] inline simd<double> to_doubles(simd<T> x) {
  T lanes[simd<T>::size];
  x.store_unaligned(lanes);
  return load_as<double>(lanes);
}

template <wide_integer T>
[[gnu::always_inline]] inline double to_doubles(T x) {
  return static_cast<double>(x);
}

template <wide_integer T>
[[gnu::always_inline]] inline simd<double> distance_from(simd<T> x, double origin) {
  simd<T> const low = x & simd<T>(low_bits);
  return (to_doubles(x - low) - origin) + to_doubles(low);
}

/// The same for a value or a vector of them, if `is_exact`. Otherwise it takes the quicker way.
template <class V>
[[gnu::always_inline]] inline auto distance_from(V x, double origin, bool is_exact) {
  return is_exact ? distance_from(x, origin) : to_doubles(x) - origin;
}

/// What x loses as a double.
template <class T>
[[gnu::always_inline]] inline double rounding_error(T x) {
  if constexpr (wide_integer<T>) return distance_from(x, static_cast<double>(x));
  return 0;
}

/// high - low as a double, which is right to its last bit.
template <class T>
double distance_between(T low, T high) {
  return distance_from(high, static_cast<double>(low)) - rounding_error(low);
}

}  // namespace sinter::detail
