#pragma once

#include <sinter/analyzers/moments.hpp>
#include <sinter/analyzers/quantiles.hpp>
#include <sinter/expr/cast.hpp>

#include <cmath>

namespace sinter {

struct min_max_options {
  double output_min = 0;
  double output_max = 1;
  bool elementwise = false;
};

namespace functions {

/// The mean comes in two parts, so that a float column loses nothing by rounding it.
template <real T>
struct z_score_terms {
  T mean;
  T rest_of_mean;
  T deviation;

  static z_score_terms of(double centre, double spread) {
    auto const rounded_centre = static_cast<T>(centre);
    auto const divisor = static_cast<T>(spread);
    return {rounded_centre, static_cast<T>(centre - rounded_centre), divisor == 0 ? T{1} : divisor};
  }
};

template <real T>
struct prepare_z_score : row_function<z_score_terms<T>(double, double)> {
  static constexpr std::string_view name = "z_score_terms";
  static z_score_terms<T> eval(double mean, double variance) {
    return z_score_terms<T>::of(mean, std::sqrt(variance));
  }
};

template <real T>
struct prepare_robust : row_function<checked<z_score_terms<T>>(double, double, double)> {
  static constexpr std::string_view name = "robust_terms";
  static constexpr std::string_view failure = "a quartile is infinite";
  static checked<z_score_terms<T>> eval(double lower, double median, double upper) {
    return {z_score_terms<T>::of(median, upper - lower), std::isfinite(upper - lower)};
  }
};

template <real T>
struct z_score : row_function<T(T, z_score_terms<T>), evaluation::simd> {
  static constexpr std::string_view name = "z_score";
  template <class V>
  [[gnu::always_inline]] static V eval(V x, z_score_terms<T> const& terms) {
    return (x - V(terms.mean) - V(terms.rest_of_mean)) / V(terms.deviation);
  }
  static double invert(double y, z_score_terms<T> const& terms) {
    return y * terms.deviation + terms.rest_of_mean + terms.mean;
  }
};

/// x gives (x - min) * per_unit * stretch + output_min, which saves a division.
struct min_max_terms {
  double min;
  double per_unit;
  double output_min;
  double stretch;
};

template <double OutputMin, double OutputMax>
struct prepare_min_max : row_function<checked<min_max_terms>(double, double)> {
  static constexpr std::string_view name = "min_max_terms";
  static constexpr std::string_view failure = "the range of the values is infinite";
  static constexpr attribute attributes[] = {{"output_min", OutputMin}, {"output_max", OutputMax}};
  static checked<min_max_terms> eval(double min, double max) {
    bool const ok = std::isfinite(max - min);
    if (min == max) return {{min, 1, OutputMin, 1}, ok};
    // The stretch makes up for what the reciprocal has lost.
    double const per_unit = std::min(1 / (max - min), std::numeric_limits<double>::max());
    return {{min, per_unit, OutputMin, (OutputMax - OutputMin) / ((max - min) * per_unit)}, ok};
  }
};

struct min_max : row_function<double(double, min_max_terms), evaluation::simd> {
  static constexpr std::string_view name = "min_max";
  template <class V>
  [[gnu::always_inline]] static V eval(V x, min_max_terms const& terms) {
    V const share = (x - V(terms.min)) * V(terms.per_unit);
    return detail::rounded(share * V(terms.stretch)) + V(terms.output_min);
  }
  static double invert(double y, min_max_terms const& terms) {
    return (y - terms.output_min) / terms.stretch / terms.per_unit + terms.min;
  }
};

}  // namespace functions

namespace mistakes {

template <text Column, double OutputMin, double OutputMax>
struct bad_output_range {
  static_assert(accepts<Column>,
                "sinter: .output_min must be less than .output_max; swap or widen them");
};

}  // namespace mistakes

namespace detail {

template <class X, class Scaled>
using scaled_as = decltype(cast<scaled_type<X>>(Scaled{}));

/// X less a centre, over a spread. `Prepare` finds the two from the statistics.
template <class Scope, class X, template <class> class Prepare, class... Statistics>
using standardized =
    scaled_as<X, typename Scope::template apply<functions::z_score<real_for<value_t<X>>>, X,
                                                typename Scope::template derive<
                                                    Prepare<real_for<value_t<X>>>, Statistics...>>>;

struct z_score_of {
  template <class Scope, class X, class... Weights>
  using type =
      standardized<Scope, X, functions::prepare_z_score, mean_of::type<Scope, X, Weights...>,
                   var_of::type<Scope, X, Weights...>>;
};

template <double Epsilon>
struct robust_of : quantile_of<0.5, Epsilon> {
  template <double Share, class Scope, class X, class... Weights>
  using at = typename quantile_of<Share, Epsilon>::template type<Scope, X, Weights...>;

  template <class Scope, class X, class... Weights>
  using type = standardized<Scope, X, functions::prepare_robust, at<0.25, Scope, X, Weights...>,
                            at<0.5, Scope, X, Weights...>, at<0.75, Scope, X, Weights...>>;
};

template <double OutputMin, double OutputMax>
struct min_max_of {
  static constexpr bool valid = OutputMin < OutputMax;

  template <class X>
  using bad_options = mistakes::bad_output_range<subject_of<X>, OutputMin, OutputMax>;

  template <class Scope, class X>
  using terms = typename Scope::template derive<functions::prepare_min_max<OutputMin, OutputMax>,
                                                min_of::type<Scope, X>, max_of::type<Scope, X>>;

  template <class Scope, class X>
  using type = decltype(cast<float>(
      typename Scope::template apply<functions::min_max, X, terms<Scope, X>>{}));
};

}  // namespace detail

/// (x - mean) / standard deviation, or x - mean for a constant column. Floats keep their type;
/// integers are scaled as doubles and give a float.
template <statistic_options Options = statistic_options{}, class X, class... Weights>
constexpr auto scale_to_z_score(X /*x*/, Weights... /*weights*/) {
  return detail::scoped<"scale_to_z_score", detail::z_score_of,
                        detail::whole_scope<Options.elementwise>, X, Weights...>{};
}

/// (x - median) / (Q3 - Q1), or x - median if the quartiles are equal. Types are as above.
template <rank_options Options = rank_options{}, class X, class... Weights>
constexpr auto scale_robust(X /*x*/, Weights... /*weights*/) {
  return detail::scoped<"scale_robust", detail::robust_of<Options.epsilon>,
                        detail::whole_scope<Options.elementwise>, X, Weights...>{};
}

/// Maps the fitted range onto the output range, as a float, without clipping. A constant column
/// gives `output_min` + (x - min).
template <min_max_options Options = min_max_options{}, class X>
constexpr auto scale_by_min_max(X /*x*/) {
  return detail::scoped<"scale_by_min_max",
                        detail::min_max_of<Options.output_min, Options.output_max>,
                        detail::whole_scope<Options.elementwise>, X>{};
}

template <statistic_options Options = statistic_options{}, class X>
constexpr auto scale_to_0_1(X /*x*/) {
  return detail::scoped<"scale_to_0_1", detail::min_max_of<0.0, 1.0>,
                        detail::whole_scope<Options.elementwise>, X>{};
}

}  // namespace sinter
