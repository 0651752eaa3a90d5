#pragma once

#include <sinter/expr/math/series.hpp>

#include <cmath>
#include <numbers>

namespace sinter::detail {

/// A positive normal number as 2 to a `power`, times a `rest` between the roots of 1/2 and 2.
template <class T>
struct reduced_number {
  explicit reduced_number(simd<T> x) {
    using layout = float_layout<T>;
    using words = typename layout::words;
    constexpr auto one = std::bit_cast<typename layout::word>(T{1});
    constexpr auto lowest = std::bit_cast<typename layout::word>(std::numbers::sqrt2_v<T> / 2);
    constexpr auto fraction = (typename layout::word{1} << layout::fraction_bits) - 1;
    words const moved = std::bit_cast<words>(x) + words(one - lowest);
    auto const biased = std::bit_cast<simd<T>>(moved >> layout::fraction_bits);
    power = (biased | simd<T>(layout::first_whole)) - (layout::first_whole + layout::exponent_bias);
    rest = std::bit_cast<simd<T>>((moved & words(fraction)) + words(lowest));
  }

  /// The natural logarithm of `rest`, which is twice the atanh of `ratio`.
  template <int Terms = sizeof(T) == 4 ? 5 : 10>
  [[nodiscard]] simd<T> log_of_rest() const {
    constexpr auto term = [](int n) { return 2 * atanh_term(n); };
    simd<T> const excess = rest - T{1};
    simd<T> const ratio = excess / (rest + T{1});
    simd<T> const square = ratio * ratio;
    // The first term is `excess - ratio * excess`, in which the larger part is exact.
    return excess - ratio * (excess - square * polynomial<term, Terms, 1>(square));
  }

  simd<T> power;
  simd<T> rest;
};

/// `Base` has `of_two` and `of_e`, their logarithms, and the C library's function as `of`.
template <class Base>
struct logarithm_kernel {
  static constexpr undone_by inverse = Base::inverse;

  template <class T>
  simd<T> operator()(simd<T> x) const {
    constexpr in_two_parts<T> two(Base::of_two);
    reduced_number<T> const parts(x);
    simd<T> const small = parts.power * two.low + parts.log_of_rest() * static_cast<T>(Base::of_e);
    return parts.power * two.high + small;
  }

  template <class T>
  static auto is_unusual(simd<T> x) {
    return ~((x >= std::numeric_limits<T>::min()) & (x <= std::numeric_limits<T>::max()));
  }
  template <class T>
  static simd<T> of_unusual(simd<T> /*approximation*/, simd<T> x) {
    using limits = std::numeric_limits<T>;
    simd<T> const unless_zero = xsimd::select(x < T{0}, simd<T>(limits::quiet_NaN()), x);
    return xsimd::select(x == T{0}, simd<T>(-limits::infinity()), unless_zero);
  }

  template <class T>
  static auto is_extreme(simd<T> x) {
    return (x > T{0}) & (x < std::numeric_limits<T>::min());
  }
  static auto of_extreme(auto x) { return Base::of(x); }
};

struct base_e {
  static constexpr undone_by inverse = undone_by::exp;
  static constexpr long double of_two = std::numbers::ln2_v<long double>;
  static constexpr long double of_e = 1;
  static auto of(auto x) { return std::log(x); }
};

struct base_2 {
  static constexpr undone_by inverse = undone_by::exp2;
  static constexpr long double of_two = 1;
  static constexpr long double of_e = std::numbers::log2e_v<long double>;
  static auto of(auto x) { return std::log2(x); }
};

struct base_10 {
  static constexpr undone_by inverse = undone_by::exp10;
  static constexpr long double of_e = std::numbers::log10e_v<long double>;
  static constexpr long double of_two = base_e::of_two * of_e;
  static auto of(auto x) { return std::log10(x); }
};

}  // namespace sinter::detail
