#pragma once

#include <sinter/core/choose.hpp>
#include <sinter/core/simd.hpp>
#include <sinter/expr/arithmetic.hpp>

#include <cmath>
#include <functional>
#include <limits>

// The usual functions of real numbers. Floats keep their type, and integers become doubles.

namespace sinter {
namespace functions {

/// A function that one instruction computes, correctly rounded.
template <text Name, class Kernel, class T>
struct exact_math : row_function<T(T), evaluation::simd> {
  static constexpr std::string_view name = label_of<Name>.text;
  [[gnu::always_inline]] static detail::simd<T> eval(detail::simd<T> x) { return Kernel{}(x); }
  [[gnu::always_inline]] static T eval(T x) { return eval(detail::simd<T>(x)).get(0); }
};

/// An approximation from xsimd. A single row goes through the very same machine code as a block,
/// so that both get the same bits.
template <text Name, class Kernel, class T>
struct vector_math : row_function<T(T), evaluation::simd> {
  static constexpr std::string_view name = label_of<Name>.text;
  static constexpr bool exact = false;
  [[gnu::noinline, gnu::flatten]] static detail::simd<T> eval(detail::simd<T> x) {
    detail::simd<T> const approximation = Kernel{}(x);
    if constexpr (requires { Kernel::is_extreme(x); }) {
      auto const extreme = Kernel::is_extreme(x);
      if (xsimd::any(extreme)) [[unlikely]]
        return xsimd::select(extreme, lane_by_lane(x), approximation);
    }
    return approximation;
  }
  [[gnu::noinline]] static detail::simd<T> lane_by_lane(detail::simd<T> x) {
    T lanes[detail::simd<T>::size];
    x.store_unaligned(lanes);
    for (T& lane : lanes) lane = Kernel{}(lane);
    return detail::simd<T>::load_unaligned(lanes);
  }
  [[gnu::always_inline]] static T eval(T x) { return eval(detail::simd<T>(x)).get(0); }
};

/// From the C library. xsimd's trigonometry picks its method by looking at all lanes, so that a
/// row's result would depend on its neighbours.
template <text Name, class Kernel, class T>
struct scalar_math : row_function<T(T), evaluation::guarded> {
  static constexpr std::string_view name = label_of<Name>.text;
  static constexpr bool exact = false;
  static T eval(T x) { return Kernel{}(x); }
};

/// xsimd rounds to 0 or infinity a little before it must. The C library takes those arguments.
struct exponential {
  template <class T>
  static auto is_extreme(detail::simd<T> x) {
    detail::simd<T> const size = xsimd::abs(x);
    return (size > T{sizeof(T) == 4 ? 87 : 708}) & (size < T{sizeof(T) == 4 ? 105 : 746});
  }
};

/// xsimd misjudges subnormal doubles.
struct logarithm {
  template <class T>
  static auto is_extreme(detail::simd<T> x) {
    return (x > T{0}) & (x < std::numeric_limits<T>::min());
  }
};

// xsimd's functions take single values too, and pass them to the C library.
// clang-format off
struct abs_kernel { auto operator()(auto x) const { return xsimd::abs(x); } };
struct sqrt_kernel { auto operator()(auto x) const { return xsimd::sqrt(x); } };
struct floor_kernel { auto operator()(auto x) const { return xsimd::floor(x); } };
struct ceil_kernel { auto operator()(auto x) const { return xsimd::ceil(x); } };
struct round_kernel { auto operator()(auto x) const { return xsimd::nearbyint(x); } };
struct exp_kernel : exponential { auto operator()(auto x) const { return xsimd::exp(x); } };
struct expm1_kernel : exponential { auto operator()(auto x) const { return xsimd::expm1(x); } };
struct log_kernel : logarithm { auto operator()(auto x) const { return xsimd::log(x); } };
struct log1p_kernel { auto operator()(auto x) const { return xsimd::log1p(x); } };
struct log2_kernel : logarithm { auto operator()(auto x) const { return xsimd::log2(x); } };
struct log10_kernel : logarithm { auto operator()(auto x) const { return xsimd::log10(x); } };
struct tanh_kernel { auto operator()(auto x) const { return xsimd::tanh(x); } };
struct sin_kernel { auto operator()(auto x) const { return std::sin(x); } };
struct cos_kernel { auto operator()(auto x) const { return std::cos(x); } };
struct tan_kernel { auto operator()(auto x) const { return std::tan(x); } };
// clang-format on

template <real T>
struct power : row_function<T(T, T), evaluation::guarded> {
  static constexpr std::string_view name = "pow";
  static constexpr bool exact = false;
  static T eval(T base, T exponent) { return std::pow(base, exponent); }
};

template <class T>
struct abs_integer : row_function<checked<std::int64_t>(wide<T>), evaluation::guarded> {
  static constexpr std::string_view name = "abs";
  static constexpr std::string_view failure = negate_integer<T>::failure;
  static checked<std::int64_t> eval(wide<T> x) {
    return integer_arithmetic<times, T, int>::eval(x, x > 0 ? 1 : -1);
  }
};

/// The operand that comes first by `Order`, or NaN if either is.
template <text Name, class Order, class T>
struct extreme : row_function<T(T, T)> {
  static constexpr std::string_view name = label_of<Name>.text;
  static T eval(T a, T b) {
    return detail::choose((int{Order{}(a, b)} | int{detail::is_nan(a)}) != 0, a, b);
  }
};

}  // namespace functions

namespace detail {

template <template <text, class, class> class Method, text Name, class Kernel, class X>
constexpr auto find_math() {
  if constexpr (numeric_expression<X>) {
    return found<call<Method<Name, Kernel, real_for<value_t<X>>>, X>>{};
  } else {
    return found<operand_mistake<Name, need::numbers, X>>{};
  }
}

template <template <text, class, class> class Method, text Name, class Kernel, class X>
using math = typename decltype(find_math<Method, Name, Kernel, X>())::type;

template <text Name, class Order, class A, class B>
constexpr auto find_extreme() {
  if constexpr (!numeric_expression<A> || !numeric_expression<B>) {
    return found<operand_mistake<Name, need::numbers, A, B>>{};
  } else if constexpr (!meeting_expressions<A, B>) {
    return found<pair_mistake<Name, A, B>>{};
  } else {
    return found<call<functions::extreme<Name, Order, common_t<A, B>>, A, B>>{};
  }
}

}  // namespace detail

/// Integers stay integers.
template <class X>
constexpr auto abs(X /*x*/) {
  if constexpr (integer_expression<X>) {
    return call<functions::abs_integer<value_t<X>>, X>{};
  } else {
    return detail::math<functions::exact_math, "abs", functions::abs_kernel, X>{};
  }
}

template <class X>
constexpr auto sqrt(X /*x*/) {
  return detail::math<functions::exact_math, "sqrt", functions::sqrt_kernel, X>{};
}

template <class X>
constexpr auto floor(X /*x*/) {
  return detail::math<functions::exact_math, "floor", functions::floor_kernel, X>{};
}

template <class X>
constexpr auto ceil(X /*x*/) {
  return detail::math<functions::exact_math, "ceil", functions::ceil_kernel, X>{};
}

/// Halves go to the even neighbour, as in NumPy and TensorFlow.
template <class X>
constexpr auto round(X /*x*/) {
  return detail::math<functions::exact_math, "round", functions::round_kernel, X>{};
}

template <class X>
constexpr auto exp(X /*x*/) {
  return detail::math<functions::vector_math, "exp", functions::exp_kernel, X>{};
}

template <class X>
constexpr auto expm1(X /*x*/) {
  return detail::math<functions::vector_math, "expm1", functions::expm1_kernel, X>{};
}

template <class X>
constexpr auto log(X /*x*/) {
  return detail::math<functions::vector_math, "log", functions::log_kernel, X>{};
}

template <class X>
constexpr auto log1p(X /*x*/) {
  return detail::math<functions::vector_math, "log1p", functions::log1p_kernel, X>{};
}

template <class X>
constexpr auto log2(X /*x*/) {
  return detail::math<functions::vector_math, "log2", functions::log2_kernel, X>{};
}

template <class X>
constexpr auto log10(X /*x*/) {
  return detail::math<functions::vector_math, "log10", functions::log10_kernel, X>{};
}

template <class X>
constexpr auto tanh(X /*x*/) {
  return detail::math<functions::vector_math, "tanh", functions::tanh_kernel, X>{};
}

template <class X>
constexpr auto sin(X /*x*/) {
  return detail::math<functions::scalar_math, "sin", functions::sin_kernel, X>{};
}

template <class X>
constexpr auto cos(X /*x*/) {
  return detail::math<functions::scalar_math, "cos", functions::cos_kernel, X>{};
}

template <class X>
constexpr auto tan(X /*x*/) {
  return detail::math<functions::scalar_math, "tan", functions::tan_kernel, X>{};
}

template <class A, class B>
constexpr auto pow(A /*base*/, B /*exponent*/) {
  if constexpr (numeric_expression<A> && numeric_expression<B>) {
    return call<functions::power<detail::real_for<detail::common_t<A, B>>>, A, B>{};
  } else {
    return detail::operand_mistake<"pow", detail::need::numbers, A, B>{};
  }
}

/// The smaller of two values in each row. `min` is the analyzer.
template <class A, class B>
constexpr auto minimum(A /*a*/, B /*b*/) {
  return typename decltype(detail::find_extreme<"minimum", std::less<>, A, B>())::type{};
}

template <class A, class B>
constexpr auto maximum(A /*a*/, B /*b*/) {
  return typename decltype(detail::find_extreme<"maximum", std::greater<>, A, B>())::type{};
}

}  // namespace sinter
