#pragma once

#include <sinter/analyzers/moments.hpp>
#include <sinter/analyzers/quantiles.hpp>
#include <sinter/expr/cast.hpp>
#include <sinter/mappers/robust_statistics.hpp>
#include <sinter/mappers/rounding.hpp>

#include <cmath>

namespace sinter {

struct min_max_options {
  double output_min = 0;
  double output_max = 1;
  bool elementwise = false;
};

namespace detail {

/// What a scaler takes its rows as: 64-bit integers stay whole until they are centred.
template <class T, class Real = real_for<T>>
using scaler_input = std::conditional_t<wide_integer<T>, T, Real>;

/// 1/4 if the difference of two values of this size could overflow, else 1.
template <real T>
T prescale_for(double size) {
  return size > std::numeric_limits<T>::max() * std::numeric_limits<T>::epsilon() / 8 ? T{0.25}
                                                                                      : T{1};
}

}  // namespace detail

namespace functions {

/// x gives (x * prescale - mean - rest_of_mean) / deviation. The mean comes in two parts, so that
/// floats and large integers lose nothing by its rounding. The alignment lets GCC vectorise a loop
/// over the terms of a vec.
template <real T>
struct alignas(8 * sizeof(T)) z_score_terms {
  T mean;
  T rest_of_mean;
  T deviation;
  T prescale = 1;
  bool has_spread = true;
  /// Integers must not be rounded before they are centred.
  bool is_far = false;

  /// The arguments have been multiplied by `prescale`.
  static z_score_terms of(double centre, double spread, T prescale = 1) {
    auto const rounded_centre = static_cast<T>(centre);
    auto const divisor = static_cast<T>(spread);
    return {rounded_centre, static_cast<T>(centre - rounded_centre),
            divisor == 0 ? prescale : divisor, prescale, divisor != 0};
  }
};

/// What the functions that find `z_score_terms` for a column of `Source` share.
template <class Source, class T = detail::real_for<Source>>
struct standardizing {
  using terms = z_score_terms<T>;

  static void borrow_spread(terms& own, terms const& of_all) {
    T const prescale = std::min(own.prescale, of_all.prescale);
    own.mean *= prescale / own.prescale;
    own.rest_of_mean *= prescale / own.prescale;
    own.deviation = of_all.deviation * (prescale / of_all.prescale);
    own.prescale = prescale;
  }

  /// It takes a quarter of the spread too, for one that overflows.
  static terms terms_of(double centre, double rest, double spread, double quarter) {
    bool const has_spread = detail::has_spread<Source>(2 * spread, centre);
    if (!has_spread) spread = std::max(spread, 1.0);
    auto const prescale = detail::prescale_for<T>(std::max(std::abs(centre), spread));
    terms made =
        terms::of(centre * prescale, std::isinf(spread) ? quarter : spread * prescale, prescale);
    made.rest_of_mean += static_cast<T>(rest);
    made.has_spread = made.has_spread && has_spread;
    made.is_far = detail::needs_origin<Source>(centre);
    return made;
  }
};

/// `Rest` is the rest of the mean of 64-bit integers.
template <class Source, class... Rest>
struct prepare_z_score
    : row_function<typename standardizing<Source>::terms(double, double, Rest...)>,
      standardizing<Source> {
  using typename standardizing<Source>::terms;
  static constexpr std::string_view name = "z_score_terms";
  static constexpr bool uses_settings = true;
  static constexpr bool follows_version = true;

  static terms eval(call_site const& at, double mean, double variance, Rest... rest) {
    double const deviation = std::sqrt(variance);
    if (at.settings.version == 1) return terms::of(mean, deviation);
    return standardizing<Source>::terms_of(mean, (0.0 + ... + rest), deviation, deviation / 4);
  }
};

/// `More` is the `robust_spread`, and for 64-bit integers the rest of the median.
template <class Source, class... More>
struct prepare_robust
    : row_function<checked<typename standardizing<Source>::terms>(double, double, double, More...)>,
      standardizing<Source> {
  using typename standardizing<Source>::terms;
  static constexpr std::string_view name = "robust_terms";
  static constexpr std::string_view failure = "a quartile is infinite";
  static constexpr bool uses_settings = true;
  static constexpr bool follows_version = true;

  static checked<terms> eval(call_site const& at, double lower, double median, double upper,
                             double spread, double rest = 0) {
    if (at.settings.version == 1)
      return {terms::of(median, upper - lower), std::isfinite(upper - lower)};
    double const quarter = std::max(upper / 4 - lower / 4, std::numeric_limits<double>::max() / 4);
    return {standardizing<Source>::terms_of(median, rest, spread, quarter),
            std::isfinite(lower) && std::isfinite(upper)};
  }
};

template <class Input, real T = detail::real_for<Input>>
struct z_score : row_function<T(Input, z_score_terms<T>), evaluation::simd> {
  static constexpr std::string_view name = "z_score";
  template <class V>
  [[gnu::always_inline]] static auto eval(V x, z_score_terms<T> const& terms) {
    if constexpr (detail::wide_integer<Input>) {
      return (detail::distance_from(x, terms.mean, terms.is_far) - terms.rest_of_mean) /
             terms.deviation;
    } else {
      return (x * V(terms.prescale) - V(terms.mean) - V(terms.rest_of_mean)) / V(terms.deviation);
    }
  }
  static double invert(double y, z_score_terms<T> const& terms) {
    return (y * terms.deviation + terms.rest_of_mean + terms.mean) / terms.prescale;
  }
};

/// x gives (x * prescale - min - rest_of_min) * per_unit * stretch + output_min, which saves a
/// division.
struct min_max_terms {
  double min;
  double per_unit;
  double output_min;
  double stretch;
  double prescale = 1;
  float rest_of_min = 0;
  bool has_spread = true;
  /// Integers must not be rounded before the minimum is taken from them.
  bool is_far = false;
};

template <class Source, double OutputMin, double OutputMax,
          class Input = detail::scaler_input<Source, double>>
struct prepare_min_max : row_function<checked<min_max_terms>(Input, Input)> {
  static constexpr std::string_view name = "min_max_terms";
  static constexpr std::string_view failure = "the range of the values is infinite";
  static constexpr attribute attributes[] = {{"output_min", OutputMin}, {"output_max", OutputMax}};
  static constexpr bool uses_settings = true;
  static constexpr bool follows_version = true;

