#pragma once

#include <sinter/core/mistake.hpp>
#include <sinter/core/name.hpp>

#include <type_traits>

// Reports a param or a constant that is written where an option's plain value belongs.

namespace sinter {

struct short_text;

namespace mistakes {

template <text Given>
struct not_a_plain_value {
  static_assert(accepts<Given>,
                "sinter: an option is fixed when compiling, so it takes a plain value such as "
                ".top_k = 1000, not a param or a _k constant");
};

}  // namespace mistakes

namespace detail {

template <class T>
concept option_value = std::is_arithmetic_v<T> || std::is_same_v<T, short_text>;

/// Reports the mistake, and gives a value that options accept, so that no second error follows.
template <option_value T, class Mistake>
constexpr T refuse_as_option() {
  static_assert(sizeof(Mistake) != 0);
  if constexpr (std::is_floating_point_v<T>) {
    return T{0.0625};
  } else if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(2);
  } else {
    return T(" ");
  }
}

}  // namespace detail
}  // namespace sinter
