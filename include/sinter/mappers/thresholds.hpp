#pragma once

#include <sinter/expr/row_function.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

// From the boundaries of buckets to the thresholds that rows are compared with.

namespace sinter {
namespace detail {

/// How many of several equal boundaries a value that equals them passes.
enum class ties : std::uint8_t { pass_all, pass_one };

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

/// Boundaries in the type that rows are compared in.
template <class T, class Boundaries, bool WithSlack, detail::ties Ties>
struct prepare_buckets : row_function<checked<std::vector<T>>(Boundaries)> {
  static constexpr std::string_view name = WithSlack ? "thresholds_with_slack" : "thresholds";
  static constexpr attribute options[] = {{"ties_pass", 1}};
  static constexpr auto attributes =
      std::span(options).first(Ties == detail::ties::pass_one ? 1 : 0);
  static constexpr std::string_view failure = "the boundaries must ascend and hold no NaN";
  static checked<std::vector<T>> eval(Boundaries const& boundaries) {
    if (!detail::ascends(boundaries)) return {{}, false};
    std::vector<T> exact;
    exact.reserve(boundaries.size());
    for (auto const each : boundaries) exact.push_back(static_cast<T>(each));
    std::vector<T> thresholds = exact;
    if constexpr (WithSlack) detail::allow_for_rounding(thresholds);
    if constexpr (Ties == detail::ties::pass_one) detail::raise_repeats(thresholds, exact);
    return {std::move(thresholds), true};
  }
};

}  // namespace functions
}  // namespace sinter
