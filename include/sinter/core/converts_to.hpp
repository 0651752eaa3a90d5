#pragma once

#include <sinter/core/element.hpp>

#include <bit>
#include <cstdint>
#include <limits>
#include <utility>

namespace sinter::detail {

/// Whether a number keeps its value as a `To`. A double may be rounded to a float, but not to
/// infinity.
template <class To, class From>
[[gnu::always_inline]] inline bool converts_to(From value) {
  using bounds = std::numeric_limits<To>;
  if constexpr (std::same_as<To, From> || std::same_as<From, bool> ||
                (real<From> && std::same_as<To, double>)) {
    return true;
  } else if constexpr (std::same_as<To, bool>) {
    return value == 0 || value == 1;
  } else if constexpr (integer<To> && integer<From>) {
    return std::in_range<To>(value);
  } else if constexpr (integer<To>) {
    // One past the highest integer is a power of two, which a float holds exactly.
    constexpr From limit = 2 * static_cast<From>(To{1} << (bounds::digits - 1));
    return value >= static_cast<From>(bounds::min()) && value < limit &&
           static_cast<From>(static_cast<To>(value)) == value;
  } else if constexpr (integer<From>) {
    auto const bits = static_cast<std::uint64_t>(+value);
    std::uint64_t const size = std::cmp_less(value, 0) ? 0 - bits : bits;
    return size >> bounds::digits == 0 || size >> std::countr_zero(size) >> bounds::digits == 0;
  } else {
    constexpr double rounds_to_infinity = 0x1.ffffffp127;
    double const size = __builtin_fabs(value);
    return !(size >= rounds_to_infinity) || size == std::numeric_limits<double>::infinity();
  }
}

}  // namespace sinter::detail
