#pragma once

#include <sinter/core/choose.hpp>
#include <sinter/core/simd.hpp>

#include <bit>
#include <limits>

// The parts that the approximations are made of.

namespace sinter::detail {

using doubles = simd<double>;

template <class T>
struct float_layout {
  using word = unsigned_of_size<sizeof(T)>;
  using words = simd<word>;

  static constexpr int fraction_bits = std::numeric_limits<T>::digits - 1;
  static constexpr int exponent_bias = std::numeric_limits<T>::max_exponent - 1;
  /// From here to twice as much, neighbouring numbers differ by 1.
  static constexpr T first_whole = static_cast<T>(word{1} << fraction_bits);
};

/// The sum of `Coefficient(n) * x^n` for n from `First` up to `End`, over `x^First`.
template <auto Coefficient, int End, int First = 0, class T>
[[gnu::always_inline]] inline simd<T> polynomial(simd<T> x) {
  constexpr auto coefficient = static_cast<T>(Coefficient(First));
  if constexpr (First + 1 == End) {
    return coefficient;
  } else {
    return xsimd::fma(polynomial<Coefficient, End, First + 1>(x), x, simd<T>(coefficient));
  }
}

// The terms of Taylor's series. Sine, cosine and atanh have theirs in the square of the argument.
constexpr double exp_term(int n) { return n == 0 ? 1 : exp_term(n - 1) / n; }
constexpr double cosine_term(int n) { return (n % 2 == 0 ? 1 : -1) * exp_term(2 * n); }
constexpr double sine_term(int n) { return cosine_term(n) / (2 * n + 1); }
constexpr double atanh_term(int n) { return 1.0 / (2 * n + 1); }

/// A number rounded to an integer, whose low bits are also those of `bits`.
template <class T>
struct nearest_integer {
  using layout = float_layout<T>;
  using words = typename layout::words;
  static constexpr T shift = layout::first_whole * T{1.5};

  explicit nearest_integer(simd<T> x)
      : bits(std::bit_cast<words>(x + shift)), value(std::bit_cast<simd<T>>(bits) - shift) {}

  /// 2 to this power, which must be a normal number.
  [[nodiscard]] simd<T> power_of_two() const {
    return std::bit_cast<simd<T>>((bits + words(layout::exponent_bias)) << layout::fraction_bits);
  }
  /// -0 if it is odd, and else 0.
  [[nodiscard]] simd<T> sign_if_odd() const {
    return std::bit_cast<simd<T>>(bits << (8 * sizeof(T) - 1));
  }

  words bits;
  simd<T> value;
};

/// A constant as a sum, whose `high` part is so short that its product with an exponent is exact.
template <class T>
struct in_two_parts {
  constexpr explicit in_two_parts(long double constant)
      : high(static_cast<T>(static_cast<int>(constant * 0x1p15L)) / T{0x1p15}),
        low(static_cast<T>(constant - high)) {}

  T high;
  T low;
};

}  // namespace sinter::detail