  static checked<min_max_terms> eval(call_site const& at, Input least, Input greatest) {
    auto const min = static_cast<double>(least);
    auto const max = static_cast<double>(greatest);
    if (at.settings.version == 1) return {over(min, max - min), std::isfinite(max - min)};

    double const size = std::max(std::abs(min), std::abs(max));
    auto const prescale = detail::prescale_for<double>(size);
    double const range =
        prescale == 1 ? detail::distance_between(least, greatest) : max * prescale - min * prescale;
    bool const has_spread = detail::has_spread<Source>(range / prescale, size);
    min_max_terms made = over(min * prescale, has_spread || range >= 1 ? range : 0);
    made.prescale = prescale;
    made.rest_of_min = static_cast<float>(detail::rounding_error(least));
    made.has_spread = has_spread;
    made.is_far = detail::needs_origin<Source>(size);
    return {made, std::isfinite(range)};
  }

  /// The range of all rows includes the key's, so their prescale is small enough.
  static void borrow_spread(min_max_terms& own, min_max_terms const& of_all) {
    own.min *= of_all.prescale / own.prescale;
    own.prescale = of_all.prescale;
    own.per_unit = of_all.per_unit;
    own.stretch = of_all.stretch;
  }

 private:
  static min_max_terms over(double min, double range) {
    if (range == 0) return {min, 1, OutputMin, 1};
    // The stretch makes up for what the reciprocal has lost.
    double const per_unit = std::min(1 / range, std::numeric_limits<double>::max());
    return {min, per_unit, OutputMin, (OutputMax - OutputMin) / (range * per_unit)};
  }
};

template <class Input>
struct min_max : row_function<double(Input, min_max_terms), evaluation::simd> {
  static constexpr std::string_view name = "min_max";
  template <class V>
  [[gnu::always_inline]] static auto eval(V x, min_max_terms const& terms) {
    auto const share = above_min(x, terms) * terms.per_unit;
    return detail::rounded(share * terms.stretch) + terms.output_min;
  }
  static double invert(double y, min_max_terms const& terms) {
    double const above = (y - terms.output_min) / terms.stretch / terms.per_unit;
    return (above + terms.rest_of_min + terms.min) / terms.prescale;
  }

