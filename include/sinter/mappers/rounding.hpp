#pragma once

#include <sinter/core/element.hpp>

#include <cmath>
#include <limits>

namespace sinter::detail {

/// How far apart rounding may leave values of this size that ought to be equal. Floats that differ
/// in their first 6 digits, and doubles in their first 14, are further apart.
template <class T>
double rounding_near(double value) {
  if constexpr (real<T>) {
    return (sizeof(T) == 4 ? 4 : 16) * double{std::numeric_limits<T>::epsilon()} * std::abs(value);
  } else {
    return 0;
  }
}

/// Whether values of type `T` that lie within `width` of each other, near `value`, differ by more
/// than rounding. Whole numbers do, for as long as `T` can count them.
template <class T>
bool has_spread(double width, double value) {
  bool const counts = std::abs(value) <= std::ldexp(2, std::numeric_limits<T>::digits);
  return width > rounding_near<T>(value) || (counts && width >= 0.5);
}

}  // namespace sinter::detail
