#pragma once

#include <sinter/analyzers/scope.hpp>
#include <sinter/analyzers/weighted_moments.hpp>
#include <sinter/core/error.hpp>
#include <sinter/core/serialize.hpp>
#include <sinter/core/simd.hpp>
#include <sinter/expr/combine.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <span>

// One accumulator for size, mean, variance, minimum and maximum.

namespace sinter {
namespace detail {

/// Calls `use` with runs of the values that are not NaN, and returns how many there are. NaN is
/// rare, so combiners come here only when it has spoilt a sum.
template <class T, class Use>
std::size_t without_nans(std::span<T const> batch, Use use) {
  std::array<T, 512> numbers;
  std::size_t total = 0;
  while (!batch.empty()) {
    std::size_t const taken = std::min(batch.size(), numbers.size());
    std::size_t kept = 0;
    for (T const value : batch.first(taken)) {
      numbers[kept] = value;
      kept += is_nan(value) ? 0U : 1U;
    }
    use(std::span<T const>(numbers.data(), kept));
    total += kept;
    batch = batch.subspan(taken);
  }
  return total;
}

}  // namespace detail

namespace combiners {

template <class T>
struct moments_state {
  std::int64_t count = 0;
  double mean = 0;
  /// The sum of squared distances from the mean.
  double squares = 0;
  T min{};
  T max{};
  /// What `mean` is measured from. It is 0 unless the values are large 64-bit integers.
  double origin = 0;

  /// A count with its bits flipped says that an origin follows, which no version 1 state has.
  void write(byte_writer& out) const {
    out(origin == 0 ? count : ~count, mean, squares, min, max);
    if (origin != 0) out(origin);
  }
  void read(byte_reader& in) {
    *this = {};
    in(count, mean, squares, min, max);
    if (count >= 0) return;
    count = ~count;
    in(origin);
  }

  /// The state, if its statistics are defined.
  [[nodiscard]] moments_state const& non_empty() const {
    if (count == 0) fail<undefined_statistic>({"there are no values to fit"});
    return *this;
  }
};

/// Counts and averages. `Spread` adds the variance, and `Range` the minimum and maximum.
template <class T, bool Spread, bool Range>
struct moments {
  using State = moments_state<T>;
  using shared = moments<T, true, true>;
  static constexpr std::string_view name = "moments";
  static constexpr int version = 1;
  static constexpr bool skips_nan = true;

  static std::size_t add(State& state, std::span<T const> batch) {
    State const part = summarize(batch);
    if (!real<T> || !std::isnan(part.mean)) {
      merge(state, part);
      return batch.size();
    }
    return detail::without_nans(
        batch, [&](std::span<T const> numbers) { merge(state, summarize(numbers)); });
  }

  static void merge(State& into, State const& from) {
    if (from.count == 0) return;
    if (into.count == 0) {
      into = from;
      return;
    }
    spread both{static_cast<double>(into.count), into.mean, into.squares, into.origin};
    both.merge({static_cast<double>(from.count), from.mean, from.squares, from.origin});
    into.mean = both.mean;
    into.squares = both.squares;
    into.count += from.count;
    into.min = std::min(into.min, from.min);
    into.max = std::max(into.max, from.max);
  }

 private:
  using lane = std::conditional_t<std::is_same_v<T, bool>, std::uint8_t, T>;
  using doubles = detail::simd<double>;
  using lanes = detail::simd<lane>;

  /// Independent sums hide the latency of an addition.
  static constexpr std::size_t ways = 4;
  static constexpr std::size_t step = std::max(ways * doubles::size, lanes::size);
  static constexpr bool sums_values = Spread || !Range;
  static constexpr std::size_t sums_per_step = sums_values ? step / doubles::size : 0;
  /// Comparing two 64-bit integers at a time is slower than comparing them one by one.
  static constexpr bool scalar_range = Range && integer<T> && lanes::size == 2;
  static constexpr std::size_t compared_per_step = Range && !scalar_range ? step : 0;

  /// From the value `origin + error`.
  [[gnu::always_inline]] static doubles distances(lane const* values, double origin,
                                                  [[maybe_unused]] double error) {
    if constexpr (detail::wide_integer<T>) {
      if (detail::needs_origin<T>(origin))
        return detail::distance_from(lanes::load_unaligned(values), origin) - error;
    }
    return detail::load_as<double>(values) - origin;
  }

