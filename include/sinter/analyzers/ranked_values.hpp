#pragma once

#include <sinter/analyzers/radix_sort.hpp>
#include <sinter/core/serialize.hpp>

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
      while (taken < values.size() && rank <= passed) rank += values[taken++].weight;
    }
    found[bucket - 1] = values[taken - 1].value;
  }
  return found;
}

/// The least value whose rank exceeds `passed`, or reaches it if `or_equal`.
template <class T, class Rank>
double value_beyond(ranked_values<T> const& values, Rank passed, bool or_equal = false) {
  Rank rank = 0;
  for (weighted<T> const& each : values) {
    rank += each.weight;
    if (rank > passed || (or_equal && rank == passed)) return static_cast<double>(each.value);
  }
  return static_cast<double>(values.back().value);
}

inline double between(double low, double high, double share) {
  if (share == 0 || low == high) return low;
  return std::isfinite(low) && std::isfinite(high) ? std::lerp(low, high, share) : low + high;
}

/// For weights that are counts: linear between the two nearest values, as in NumPy.
template <class T>
double interpolated_quantile(ranked_values<T> const& values, double share) {
  double const position = share * (total_weight<double>(values) - 1);
  double const below = std::floor(position);
  return between(value_beyond(values, below), value_beyond(values, below + 1), position - below);
}

/// For any weights: the value at that share of them, or the middle if it falls between two.
template <class T>
double weighted_quantile(ranked_values<T> const& values, double share) {
  fine_rank const wanted = share * total_weight(values);
  return between(value_beyond(values, wanted, true), value_beyond(values, wanted), 0.5);
}

}  // namespace sinter::detail
