#pragma once

#include <sinter/analyzers/moments.hpp>
#include <sinter/analyzers/quantiles.hpp>
#include <sinter/expr/cast.hpp>

#include <array>
#include <cmath>
#include <numbers>

// Fits Tukey's HH distribution, location + scale * z * exp(h * z^2 / 2) for a standard normal z and
// one h for each tail, by matching four L-moments.

namespace sinter {
namespace detail {

struct l_moments {
  double mean = 0;
  double scale = 0;
  double third = 0;
  double fourth = 0;
};

/// The unbiased estimates. Those that need more values than there are stay 0.
inline l_moments sample_l_moments(ranked_values<double> const& values) {
  auto const count = static_cast<double>(total_weight(values));
  double const origin = values[values.size() / 2].value;
  // The mean of the greatest of r + 1 values drawn from the sample.
  std::array<double, 4> greatest{};
  std::array<double, 4> chance_before{};
  double rank = 0;
  for (weighted<double> const& each : values) {
    rank += each.weight;
    double chance = 1;
    for (std::size_t r = 0; r < 4 && static_cast<double>(r) < count; ++r) {
      chance *= (rank - static_cast<double>(r)) / (count - static_cast<double>(r));
      greatest[r] += (each.value - origin) * (chance - std::exchange(chance_before[r], chance));
    }
  }
  auto const [one, two, three, four] = greatest;
  l_moments found{.mean = origin + one, .scale = count < 2 ? 0 : two - one};
  if (count >= 4) {
    found.third = 2 * three - 3 * two + one;
    found.fourth = 5 * four - 10 * three + 6 * two - one;
  }
  return found;
}

/// What z > 0 adds to the L-moments of the standard distribution. Each is an integral of z times a
/// Legendre polynomial in erf(z / sqrt 2), taken by parts.
inline l_moments tail_l_moments(double h) {
  using std::numbers::pi;
  double const mean = 1 / ((1 - h) * std::sqrt(2 * pi));
  double const root = 1 / std::sqrt(2 - h);
  return {mean, mean * root, mean * (6 / pi * root * std::atan(root) - 0.5),
          mean * root * (15 / pi * std::asin(1 / (3 - h)) - 1.5)};
}

inline l_moments standard_l_moments(double left, double right) {
  l_moments const low = tail_l_moments(left);
  l_moments const high = tail_l_moments(right);
  return {high.mean - low.mean, high.scale + low.scale, high.third - low.third,
          high.fourth + low.fourth};
}

/// The greatest argument found for which `is_too_low` holds, or else `low`.
template <class IsTooLow>
double bisect(double low, double high, IsTooLow is_too_low) {
  for (int step = 0; step < 36; ++step) {
    double const middle = (low + high) / 2;
    (is_too_low(middle) ? low : high) = middle;
  }
  return low;
}

/// The left and right h. Tails no heavier than a normal's give 0. If no pair is skewed enough, the
/// light tail gets 0 and the kurtosis is matched.
inline std::array<double, 2> solve_tails(double skewness, double kurtosis) {
  auto const is_too_light = [&](double light, double heavy) {
    l_moments const tried = standard_l_moments(light, heavy);
    return tried.fourth / tried.scale < std::min(kurtosis, 1 - 1e-5);
  };
  if (!is_too_light(0, 0)) return {0, 0};
  double const even = bisect(0, 1, [&](double h) { return is_too_light(h, h); });
  auto const heavy_for = [&](double light) {
    return bisect(even, 1, [&](double h) { return is_too_light(light, h); });
  };
  double const light = bisect(0, even, [&](double h) {
    l_moments const tried = standard_l_moments(h, heavy_for(h));
    return tried.third / tried.scale > std::abs(skewness);
  });
  double const heavy = heavy_for(light);
  return skewness < 0 ? std::array{heavy, light} : std::array{light, heavy};
}

struct tukey_fit {
  double location = 0;
  double scale = 1;
  std::array<double, 2> tails{};

  explicit tukey_fit(ranked_values<double> const& values) {
    l_moments const sample = sample_l_moments(values);
    location = combiners::finite(sample.mean);
    if (combiners::finite(sample.scale) <= 0) return;
    tails = solve_tails(sample.third / sample.scale, sample.fourth / sample.scale);
    l_moments const standard = standard_l_moments(tails[0], tails[1]);
    scale = sample.scale / standard.scale;
    location -= scale * standard.mean;
  }
};

}  // namespace detail

namespace combiners {

/// L-moments are linear in the sorted values, so a sketch of averages keeps them even for heavy
/// tails.
struct tukey_sketch : fill_sketch<detail::quantile_sketch<double, true>, 0.001, double> {
  using shared = tukey_sketch;
  static constexpr std::string_view name = "tukey_sketch";
};

template <text Name, auto Member>
struct tukey : tukey_sketch {
  static constexpr std::string_view name = label_of<Name>.text;
  static auto extract(State const& sketch) { return detail::tukey_fit(ranked(sketch)).*Member; }
};

}  // namespace combiners

namespace detail {

template <text Name, auto Member>
struct tukey_of {
  template <class Scope, class X>
  using type = typename Scope::template statistic<combiners::tukey<Name, Member>,
                                                  decltype(cast<double>(X{}))>;
};

template <text Name, auto Member, bool Elementwise, class X>
using tukey_statistic = scoped<Name, tukey_of<Name, Member>, whole_scope<Elementwise>, X>;

}  // namespace detail

template <statistic_options Options = statistic_options{}, class X>
constexpr auto tukey_location(X /*x*/) {
  return detail::tukey_statistic<"tukey_location", &detail::tukey_fit::location,
                                 Options.elementwise, X>{};
}

/// 1 for a constant column.
template <statistic_options Options = statistic_options{}, class X>
constexpr auto tukey_scale(X /*x*/) {
  return detail::tukey_statistic<"tukey_scale", &detail::tukey_fit::scale, Options.elementwise,
                                 X>{};
}

/// The left and the right h, as a `std::array`.
template <statistic_options Options = statistic_options{}, class X>
constexpr auto tukey_h_params(X /*x*/) {
  return detail::tukey_statistic<"tukey_h_params", &detail::tukey_fit::tails, Options.elementwise,
                                 X>{};
}

}  // namespace sinter