  /// Sums distances from the batch's first value. That keeps a large mean from cancelling the
  /// variance, and gives a constant column a variance of exactly 0.
  [[gnu::noinline]] static State summarize(std::span<T const> batch) {
    if (batch.empty()) return {};
    auto const* const values = reinterpret_cast<lane const*>(batch.data());
    auto const origin = static_cast<double>(values[0]);
    bool const keeps_origin = detail::needs_origin<T>(origin);
    double const first_error = detail::rounding_error(batch[0]);
    if (batch.size() == 1) {
      return keeps_origin ? State{1, first_error, 0, batch[0], batch[0], origin}
                          : State{1, origin, 0, batch[0], batch[0]};
    }

    // The last, short step is filled up with the first value, which changes nothing.
    std::size_t const whole = batch.size() / step * step;
    lane tail[step];
    std::fill(std::copy(values + whole, values + batch.size(), tail), tail + step, values[0]);

    doubles sums[ways] = {0.0, 0.0, 0.0, 0.0};
    doubles squares[ways] = {0.0, 0.0, 0.0, 0.0};
    lanes lowest(values[0]);
    lanes highest(values[0]);
    lanes zeros(0);
    for (std::size_t first = 0; first < batch.size(); first += step) {
      lane const* const next = first < whole ? values + first : tail;
      detail::prefetch_beyond<sizeof tail>(values + first);
#pragma GCC unroll 8
      for (std::size_t i = 0; i != sums_per_step; ++i) {
        doubles const distance = distances(next + i * doubles::size, origin, first_error);
        sums[i % ways] += distance;
        if constexpr (Spread) squares[i % ways] = xsimd::fma(distance, distance, squares[i % ways]);
      }
#pragma GCC unroll 8
      for (std::size_t i = 0; i != compared_per_step; i += lanes::size) {
        lanes const given = lanes::load_unaligned(next + i);
        lowest = xsimd::min(lowest, given);
        highest = xsimd::max(highest, given);
        // NaN must show in the mean, even if that is not wanted.
        if constexpr (real<T> && !sums_values) zeros |= given - given;
      }
    }

    State part{.count = static_cast<std::int64_t>(batch.size())};
    double const sum = xsimd::hadd((sums[0] + sums[1]) + (sums[2] + sums[3]));
    double const offset = sum / static_cast<double>(part.count);
    part.mean = (keeps_origin ? first_error : origin) + offset;
    part.origin = keeps_origin ? origin : 0;
    if constexpr (real<T> && !sums_values) part.mean += xsimd::hadd(zeros);
    if constexpr (Spread) {
      part.squares =
          xsimd::hadd((squares[0] + squares[1]) + (squares[2] + squares[3])) - sum * offset;
      if (part.squares < 0) part.squares = 0;
    }
    if constexpr (scalar_range) {
      part.min = part.max = values[0];
      for (T const value : batch) {
        part.min = std::min(part.min, value);
        part.max = std::max(part.max, value);
      }
    } else if constexpr (Range) {
      lowest.store_unaligned(tail);
      part.min = static_cast<T>(*std::min_element(tail, tail + lanes::size));
      highest.store_unaligned(tail);
      part.max = static_cast<T>(*std::max_element(tail, tail + lanes::size));
    }
    return part;
  }
};

inline double finite(double statistic) {
  if (!std::isfinite(statistic)) fail<undefined_statistic>({"a value is infinite, or too large"});
  return statistic;
}

template <class T>
struct mean : moments<T, false, false> {
  static constexpr std::string_view name = "mean";
  static double extract(moments_state<T> const& state) {
    return finite(state.non_empty().origin + state.mean);
  }
};

template <class T>
struct var : moments<T, true, false> {
  static constexpr std::string_view name = "var";
  static double extract(moments_state<T> const& state) {
    return finite(state.non_empty().squares / static_cast<double>(state.count));
  }
};

inline double total_weight(spread const& state) {
  if (state.weight == 0) fail<undefined_statistic>({"there are no values to fit"});
  return finite(state.weight);
}

template <class T>
struct weighted_mean : weighted_moments<T, false> {
  static constexpr std::string_view name = "weighted_mean";
  static double extract(spread const& state) {
    total_weight(state);
    return finite(state.origin + state.mean);
  }
};

template <class T>
struct weighted_var : weighted_moments<T, true> {
  static constexpr std::string_view name = "weighted_var";
  static double extract(spread const& state) { return finite(state.squares / total_weight(state)); }
};

/// What `Mean` loses as a double, for 64-bit integers.
template <class Mean>
struct rest_of : Mean {
  static constexpr std::string_view name =
      std::is_same_v<typename Mean::State, spread> ? "rest_of_weighted_mean" : "rest_of_mean";
  static double extract(typename Mean::State const& state, fit_settings settings = {}) {
    double const rounded = Mean::extract(state);
    return settings.version == 1 ? rounded : (state.origin - rounded) + state.mean;
  }
};

template <class T>
using rest_of_mean = rest_of<mean<T>>;
template <class T>
using rest_of_weighted_mean = rest_of<weighted_mean<T>>;

template <class T>
struct min : moments<T, false, true> {
  static constexpr std::string_view name = "min";
  static T extract(moments_state<T> const& state) { return state.non_empty().min; }
};

template <class T>
struct max : moments<T, false, true> {
  static constexpr std::string_view name = "max";
  static T extract(moments_state<T> const& state) { return state.non_empty().max; }
};

}  // namespace combiners

namespace detail {

using mean_of = statistic_of<combiners::mean, combiners::weighted_mean>;
using rest_of_mean_of = statistic_of<combiners::rest_of_mean, combiners::rest_of_weighted_mean>;
using var_of = statistic_of<combiners::var, combiners::weighted_var>;
using min_of = statistic_of<combiners::min>;
using max_of = statistic_of<combiners::max>;

}  // namespace detail

/// A double. `weights(w)` may follow x.
template <statistic_options Options = statistic_options{}, class X, class... Weights>
constexpr auto mean(X /*x*/, Weights... /*weights*/) {
  return detail::scoped<"mean", detail::mean_of, detail::whole_scope<Options.elementwise>, X,
                        Weights...>{};
}

/// The population variance, a double.
template <statistic_options Options = statistic_options{}, class X, class... Weights>
constexpr auto var(X /*x*/, Weights... /*weights*/) {
  return detail::scoped<"var", detail::var_of, detail::whole_scope<Options.elementwise>, X,
                        Weights...>{};
}

/// In the type of `x`.
template <statistic_options Options = statistic_options{}, class X>
constexpr auto min(X /*x*/) {
  return detail::scoped<"min", detail::min_of, detail::whole_scope<Options.elementwise>, X>{};
}

template <statistic_options Options = statistic_options{}, class X>
constexpr auto max(X /*x*/) {
  return detail::scoped<"max", detail::max_of, detail::whole_scope<Options.elementwise>, X>{};
}

}  // namespace sinter