 private:
  template <class V>
  [[gnu::always_inline]] static auto above_min(V x, min_max_terms const& terms) {
    if constexpr (detail::wide_integer<Input>) {
      return detail::distance_from(x, terms.min, terms.is_far) - double{terms.rest_of_min};
    } else {
      return x * terms.prescale - terms.min;
    }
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

/// X less a centre, over a spread.
template <class Scope, class X, class Terms>
using standardized = scaled_as<
    X, typename Scope::template apply<functions::z_score<scaler_input<value_t<X>>>, X, Terms>>;

struct z_score_of {
  template <class Scope, class X, class... Weights>
  static constexpr auto find_terms() {
    using type = value_t<X>;
    using mean = mean_of::type<Scope, X, Weights...>;
    using variance = var_of::type<Scope, X, Weights...>;
    using plain = typename Scope::template derive<functions::prepare_z_score<type>, mean, variance>;
    if constexpr (wide_integer<type>) {
      using rest = added_beside<rest_of_mean_of::type<Scope, X, Weights...>, mean>;
      return derive_saved_as<plain, Scope, functions::prepare_z_score<type, double>, mean, variance,
                             rest>{};
    } else {
      return plain{};
    }
  }

  template <class Scope, class X, class... Weights>
  using type = standardized<Scope, X, decltype(find_terms<Scope, X, Weights...>())>;
};

template <double Epsilon>
struct robust_of : quantile_of<0.5, Epsilon> {
  template <double Share, class Scope, class X, class... Weights>
  using at = typename quantile_of<Share, Epsilon>::template type<Scope, X, Weights...>;

  template <template <class> class Combiner, class Scope, class X, class... Weights>
  using added =
      added_beside<typename Scope::template statistic<Combiner<sketching<X, Epsilon, Weights...>>,
                                                      ranked_input<X>, weight_input<Weights>...>,
                   at<0.5, Scope, X, Weights...>>;

  template <class Scope, class X, class... Weights>
  static constexpr auto find_terms() {
    using type = value_t<X>;
    using lower = at<0.25, Scope, X, Weights...>;
    using median = at<0.5, Scope, X, Weights...>;
    using upper = at<0.75, Scope, X, Weights...>;
    using spread = added<combiners::robust_spread, Scope, X, Weights...>;
    using old =
        typename Scope::template derive<functions::prepare_robust<type>, lower, median, upper>;
    if constexpr (wide_integer<type>) {
      return derive_saved_as<old, Scope, functions::prepare_robust<type, double, double>, lower,
                             median, upper, spread,
                             added<combiners::rest_of_median, Scope, X, Weights...>>{};
    } else {
      return derive_saved_as<old, Scope, functions::prepare_robust<type, double>, lower, median,
                             upper, spread>{};
    }
  }

  template <class Scope, class X, class... Weights>
  using type = standardized<Scope, X, decltype(find_terms<Scope, X, Weights...>())>;
};

template <double OutputMin, double OutputMax>
struct min_max_of {
  static constexpr bool valid = OutputMin < OutputMax;

  template <class X>
  using bad_options = mistakes::bad_output_range<subject_of<X>, OutputMin, OutputMax>;

  template <class Scope, class X>
  using terms =
      typename Scope::template derive<functions::prepare_min_max<value_t<X>, OutputMin, OutputMax>,
                                      min_of::type<Scope, X>, max_of::type<Scope, X>>;

  template <class Scope, class X>
  using type = decltype(cast<float>(
      typename Scope::template apply<functions::min_max<scaler_input<value_t<X>, double>>, X,
                                     terms<Scope, X>>{}));
};

}  // namespace detail

/// (x - mean) / standard deviation, or x - mean for a column with no spread. Floats keep their
/// type; integers are scaled as doubles and give a float.
template <statistic_options Options = statistic_options{}, class X, class... Weights>
constexpr auto scale_to_z_score(X /*x*/, Weights... /*weights*/) {
  return detail::scoped<"scale_to_z_score", detail::z_score_of,
                        detail::whole_scope<Options.elementwise>, X, Weights...>{};
}

/// (x - median) / (Q3 - Q1), or over the deviation from the median if the quartiles coincide. Types
/// are as above.
template <rank_options Options = rank_options{}, class X, class... Weights>
constexpr auto scale_robust(X /*x*/, Weights... /*weights*/) {
  return detail::scoped<"scale_robust", detail::robust_of<Options.epsilon>,
                        detail::whole_scope<Options.elementwise>, X, Weights...>{};
}

/// Maps the fitted range onto the output range, as a float, without clipping. A column with no
/// spread gives `output_min` + (x - min).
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
