#pragma once

#include <sinter/core/simd.hpp>

#include <bit>
#include <cmath>
#include <numbers>

// What xsimd cannot give a row function. Its trigonometry picks a method by looking at all lanes,
// so that a row's result would depend on its neighbours, and its `pow` loses many digits. These
// work on doubles, to the precision of `T`. Arguments that are `is_extreme` go to the C library.

namespace sinter::detail {

using doubles = simd<double>;

/// The sum of `Coefficient(n) * x^n` for n from `First` up to `End`, over `x^First`.
template <auto Coefficient, int End, int First = 0>
[[gnu::always_inline]] inline doubles polynomial(doubles x) {
  constexpr double coefficient = Coefficient(First);
  if constexpr (First + 1 == End) {
    return coefficient;
  } else {
    return xsimd::fma(polynomial<Coefficient, End, First + 1>(x), x, doubles(coefficient));
  }
}

// The terms of Taylor's series. Sine, cosine and atanh have theirs in the square of the argument.
constexpr double exp_term(int n) { return n == 0 ? 1 : exp_term(n - 1) / n; }
constexpr double cosine_term(int n) { return (n % 2 == 0 ? 1 : -1) * exp_term(2 * n); }
constexpr double sine_term(int n) { return cosine_term(n) / (2 * n + 1); }
constexpr double atanh_term(int n) { return 1.0 / (2 * n + 1); }

/// A number rounded to an integer, whose low bits are also those of `bits`.
struct nearest_integer {
  static constexpr double shift = 0x1.8p52;

  explicit nearest_integer(doubles x)
      : bits(std::bit_cast<simd<std::uint64_t>>(x + shift)),
        value(std::bit_cast<doubles>(bits) - shift) {}

  simd<std::uint64_t> bits;
  doubles value;
};

/// An angle as whole quarter turns and a rest of at most an eighth of a turn.
template <class T>
class reduced_angle {
 public:
  explicit reduced_angle(doubles x) : quarters_(x * (2 / std::numbers::pi)) {
    // Pi / 2 in three parts. The first two are short, so that their products are exact.
    doubles rest = x;
    for (double const part : {0x1.921fb544p0, 0x1.0b4611a6p-34, 0x1.3198a2e037073p-69})
      rest -= quarters_.value * part;
    constexpr int terms = sizeof(T) == 4 ? 6 : 9;
    sine_ = rest * polynomial<sine_term, terms>(rest * rest);
    cosine_ = polynomial<cosine_term, terms>(rest * rest);
  }

  /// The sine of the angle plus `more` quarter turns.
  [[nodiscard]] doubles sine(std::uint64_t more) const {
    using words = simd<std::uint64_t>;
    words const quarters = quarters_.bits + words(more);
    auto const is_odd = std::bit_cast<doubles>(words(0) - (quarters & words(1)));
    return ((cosine_ & is_odd) | (sine_ & ~is_odd)) ^ std::bit_cast<doubles>(quarters >> 1 << 63);
  }

 private:
  nearest_integer quarters_;
  doubles sine_;
  doubles cosine_;
};

struct trigonometry {
  static auto is_extreme(doubles x) { return xsimd::abs(x) > 0x1p20; }
};

template <class T>
struct sin_kernel : trigonometry {
  double operator()(double x) const { return std::sin(x); }
  doubles operator()(doubles x) const { return reduced_angle<T>(x).sine(0); }
};

template <class T>
struct cos_kernel : trigonometry {
  double operator()(double x) const { return std::cos(x); }
  doubles operator()(doubles x) const { return reduced_angle<T>(x).sine(1); }
};

template <class T>
struct tan_kernel : trigonometry {
  double operator()(double x) const { return std::tan(x); }
  doubles operator()(doubles x) const {
    reduced_angle<T> const angle(x);
    return angle.sine(0) / angle.sine(1);
  }
};

/// For operands that were floats, and a result that will be one.
struct float_pow_kernel {
  static auto is_extreme(doubles base, doubles exponent) {
    return ~(xsimd::abs(base) + xsimd::abs(exponent) < 0x1p50);
  }

  double operator()(double base, double exponent) const { return std::pow(base, exponent); }
  doubles operator()(doubles base, doubles exponent) const {
    doubles const size = exp2(exponent * xsimd::select(base == 0.0, doubles(-1e200), log2(base)));
    nearest_integer const whole(exponent);
    doubles const sign = base & std::bit_cast<doubles>(whole.bits << 63);
    doubles const of_fraction = xsimd::select(base < 0.0, doubles(std::nan("")), size);
    return xsimd::select(whole.value == exponent, size | sign, of_fraction);
  }

 private:
  using words = simd<std::uint64_t>;

  /// Of the size of `x`, which is a power of 2 times a `rest` between the roots of 1/2 and 2.
  static doubles log2(doubles x) {
    constexpr auto one = std::bit_cast<std::uint64_t>(1.0);
    constexpr auto lowest = std::bit_cast<std::uint64_t>(std::numbers::sqrt2 / 2);
    words const moved = std::bit_cast<words>(xsimd::abs(x)) + words(one - lowest);
    doubles const power = (std::bit_cast<doubles>(moved >> 52) | doubles(0x1p52)) - (0x1p52 + 1023);
    auto const rest = std::bit_cast<doubles>((moved << 12 >> 12) + words(lowest));
    doubles const ratio = (rest - 1.0) / (rest + 1.0);
    return power + ratio * (2 / std::numbers::ln2) * polynomial<atanh_term, 6>(ratio * ratio);
  }

  static doubles exp2(doubles x) {
    doubles const within = xsimd::min(xsimd::max(x, doubles(-200.0)), doubles(200.0));
    nearest_integer const whole(within);
    auto const scale = std::bit_cast<doubles>((whole.bits + words(1023)) << 52);
    return scale * polynomial<exp_term, 9>((within - whole.value) * std::numbers::ln2);
  }
};

}  // namespace sinter::detail
