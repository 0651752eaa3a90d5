#pragma once

#include <sinter/analyzers/moments.hpp>
#include <sinter/expr/cast.hpp>

#include <cmath>

namespace sinter {

struct min_max_options {
  double output_min = 0;
  double output_max = 1;
};

namespace functions {

/// The mean comes in two parts, so that a float column loses nothing by rounding it.
template <real T>
struct z_score_terms {
  T mean;
  T rest_of_mean;
  T deviation;
};

template <real T>
struct prepare_z_score : row_function<z_score_terms<T>(double, double)> {
  static constexpr std::string_view name = "z_score_terms";
  static z_score_terms<T> eval(double mean, double variance) {
    auto const rounded_mean = static_cast<T>(mean);
    auto const deviation = static_cast<T>(std::sqrt(variance));
    return {rounded_mean, static_cast<T>(mean - rounded_mean), deviation == 0 ? T{1} : deviation};
  }
};

template <real T>
struct z_score : row_function<T(T, z_score_terms<T>), evaluation::simd> {
  static constexpr std::string_view name = "z_score";
  template <class V>
  [[gnu::always_inline]] static V eval(V x, z_score_terms<T> const& terms) {
    return (x - V(terms.mean) - V(terms.rest_of_mean)) / V(terms.deviation);
  }
};

struct min_max_terms {
  double min;
  double range;
  double output_min;
  double output_range;
};

template <double OutputMin, double OutputMax>
struct prepare_min_max : row_function<checked<min_max_terms>(double, double)> {
  static constexpr std::string_view name = "min_max_terms";
  static constexpr std::string_view failure = "the range of the values is infinite";
  static constexpr attribute attributes[] = {{"output_min", OutputMin}, {"output_max", OutputMax}};
  static checked<min_max_terms> eval(double min, double max) {
    bool const ok = std::isfinite(max - min);
    if (min == max) return {{min, 1, OutputMin, 1}, ok};
    return {{min, max - min, OutputMin, OutputMax - OutputMin}, ok};
  }
};

struct min_max : row_function<double(double, min_max_terms), evaluation::simd> {
  static constexpr std::string_view name = "min_max";
  template <class V>
  [[gnu::always_inline]] static V eval(V x, min_max_terms const& terms) {
    V const share = (x - V(terms.min)) / V(terms.range);
    return detail::rounded(share * V(terms.output_range)) + V(terms.output_min);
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

/// (x - mean) / standard deviation, or x - mean for a constant column. Floats keep their type;
/// integers are scaled as doubles and give a float.
template <class X>
constexpr auto scale_to_z_score(X x) {
  if constexpr (numeric_expression<X> && row_expression<X>) {
    using type = detail::real_for<value_t<X>>;
    using terms = call<functions::prepare_z_score<type>, decltype(mean(x)), decltype(var(x))>;
    using scaled = call<functions::z_score<type>, X, terms>;
    return cast<std::conditional_t<real<value_t<X>>, type, float>>(scaled{});
  } else {
    return detail::analyzer_mistake<"scale_to_z_score", detail::need::numbers, X>{};
  }
}

/// Maps the fitted range onto the output range, as a float, without clipping. A constant column
/// gives `output_min` + (x - min).
template <min_max_options Options = min_max_options{}, class X>
constexpr auto scale_by_min_max(X x) {
  if constexpr (!numeric_expression<X> || !row_expression<X>) {
    return detail::analyzer_mistake<"scale_by_min_max", detail::need::numbers, X>{};
  } else if constexpr (!(Options.output_min < Options.output_max)) {
    return mistake<mistakes::bad_output_range<detail::subject_of<X>, Options.output_min,
                                              Options.output_max>>{};
  } else {
    using terms = call<functions::prepare_min_max<Options.output_min, Options.output_max>,
                       decltype(min(x)), decltype(max(x))>;
    return cast<float>(call<functions::min_max, X, terms>{});
  }
}

template <class X>
constexpr auto scale_to_0_1(X x) {
  if constexpr (numeric_expression<X> && row_expression<X>) {
    return scale_by_min_max(x);
  } else {
    return detail::analyzer_mistake<"scale_to_0_1", detail::need::numbers, X>{};
  }
}

}  // namespace sinter
