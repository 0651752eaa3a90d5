#pragma once

#include <sinter/core/choose.hpp>
#include <sinter/core/simd.hpp>
#include <sinter/expr/arithmetic.hpp>
#include <sinter/expr/cast.hpp>
#include <sinter/expr/exact_integers.hpp>
#include <sinter/expr/math/approximation.hpp>
#include <sinter/expr/math/exponential.hpp>
#include <sinter/expr/math/logarithm.hpp>
#include <sinter/expr/math/power.hpp>
#include <sinter/expr/math/trigonometry.hpp>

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
  static constexpr undone_by inverse = detail::declared_inverse<Kernel>;
  [[gnu::always_inline]] static detail::simd<T> eval(detail::simd<T> x) { return Kernel{}(x); }
  [[gnu::always_inline]] static T eval(T x) {
    if constexpr (requires { requires Kernel::is_slow_when_wide; }) {
      if (x >= 0) return Kernel{}(x);
    }
    return eval(detail::simd<T>(x)).get(0);
  }
};

// clang-format off
struct abs_kernel { auto operator()(auto x) const { return xsimd::abs(x); } };
struct floor_kernel { auto operator()(auto x) const { return xsimd::floor(x); } };
struct ceil_kernel { auto operator()(auto x) const { return xsimd::ceil(x); } };
struct round_kernel { auto operator()(auto x) const { return xsimd::nearbyint(x); } };
// clang-format on

struct sqrt_kernel {
  static constexpr undone_by inverse = undone_by::square;
  static constexpr bool is_slow_when_wide = true;
  auto operator()(auto x) const { return xsimd::sqrt(x); }
};

struct log1p_kernel {
  static constexpr undone_by inverse = undone_by::expm1;
  auto operator()(auto x) const { return xsimd::log1p(x); }
};

struct power : row_function<double(double, double), evaluation::guarded> {
  static constexpr std::string_view name = "pow";
  static constexpr bool exact = false;
  static double eval(double base, double exponent) { return std::pow(base, exponent); }
};

template <class T>
struct abs_integer : row_function<checked<std::int64_t>(wide<T>), evaluation::guarded> {
  static constexpr std::string_view name = "abs";
  static constexpr std::string_view failure = negate_integer<T>::failure;
  static checked<std::int64_t> eval(wide<T> x) {
    return integer_arithmetic<times, T, int>::eval(x, x > 0 ? 1 : -1);
  }
};

template <class Order>
inline constexpr unknown_ids unknown_ids_by =
    Order{}(1, 0) ? unknown_ids::greatest : unknown_ids::passed_on;

/// The operand that comes first by `Order`, or NaN if either is.
template <text Name, class Order, class T>
struct extreme : row_function<T(T, T)> {
  static constexpr std::string_view name = label_of<Name>.text;
  static constexpr undone_by inverse = undone_by::identity;
  static constexpr unknown_ids unknown = unknown_ids_by<Order>;
  static T eval(T a, T b) { return detail::choose(Order{}(a, b), a, b); }
};

template <text Name, class Order, real T>
struct extreme<Name, Order, T> : row_function<T(T, T), evaluation::simd> {
  static constexpr std::string_view name = label_of<Name>.text;
  static constexpr undone_by inverse = undone_by::identity;
  static constexpr unknown_ids unknown = unknown_ids_by<Order>;
  [[gnu::always_inline]] static detail::simd<T> eval(detail::simd<T> a, detail::simd<T> b) {
    return xsimd::select(Order{}(a, b) | xsimd::isnan(a), a, b);
  }
  /// The narrowest vector, since with single values GCC would branch on the data.
  [[gnu::always_inline]] static T eval(T a, T b) {
    using vector = typename detail::compiler_vector<T, 16 / sizeof(T)>::type;
    vector const first = a - vector{};
    vector const second = b - vector{};
    vector const chosen = Order{}(first, second) ? first : second;
    return detail::is_nan(a) ? a : chosen[0];
  }
};

}  // namespace functions

namespace detail {

template <text Name, class Kernel, class T>
using approximation = functions::vector_math<Name, Kernel, T>;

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

/// These are computed in doubles, and a float's result is then rounded.
template <text Name, template <class> class Kernel, class X>
constexpr auto trigonometric() {
  if constexpr (numeric_expression<X>) {
    using type = real_for<value_t<X>>;
    return cast<type>(call<functions::vector_math<Name, Kernel<type>, double>, X>{});
  } else {
    return operand_mistake<Name, need::numbers, X>{};
  }
}

template <text Name, class Order, class A, class B>
constexpr auto find_extreme() {
  if constexpr (!numeric_expression<A> || !numeric_expression<B>) {
    return found<operand_mistake<Name, need::numbers, A, B>>{};
  } else if constexpr (!meeting_expressions<A, B>) {
    return found<pair_mistake<Name, A, B>>{};
  } else {
    return found<call<hand_on<functions::extreme<Name, Order, common_t<A, B>>, A, B>, A, B>>{};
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
  return detail::math<detail::approximation, "exp", detail::exp_kernel, X>{};
}

template <class X>
constexpr auto expm1(X /*x*/) {
  return detail::math<detail::approximation, "expm1", detail::expm1_kernel, X>{};
}

template <class X>
constexpr auto log(X /*x*/) {
  return detail::math<detail::approximation, "log", detail::logarithm_kernel<detail::base_e>, X>{};
}

template <class X>
constexpr auto log1p(X /*x*/) {
  return detail::math<detail::approximation, "log1p", functions::log1p_kernel, X>{};
}

template <class X>
constexpr auto log2(X /*x*/) {
  return detail::math<detail::approximation, "log2", detail::logarithm_kernel<detail::base_2>, X>{};
}

template <class X>
constexpr auto log10(X /*x*/) {
  return detail::math<detail::approximation, "log10", detail::logarithm_kernel<detail::base_10>,
                      X>{};
}

template <class X>
constexpr auto tanh(X /*x*/) {
  return detail::math<detail::approximation, "tanh", detail::tanh_kernel, X>{};
}

template <class X>
constexpr auto sin(X /*x*/) {
  return detail::trigonometric<"sin", detail::sin_kernel, X>();
}

template <class X>
constexpr auto cos(X /*x*/) {
  return detail::trigonometric<"cos", detail::cos_kernel, X>();
}

template <class X>
constexpr auto tan(X /*x*/) {
  return detail::trigonometric<"tan", detail::tan_kernel, X>();
}

template <class A, class B>
constexpr auto pow(A /*base*/, B /*exponent*/) {
  if constexpr (!numeric_expression<A> || !numeric_expression<B>) {
    return detail::operand_mistake<"pow", detail::need::numbers, A, B>{};
  } else if constexpr (std::same_as<detail::common_t<A, B>, float>) {
    using in_doubles = functions::vector_math<"pow", detail::float_pow_kernel, double, double>;
    return cast<float>(call<in_doubles, decltype(cast<float>(A{})), decltype(cast<float>(B{}))>{});
  } else {
    return call<functions::power, A, B>{};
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
