#pragma once

#include <sinter/core/element.hpp>
#include <sinter/core/serialize.hpp>
#include <sinter/core/wide_integer.hpp>

#include <cmath>
#include <span>

namespace sinter::combiners {

/// A total weight, a mean, and the weighted sum of squared distances from it.
struct spread {
  double weight = 0;
  double mean = 0;
  double squares = 0;
  /// What `mean` is measured from. It is 0 unless the values are large 64-bit integers.
  double origin = 0;

  /// Chan, Golub and LeVeque's update.
  void merge(spread const& other) {
    if (other.weight == 0) return;
    if (weight == 0) {
      *this = other;
      return;
    }
    double const distance = (other.origin - origin) + (other.mean - mean);
    double const share = other.weight / (weight + other.weight);
    squares += other.squares + distance * distance * share * weight;
    mean += distance * share;
    weight += other.weight;
  }

  /// A negative weight says that an origin follows, which no version 1 state has.
  void write(byte_writer& out) const {
    origin == 0 ? out(weight, mean, squares) : out(-weight, mean, squares, origin);
  }
  void read(byte_reader& in) {
    *this = {};
    in(weight, mean, squares);
    if (weight < 0) in(origin);
    weight = std::abs(weight);
  }
};

/// `Spread` adds the variance.
template <class T, bool Spread>
struct weighted_moments {
  using State = spread;
  using shared = weighted_moments<T, true>;
  static constexpr std::string_view name = "weighted_moments";
  static constexpr int version = 1;
  static constexpr bool skips_nan = true;

  /// The mean comes first, since a first value of little weight may lie far from the mean.
  static std::size_t add(State& state, std::span<T const> values, std::span<double const> weights) {
    std::size_t first = 0;
    while (first < values.size() && (detail::is_nan(values[first]) || std::isnan(weights[first])))
      ++first;
    if (first == values.size()) return 0;

    auto const start = static_cast<double>(values[first]);
    double const origin = detail::needs_origin<T>(start) ? start : 0;
    doubles counts = 0.0;
    doubles totals = 0.0;
    doubles offsets = 0.0;
    for_each_vector(values, weights, origin, start - origin, [&](doubles distance, doubles weight) {
      counts += xsimd::select(weight > 0.0, doubles(1.0), doubles(0.0));
      totals += weight;
      offsets += detail::rounded(weight * distance);
    });
    spread part{.weight = xsimd::hadd(totals), .origin = origin};
    part.mean = (start - origin) + xsimd::hadd(offsets) / part.weight;
    if constexpr (Spread) {
      doubles squares = 0.0;
      for_each_vector(values, weights, origin, part.mean, [&](doubles distance, doubles weight) {
        squares += detail::rounded(weight * distance * distance);
      });
      part.squares = xsimd::hadd(squares);
    }
    state.merge(part);
    return static_cast<std::size_t>(xsimd::hadd(counts));
  }
  static void merge(State& into, State const& from) { into.merge(from); }

 private:
  using doubles = detail::simd<double>;
  using loaded = std::conditional_t<detail::wide_integer<T>, T, double>;

  /// Calls `use(value - origin - centre, weight)`, with 0 for both where either is NaN.
  template <class Use>
  [[gnu::always_inline]] static void for_each_vector(std::span<T const> values,
                                                     std::span<double const> weights, double origin,
                                                     double centre, Use use) {
    auto const use_some = [&](auto given, doubles weight) {
      doubles value;
      if constexpr (detail::wide_integer<T>) {
        value = detail::distance_from(given, origin, origin != 0);
      } else {
        value = given;
      }
      auto const is_usable = (value == value) & (weight > 0.0);  // NOLINT(*-redundant-expression)
      use(xsimd::select(is_usable, value - centre, doubles(0.0)),
          xsimd::select(is_usable, weight, doubles(0.0)));
    };
    std::size_t const whole = values.size() / doubles::size * doubles::size;
    for (std::size_t i = 0; i < whole; i += doubles::size) {
      detail::prefetch_beyond<1>(&values[i]);
      use_some(detail::load_as<loaded>(&values[i]), detail::load_as<double>(&weights[i]));
    }
    use_some(detail::load_some_as<loaded>(values.data() + whole, values.size() - whole),
             detail::load_some_as<double>(weights.data() + whole, values.size() - whole));
  }
};

}  // namespace sinter::combiners
