#pragma once

#include <sinter/expr/math/logarithm.hpp>

namespace sinter::detail {

/// For operands that were floats, and a result that will be one. xsimd's `pow` loses many digits.
struct float_pow_kernel {
  /// It ignores the sign of the base.
  doubles operator()(doubles base, doubles exponent) const {
    reduced_number<double> const parts(xsimd::abs(base));
    doubles const log2 = parts.power + parts.log_of_rest<6>() * std::numbers::log2e;
    doubles const within = xsimd::min(xsimd::max(exponent * log2, doubles(-200.0)), doubles(200.0));
    nearest_integer<double> const whole(within);
    constexpr auto term = [](int n) {
      double factor = exp_term(n);
      for (int i = 0; i < n; ++i) factor *= std::numbers::ln2;
      return factor;
    };
    return whole.power_of_two() * polynomial<term, 9>(within - whole.value);
  }

  static auto is_unusual(doubles base, doubles exponent) {
    return (base <= 0.0) | is_extreme(base, exponent);
  }
  static doubles of_unusual(doubles approximation, doubles base, doubles exponent) {
    doubles const of_zero = xsimd::select(exponent < 0.0, doubles(HUGE_VAL), doubles(0.0));
    doubles const size = xsimd::select((base == 0.0) & (exponent != 0.0), of_zero, approximation);
    nearest_integer<double> const whole(exponent);
    doubles const of_fraction = xsimd::select(base < 0.0, doubles(std::nan("")), size);
    return xsimd::select(whole.value == exponent, size | (base & whole.sign_if_odd()), of_fraction);
  }

  static doubles::batch_bool_type is_extreme(doubles base, doubles exponent) {
    return ~(xsimd::abs(base) + xsimd::abs(exponent) < 0x1p50);
  }
  static double of_extreme(double base, double exponent) { return std::pow(base, exponent); }
};

}  // namespace sinter::detail
