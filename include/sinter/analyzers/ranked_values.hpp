#pragma once

#include <sinter/analyzers/radix_sort.hpp>
#include <sinter/core/serialize.hpp>
#include <sinter/core/wide_integer.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

// What a quantile sketch knows: ascending values, each of which stands for some weight.

namespace sinter::detail {

template <class T>
struct weighted {
  T value;
  double weight;

  void write(byte_writer& out) const { out(value, weight); }
  void read(byte_reader& in) {
    in(value, weight);
    if (is_nan(value) || !(weight > 0)) in.reject();
  }
};

template <class T>
using ranked_values = std::vector<weighted<T>>;

template <class T>
void sort_by_value(ranked_values<T>& values) {
  radix_sort(std::span(values), [](weighted<T> const& each) { return ordered_bits(each.value); });
}

/// For sums of weights that need not be whole, so that equal weights give what counts do. Sums of
/// counts are exact in a double, which is several times faster.
using fine_rank = long double;

/// Ranks this near, as a share of the total, are equal. So weights of 0.1 give what weights of 1
/// do.
template <class Rank>
inline constexpr Rank rank_tolerance = std::is_same_v<Rank, double> ? 0 : 1e-14;

template <class Rank = fine_rank, class T>
Rank total_weight(ranked_values<T> const& values) {
  // Counts add up exactly in any order, and this way need not wait for each other.
  if constexpr (std::is_same_v<Rank, double>) {
    return std::transform_reduce(values.begin(), values.end(), 0.0, std::plus{},
                                 [](weighted<T> const& each) { return each.weight; });
  }
  Rank total = 0;
  for (weighted<T> const& each : values) total += each.weight;
  return total;
}

/// For r from 1 to `buckets` - 1, the least value whose rank exceeds r / buckets of the total.
template <class Rank = double, class T>
std::vector<T> boundaries_of(ranked_values<T> const& values, std::size_t buckets) {
  Rank const total = total_weight<Rank>(values);
  // Counts that add up to their number are all 1.
  bool const are_single = std::is_same_v<Rank, double> && total == static_cast<Rank>(values.size());
  std::vector<T> found(buckets - 1);
  Rank rank = 0;
  std::size_t taken = 0;
  for (std::size_t bucket = 1; bucket < buckets; ++bucket) {
    Rank const passed = total * static_cast<Rank>(bucket) / static_cast<Rank>(buckets);
    if (are_single) {
      taken = std::min(static_cast<std::size_t>(passed) + 1, values.size());
    } else {
      while (taken < values.size() && rank <= passed + total * rank_tolerance<Rank>)
        rank += values[taken++].weight;
    }
    found[bucket - 1] = values[taken - 1].value;
  }
  return found;
}

/// The least value whose rank exceeds `passed`.
template <class T, class Rank>
T value_beyond(ranked_values<T> const& values, Rank passed) {
  Rank rank = 0;
  for (weighted<T> const& each : values) {
    rank += each.weight;
    if (rank > passed) return each.value;
  }
  return values.back().value;
}

inline double between(double low, double high, double share) {
  if (share == 0 || low == high) return low;
  return std::isfinite(low) && std::isfinite(high) ? std::lerp(low, high, share) : low + high;
}

/// A quantile, which lies a share of the way from one observed value to the next.
template <class T>
struct interpolated {
  T low;
  T high;
  double share;

  /// Measured from `origin`.
  [[nodiscard]] double value(double origin = 0) const {
    return between(distance_from(low, origin), distance_from(high, origin), share);
  }
};

/// For weights that are counts: linear between the two nearest values, as in NumPy.
template <class T>
interpolated<T> interpolated_quantile(ranked_values<T> const& values, double share) {
  double const position = share * (total_weight<double>(values) - 1);
  double const below = std::floor(position);
  return {value_beyond(values, below), value_beyond(values, below + 1), position - below};
}

/// For any weights: the value at that share of them, or the middle if it falls between two.
template <class T>
interpolated<T> weighted_quantile(ranked_values<T> const& values, double share) {
  fine_rank const total = total_weight(values);
  fine_rank const slack = share > 0 && share < 1 ? total * rank_tolerance<fine_rank> : 0;
  return {value_beyond(values, share * total - slack), value_beyond(values, share * total + slack),
          0.5};
}

/// The root of the mean squared distance of the finite values from `origin + centre`.
template <class T>
double deviation_from(ranked_values<T> const& values, double origin, double centre) {
  // Distances are halved and then taken as shares of the longest, so that nothing overflows.
  auto const half_distance = [&](T value) {
    double const from_origin = distance_from(value, origin);
    return std::isfinite(from_origin) ? std::abs(from_origin / 2 - centre / 2) : 0;
  };
  double longest = 0;
  for (weighted<T> const& each : values) longest = std::max(longest, half_distance(each.value));
  if (longest == 0) return 0;
  double squares = 0;
  for (weighted<T> const& each : values) {
    double const share = half_distance(each.value) / longest;
    squares += rounded(each.weight * share * share);
  }
  return 2 * std::sqrt(squares / static_cast<double>(total_weight(values))) * longest;
}

}  // namespace sinter::detail
