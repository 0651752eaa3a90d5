#pragma once

#include <sinter/core/simd.hpp>
#include <sinter/expr/call.hpp>
#include <sinter/expr/operand.hpp>

#include <cstdint>

namespace sinter {
namespace functions {

// Each of these has two forms: `of` for floats and their vectors, and `overflows` for integers.

struct plus {
  static constexpr std::string_view name = "add";
  static constexpr undone_by inverse = undone_by::subtract;
  template <class V>
  [[gnu::always_inline]] static V of(V a, V b) {
    return a + b;
  }
  template <class A, class B>
  static bool overflows(A a, B b, std::int64_t& out) {
    return __builtin_add_overflow(a, b, &out);
  }
};

struct minus {
  static constexpr std::string_view name = "subtract";
  static constexpr undone_by inverse = undone_by::add;
  template <class V>
  [[gnu::always_inline]] static V of(V a, V b) {
    return a - b;
  }
  template <class A, class B>
  static bool overflows(A a, B b, std::int64_t& out) {
    return __builtin_sub_overflow(a, b, &out);
  }
};

struct times {
  static constexpr std::string_view name = "multiply";
  static constexpr undone_by inverse = undone_by::divide;
  template <class V>
  [[gnu::always_inline]] static V of(V a, V b) {
    return detail::rounded(a * b);
  }
  template <class A, class B>
  static bool overflows(A a, B b, std::int64_t& out) {
    return __builtin_mul_overflow(a, b, &out);
  }
};

struct over {
  static constexpr std::string_view name = "divide";
  static constexpr undone_by inverse = undone_by::multiply;
  template <class V>
  [[gnu::always_inline]] static V of(V a, V b) {
    return a / b;
  }
};

template <class Operator, real T>
struct real_arithmetic : row_function<T(T, T), evaluation::simd> {
  static constexpr std::string_view name = Operator::name;
  static constexpr undone_by inverse = Operator::inverse;
  template <class V>
  [[gnu::always_inline]] static V eval(V a, V b) {
    return Operator::of(a, b);
  }
};

/// The 64-bit type that holds every `T`.
template <class T>
using wide = std::conditional_t<std::same_as<T, std::uint64_t>, T, std::int64_t>;

template <class Operator, class A, class B>
struct integer_arithmetic
    : row_function<checked<std::int64_t>(wide<A>, wide<B>), evaluation::guarded> {
  static constexpr std::string_view name = Operator::name;
  static constexpr undone_by inverse = Operator::inverse;
  static constexpr std::string_view failure = "the result does not fit an int64";
  static checked<std::int64_t> eval(wide<A> a, wide<B> b) {
    std::int64_t out = 0;
    bool const ok = !Operator::overflows(a, b, out);
    return {out, ok};
  }
};

/// Python's remainder: it has the sign of the divisor. If that is a constant it is `Known`, so that
/// the compiler can do without a division.
template <class A, class B, wide<B> Known = 0>
struct remainder : row_function<checked<std::int64_t>(wide<A>, wide<B>), evaluation::guarded> {
  static constexpr std::string_view name = "remainder";
  static constexpr std::string_view failure = "the divisor is zero, or does not fit an int64";
  static checked<std::int64_t> eval(wide<A> a, wide<B> given) {
    wide<B> const b = Known != 0 ? Known : given;
    if (b == 0 || !std::in_range<std::int64_t>(b)) return {0, false};
    auto const divisor = static_cast<std::int64_t>(b);
    if (divisor == -1) return {0, true};
    using dividend = std::conditional_t<std::is_signed_v<wide<A>>, std::int64_t, __int128_t>;
    auto const rest = static_cast<std::int64_t>(dividend{a} % divisor);
    return {rest != 0 && (rest < 0) != (divisor < 0) ? rest + divisor : rest, true};
  }
};

template <real T>
struct negate : row_function<T(T)> {
  static constexpr std::string_view name = "negate";
  static constexpr undone_by inverse = undone_by::negate;
  static T eval(T x) { return -x; }
};

template <class T>
struct negate_integer : row_function<checked<std::int64_t>(wide<T>), evaluation::guarded> {
  static constexpr std::string_view name = "negate";
  static constexpr undone_by inverse = undone_by::negate;
  static constexpr std::string_view failure = integer_arithmetic<minus, T, T>::failure;
  static checked<std::int64_t> eval(wide<T> x) {
    return integer_arithmetic<minus, T, T>::eval(0, x);
  }
};

}  // namespace functions

namespace detail {

template <text Symbol, class Operator, class A, class B>
constexpr auto find_arithmetic() {
  if constexpr (!numeric_expression<A> || !numeric_expression<B>) {
    return found<operand_mistake<Symbol, need::numbers, A, B>>{};
  } else if constexpr (real<value_t<A>> || real<value_t<B>>) {
    return found<call<functions::real_arithmetic<Operator, common_t<A, B>>, A, B>>{};
  } else if constexpr (std::same_as<Operator, functions::over>) {
    return found<call<functions::real_arithmetic<Operator, double>, A, B>>{};
  } else {
    return found<call<functions::integer_arithmetic<Operator, value_t<A>, value_t<B>>, A, B>>{};
  }
}

template <text Symbol, class Operator, class A, class B>
using arithmetic = typename decltype(find_arithmetic<Symbol, Operator, A, B>())::type;

}  // namespace detail

// Integers give an int64, and overflow is an error. Dividing integers gives a double.

template <class A, class B>
  requires some_expression<A, B>
constexpr auto operator+(A const& /*a*/, B const& /*b*/) {
  return detail::arithmetic<"+", functions::plus, A, B>{};
}

template <class A, class B>
  requires some_expression<A, B>
constexpr auto operator-(A const& /*a*/, B const& /*b*/) {
  return detail::arithmetic<"-", functions::minus, A, B>{};
}

template <class A, class B>
  requires some_expression<A, B>
constexpr auto operator*(A const& /*a*/, B const& /*b*/) {
  return detail::arithmetic<"*", functions::times, A, B>{};
}

template <class A, class B>
  requires some_expression<A, B>
constexpr auto operator/(A const& /*a*/, B const& /*b*/) {
  return detail::arithmetic<"/", functions::over, A, B>{};
}

template <class A, class B>
  requires some_expression<A, B>
constexpr auto operator%(A const& /*a*/, B const& /*b*/) {
  if constexpr (!integer_expression<A> || !integer_expression<B>) {
    return detail::operand_mistake<"%", detail::need::integers, A, B>{};
  } else if constexpr (requires { requires B::known != 0; }) {
    return call<functions::remainder<value_t<A>, value_t<B>, B::known>, A, B>{};
  } else {
    return call<functions::remainder<value_t<A>, value_t<B>>, A, B>{};
  }
}

template <class X>
  requires some_expression<X, X>
constexpr auto operator-(X /*x*/) {
  if constexpr (!numeric_expression<X>) {
    return detail::operand_mistake<"-", detail::need::numbers, X>{};
  } else if constexpr (real<value_t<X>>) {
    return call<functions::negate<value_t<X>>, X>{};
  } else {
    return call<functions::negate_integer<value_t<X>>, X>{};
  }
}

}  // namespace sinter
