#pragma once

#include <sinter/core/wide_integer.hpp>
#include <sinter/expr/row_function.hpp>
#include <sinter/mappers/rounding.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

// From the boundaries of buckets to the thresholds that rows are compared with.

namespace sinter {
namespace detail {

/// How many of several equal boundaries a value that equals them passes.
enum class ties : std::uint8_t {
  pass_all,
  pass_one,
  /// One, but all in a version 1 file.
  pass_one_if_new,
};

/// What rows of type `T` are compared with. Fingerprints know it as a vector of `Saved`.
template <class T, class Saved = T>
struct thresholds {
  using value_type = T;

  std::vector<T> values;
  /// How many more there are beyond the greatest `T`.
  std::int32_t unreachable = 0;
  /// Whether the boundaries differ.
  bool has_spread = true;
};

template <class T, class Saved>
inline constexpr fingerprint portable_type<thresholds<T, Saved>> =
    portable_type<std::vector<Saved>>;

/// Edges that have been worked out. Those among large integers have more digits than a double.
struct fine_edges : std::vector<double> {
  /// What each has lost by rounding; or empty.
  std::vector<double> rests;
};

template <>
inline constexpr fingerprint portable_type<fine_edges> = portable_type<std::vector<double>>;

template <class Edges>
double rest_of_edge(Edges const& edges, std::size_t i) {
  if constexpr (std::is_same_v<Edges, fine_edges>) {
    return edges.rests.empty() ? 0 : edges.rests[i];
  } else {
    return rounding_error(edges[i]);
  }
}

/// From edge i to the next.
template <class Edges>
double width_at(Edges const& edges, std::size_t i) {
  return (static_cast<double>(edges[i + 1]) - static_cast<double>(edges[i])) +
         (rest_of_edge(edges, i + 1) - rest_of_edge(edges, i));
}

/// Appends the least integer that reaches `edge + rest`, or that exceeds it. Version 1 rounded the
/// integer to a double first.
template <wide_integer T, class Saved>
void append_edge(thresholds<T, Saved>& all, double edge, double rest, fit_settings settings,
                 bool must_exceed = false) {
  double const bounded = std::clamp(edge, -0x1p65, 0x1p65);
  double const whole = std::floor(bounded);
  double const fraction = (bounded - whole) + (settings.version == 1 ? 0 : rest);
  __int128_t least =
      static_cast<__int128_t>(whole) +
      static_cast<__int128_t>(must_exceed ? std::floor(fraction) + 1 : std::ceil(fraction));
  while (settings.version == 1 && static_cast<double>(least - 1) >= bounded) --least;
  if (least > std::numeric_limits<T>::max()) {
    ++all.unreachable;
  } else {
    all.values.push_back(
        static_cast<T>(std::max<__int128_t>(least, std::numeric_limits<T>::min())));
  }
}

template <class T>
T next_above(T value) {
  if constexpr (std::floating_point<T>) {
    return std::nextafter(value, std::numeric_limits<T>::infinity());
  } else {
    return value == std::numeric_limits<T>::max() ? value : static_cast<T>(value + 1);
  }
}

template <class Range>
constexpr bool ascends(Range const& boundaries) {
  for (std::size_t i = 0; i < boundaries.size(); ++i) {
    if (is_nan(boundaries[i]) || (i != 0 && boundaries[i] < boundaries[i - 1])) return false;
  }
  return true;
}

/// Lowers each boundary a little. A boundary is an observed value, and often a common one. If that
/// value comes from `log1p` or the like, another build may compute it a few bits lower, and it must
/// stay in its bucket. The slack follows the size of all the boundaries, since a scaled value near
/// 0 has the error of its larger inputs, but it is never more than a small part of the way down to
/// the next boundary.
template <real T>
void allow_for_rounding(std::vector<T>& boundaries) {
  constexpr T rounding = 16 * std::numeric_limits<T>::epsilon();
  T largest = 0;
  for (T const each : boundaries)
    largest = std::isfinite(each) ? std::max(largest, std::abs(each)) : largest;

  std::vector<T> const exact = boundaries;
  for (std::size_t i = 0; i < exact.size(); ++i) {
    if (!std::isfinite(exact[i])) continue;
    auto const [same, above] = std::equal_range(exact.begin(), exact.end(), exact[i]);
    T const gap = same != exact.begin()  ? exact[i] - same[-1]
                  : above != exact.end() ? *above - exact[i]
                                         : largest;
    T const own_slack = std::min(rounding * std::abs(exact[i]), gap / 2);
    boundaries[i] -= std::max(own_slack, std::min(4 * rounding * largest, gap / 1024));
  }
}

/// Moves each repeat of a boundary just above its value: by as much as it was lowered, if it was.
template <class T>
void raise_repeats(std::vector<T>& thresholds, std::vector<T> const& exact) {
  for (std::size_t i = 1; i < exact.size(); ++i) {
    if (exact[i] == exact[i - 1]) {
      T const slack = exact[i] == thresholds[i] ? T{0} : static_cast<T>(exact[i] - thresholds[i]);
      thresholds[i] = next_above(static_cast<T>(exact[i] + slack));
    }
    thresholds[i] = std::max(thresholds[i], thresholds[i - 1]);
  }
}

}  // namespace detail

namespace functions {

/// Boundaries in the type `T` that rows are compared in. `Lowest` is the list of
/// `least_of_several`.
template <class Thresholds, class Boundaries, bool WithSlack, detail::ties Ties, class... Lowest>
struct prepare_buckets;

template <class T, class Common, class Boundaries, bool WithSlack, detail::ties Ties,
          class... Lowest>
struct prepare_buckets<detail::thresholds<T, Common>, Boundaries, WithSlack, Ties, Lowest...>
    : row_function<checked<detail::thresholds<T, Common>>(Boundaries, Lowest...)> {
  using terms = detail::thresholds<T, Common>;
  static constexpr std::string_view name = WithSlack ? "thresholds_with_slack" : "thresholds";
  static constexpr attribute options[] = {{"ties_pass", 1}};
  static constexpr auto attributes =
      std::span(options).first(Ties == detail::ties::pass_one ? 1 : 0);
  static constexpr std::string_view failure = "the boundaries must ascend and hold no NaN";
  static constexpr bool uses_settings = true;
  static constexpr bool follows_version =
      Ties != detail::ties::pass_all || !std::is_same_v<T, Common>;

  static checked<terms> eval(call_site const& at, Boundaries const& boundaries,
                             Lowest const&... lowest) {
    if (!detail::ascends(boundaries)) return {{}, false};
    bool const is_new = at.settings.version != 1;
    // A boundary that is the least value is passed as if it were that value's second.
    bool const is_lowest = is_new && (... || std::ranges::equal(lowest, boundaries));
    std::vector<Common> exact;
    exact.reserve(boundaries.size() + 1);
    for (auto const each : boundaries) exact.push_back(static_cast<Common>(each));
    if (is_lowest && !exact.empty()) exact.push_back(exact.front());

    std::vector<Common> moved = exact;
    if constexpr (WithSlack) detail::allow_for_rounding(moved);
    if (Ties == detail::ties::pass_one || (Ties == detail::ties::pass_one_if_new && is_new))
      detail::raise_repeats(moved, exact);
    if (moved.size() > boundaries.size()) moved.erase(moved.begin());

    terms made;
    if constexpr (std::is_same_v<T, Common>) {
      made.values = std::move(moved);
    } else {
      for (std::size_t i = 0; i < moved.size(); ++i)
        detail::append_edge(made, moved[i], detail::rest_of_edge(boundaries, i), at.settings);
    }
    made.has_spread = !exact.empty() &&
                      detail::has_spread<Common>(detail::distance_between(exact[0], exact.back()),
                                                 static_cast<double>(exact[0]));
    return {std::move(made), true};
  }

  /// Greater values climb through the remaining buckets at the pace of all rows.
  static void borrow_spread(terms& own, terms const& of_all) {
    for (std::size_t i = 2; i < std::min(own.values.size(), of_all.values.size()); ++i) {
      T reached = std::numeric_limits<T>::max();
      if constexpr (std::integral<T>) {
        __int128_t const step = __int128_t{of_all.values[i]} - of_all.values[1];
        reached = static_cast<T>(std::min<__int128_t>(own.values[1] + step, reached));
      } else {
        reached = own.values[1] + (of_all.values[i] - of_all.values[1]);
      }
      own.values[i] = std::max({own.values[i], own.values[i - 1], reached});
    }
  }
};

}  // namespace functions
}  // namespace sinter
