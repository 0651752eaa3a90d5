#pragma once

#include <sinter/expr/binding.hpp>
#include <sinter/expr/call.hpp>
#include <sinter/expr/operand.hpp>

namespace sinter {
namespace functions {

/// The conversion happens as the argument is passed.
template <class To>
struct convert : row_function<To(To), real<To> ? evaluation::simd : evaluation::branchless> {
  static constexpr std::string_view name = "cast";
  static constexpr undone_by inverse = undone_by::identity;
  using id_inputs = std::index_sequence<0>;
  template <class V>
  [[gnu::always_inline]] static V eval(V x) {
    return x;
  }
};

template <integer To, number From>
struct narrow : row_function<checked<To>(From)> {
  static constexpr std::string_view name = "cast";
  static constexpr undone_by inverse = undone_by::identity;
  using id_inputs = std::index_sequence<0>;
  static constexpr std::string_view failure = "the value does not fit the integer type";

  static checked<To> eval(From x) {
    bool const ok = detail::fits_integer<To>(x);
    return {static_cast<To>(ok ? x : From{}), ok};
  }
};

}  // namespace functions

namespace mistakes {

template <class Target>
struct bad_cast_target {
  static_assert(accepts_type<Target>,
                "sinter: cast converts to a number or bool; an optional input stays optional");
};

}  // namespace mistakes

/// Converts numbers. A float loses its fraction; a value that an integer type cannot hold, NaN
/// included, is an error.
template <class To, class X>
constexpr auto cast(X x) {
  using to = element_of<To>;
  if constexpr (!number<To> && !std::same_as<To, bool>) {
    return mistake<mistakes::bad_cast_target<To>>{};
  } else if constexpr (!numeric_expression<X>) {
    return detail::operand_mistake<"cast", detail::need::numbers, X>{};
  } else if constexpr (std::same_as<value_t<X>, to>) {
    return x;
  } else if constexpr (integer<to> && number<value_t<X>> && !detail::lossless<value_t<X>, to>) {
    return call<functions::narrow<to, value_t<X>>, X>{};
  } else {
    return call<functions::convert<to>, X>{};
  }
}

}  // namespace sinter
