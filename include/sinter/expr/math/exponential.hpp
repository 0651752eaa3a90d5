#pragma once

#include <sinter/expr/math/series.hpp>

#include <cmath>
#include <numbers>

namespace sinter::detail {

/// e to the power of x as `scale * (1 + excess)`, where `scale` is a normal power of 2.
template <class T>
struct reduced_exponential {
  explicit reduced_exponential(simd<T> x) {
    constexpr in_two_parts<T> ln2(std::numbers::ln2_v<long double>);
    constexpr int terms = sizeof(T) == 4 ? 8 : 14;
    nearest_integer<T> const power(x * std::numbers::log2e_v<T>);
    simd<T> const rest = (x - power.value * ln2.high) - power.value * ln2.low;
    scale = power.power_of_two();
    excess = rest + rest * rest * polynomial<exp_term, terms, 2>(rest);
  }

  [[nodiscard]] simd<T> minus_one() const { return scale * excess + (scale - T{1}); }

  simd<T> scale;
  simd<T> excess;
};

/// For a function that runs from `Lowest` to infinity as the exponential does from 0.
template <int Lowest>
struct exponential_limits {
  template <class T>
  static auto is_unusual(simd<T> x) {
    return xsimd::abs(x) > T{sizeof(T) == 4 ? 87 : 708};
  }
  template <class T>
  static simd<T> of_unusual(simd<T> /*approximation*/, simd<T> x) {
    return xsimd::select(x > T{0}, simd<T>(std::numeric_limits<T>::infinity()), simd<T>(Lowest));
  }

  template <class T>
  static auto is_extreme(simd<T> x) {
    return is_unusual(x) & (xsimd::abs(x) < T{sizeof(T) == 4 ? 105 : 746});
  }
};

struct exp_kernel : exponential_limits<0> {
  static constexpr undone_by inverse = undone_by::log;

  template <class T>
  simd<T> operator()(simd<T> x) const {
    reduced_exponential<T> const parts(x);
    return parts.scale * parts.excess + parts.scale;
  }
  static auto of_extreme(auto x) { return std::exp(x); }
};

struct expm1_kernel : exponential_limits<-1> {
  static constexpr undone_by inverse = undone_by::log1p;

  template <class T>
  simd<T> operator()(simd<T> x) const {
    return reduced_exponential<T>(x).minus_one() | (x & simd<T>(T{-0.0}));  // -0 keeps its sign
  }
  static auto of_extreme(auto x) { return std::expm1(x); }
};

struct tanh_kernel {
  template <class T>
  simd<T> operator()(simd<T> x) const {
    constexpr T saturated = 20;
    simd<T> const size = xsimd::abs(x);
    simd<T> const within = xsimd::select(size > saturated, simd<T>(saturated), size);
    simd<T> const grown = reduced_exponential<T>(within + within).minus_one();
    return (grown / (grown + T{2})) | (x & simd<T>(T{-0.0}));
  }
};

}  // namespace sinter::detail
