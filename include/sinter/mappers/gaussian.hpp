#pragma once

// Not part of sinter.hpp, since Boost.Math takes a while to compile.

#include <sinter/analyzers/tukey.hpp>
#include <sinter/mappers/scale.hpp>

#include <boost/math/special_functions/lambert_w.hpp>

namespace sinter {
namespace functions {

struct gaussian_terms {
  double location;
  double scale;
  std::array<double, 2> tails;
};

template <class Source>
struct prepare_gaussian
    : row_function<checked<gaussian_terms>(double, double, std::array<double, 2>, double)> {
  static constexpr std::string_view name = "gaussian_terms";
  static constexpr std::string_view failure =
      "these integers are too large for a double to tell apart; scale n - min(n) instead";
  static constexpr bool exact = false;
  static constexpr bool uses_settings = true;
  static constexpr bool follows_version = true;

  static checked<gaussian_terms> eval(call_site const& at, double location, double scale,
                                      std::array<double, 2> const& tails, double variance) {
    double const deviation = std::sqrt(variance);
    bool const is_old = at.settings.version == 1;
    if (!is_old && !detail::has_spread<Source>(2 * deviation, location))
      return {{location, std::max(deviation, 1.0), {}}, true};
    bool const is_blurred = detail::wide_integer<Source> && std::abs(location) > 0x1p53 &&
                            deviation < 64 * detail::rounding_near<double>(location);
    if (tails[0] <= 0 && tails[1] <= 0) scale = variance == 0 ? 1 : deviation;
    return {{location, scale, tails}, is_old || !is_blurred};
  }
};

struct gaussian : row_function<double(double, gaussian_terms), evaluation::guarded> {
  static constexpr std::string_view name = "gaussian";
  static constexpr bool exact = false;

  [[gnu::noinline]] static double eval(double x, gaussian_terms const& terms) {
    double const z = (x - terms.location) / terms.scale;
    double const h = terms.tails[z < 0 ? 0 : 1];
    double const stretch = h * z * z;
    if (!(stretch > 0) || std::isinf(z)) return z;
    using in_double = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
    double const largest = std::numeric_limits<double>::max() / 2;
    double const w = boost::math::lambert_w0(std::min(stretch, largest), in_double{});
    return std::copysign(std::sqrt(w / h), z);
  }

  static double invert(double y, gaussian_terms const& terms) {
    return terms.location + terms.scale * y * std::exp(terms.tails[y < 0 ? 0 : 1] * y * y / 2);
  }
};

}  // namespace functions

namespace detail {

struct gaussian_of {
  template <class Scope, class X, statistic_options Each = statistic_options{Scope::is_elementwise}>
  using terms = call<functions::prepare_gaussian<value_t<X>>, decltype(tukey_location<Each>(X{})),
                     decltype(tukey_scale<Each>(X{})), decltype(tukey_h_params<Each>(X{})),
                     decltype(var<Each>(X{}))>;

  template <class Scope, class X>
  using type = scaled_as<X, call<functions::gaussian, X, terms<Scope, X>>>;
};

}  // namespace detail

/// Makes heavy tails normal, by undoing the Tukey HH distribution fitted to x. With tails no
/// heavier than a normal's it is `scale_to_z_score`.
template <statistic_options Options = statistic_options{}, class X>
constexpr auto scale_to_gaussian(X /*x*/) {
  return detail::scoped<"scale_to_gaussian", detail::gaussian_of,
                        detail::whole_scope<Options.elementwise>, X>{};
}

}  // namespace sinter
