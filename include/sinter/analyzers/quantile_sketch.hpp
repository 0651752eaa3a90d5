#pragma once

#include <sinter/analyzers/radix_sort.hpp>
#include <sinter/core/serialize.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

namespace sinter::detail {

/// A mergeable, deterministic summary of numbers whose rank error is at most `epsilon` times their
/// count, whatever their order. It keeps every value until there are more than `exact_limit`.
///
/// A value on level h stands for 2^h. Thinning a sorted run of level h to every s-th value moves
/// any rank by at most s * 2^h / 2. Half of the error is spent on thinning new values once, by as
/// much as the length of their run allows. The other half is spent on halving levels that reach 64
/// / epsilon values, which is enough for 32 levels, or 2^32 times that many values.
template <number T>
class quantile_sketch {
 public:
  static constexpr std::uint64_t exact_limit = 32768;

  [[nodiscard]] std::uint64_t count() const { return count_; }

  void add(std::span<T const> values, double epsilon) {
    fresh_.insert(fresh_.end(), values.begin(), values.end());
    count_ += values.size();
    sorted_ = false;
    if (fresh_.size() > exact_limit && static_cast<double>(fresh_.size()) * epsilon >= 2)
      thin_fresh(*this, epsilon);
  }

  /// Does the costly part of a later merge.
  void sort() {
    if (!std::exchange(sorted_, true)) sort_values(fresh_);
  }

  void merge(quantile_sketch&& other, double epsilon) {
    count_ += other.count_;
    for (std::size_t level = 0; level < other.levels_.size(); ++level) {
      std::vector<T>& mine = level_at(level);
      mine.insert(mine.end(), other.levels_[level].begin(), other.levels_[level].end());
    }
    if (count_ > exact_limit) {
      thin_fresh(*this, epsilon);
      thin_fresh(other, epsilon);
    }
    fresh_.insert(fresh_.end(), other.fresh_.begin(), other.fresh_.end());
    sorted_ = false;
  }

  /// For r from 1 to `buckets` - 1, the least value whose rank exceeds r / buckets of the count.
  [[nodiscard]] std::vector<T> boundaries(std::uint64_t buckets) const {
    struct weighted {
      T value;
      std::uint8_t level;
    };
    std::vector<weighted> all;
    all.reserve(fresh_.size());
    for (T const value : fresh_) all.push_back({value, 0});
    for (std::size_t level = 0; level < levels_.size(); ++level) {
      for (T const value : levels_[level]) all.push_back({value, static_cast<std::uint8_t>(level)});
    }
    if (!sorted_ || !levels_.empty())
      radix_sort(std::span(all), [](weighted const& each) { return ordered_bits(each.value); });

    std::vector<T> found;
    __uint128_t rank = 0;
    for (weighted const& each : all) {
      rank += __uint128_t{1} << each.level;
      while (found.size() + 1 < buckets &&
             rank * buckets > __uint128_t{count_} * (found.size() + 1)) {
        found.push_back(each.value);
      }
    }
    return found;
  }

  void write(byte_writer& out) const { out(count_, halvings_, fresh_, levels_); }
  void read(byte_reader& in) {
    in(count_, halvings_, fresh_, levels_);
    sorted_ = false;
    if (levels_.size() > 64) in.reject();
  }

 private:
  static void sort_values(std::vector<T>& values) {
    radix_sort(std::span(values), [](T value) { return ordered_bits(value); });
  }

  std::vector<T>& level_at(std::size_t level) {
    if (levels_.size() <= level) levels_.resize(level + 1);
    return levels_[level];
  }

  /// Appends one value of every `stride` in `sorted` to `target`, and leaves the remainder.
  void thin(std::vector<T>& sorted, std::size_t stride, std::vector<T>& target) {
    // Taking the two middles in turn makes the errors cancel rather than add up.
    std::size_t const middle = stride / 2 - halvings_++ % 2;
    std::size_t const whole = sorted.size() / stride * stride;
    for (std::size_t i = middle; i < whole; i += stride) target.push_back(sorted[i]);
    sorted.erase(sorted.begin(), sorted.begin() + static_cast<std::ptrdiff_t>(whole));
  }

  /// Thins the fresh values of `source` into this sketch's levels.
  void thin_fresh(quantile_sketch& source, double epsilon) {
    auto const stride = std::bit_floor(
        static_cast<std::size_t>(static_cast<double>(source.fresh_.size()) * epsilon));
    if (stride >= 2) {
      source.sort();
      thin(source.fresh_, stride, level_at(static_cast<std::size_t>(std::countr_zero(stride))));
    }
    for (std::size_t level = 0; level < levels_.size(); ++level) {
      if (static_cast<double>(levels_[level].size()) * epsilon < 64) continue;
      std::vector<T>& above = level_at(level + 1);
      sort_values(levels_[level]);
      thin(levels_[level], 2, above);
    }
  }

  std::uint64_t count_ = 0;
  std::uint64_t halvings_ = 0;
  /// Values that have not been thinned yet.
  std::vector<T> fresh_;
  bool sorted_ = true;
  std::vector<std::vector<T>> levels_;
};

}  // namespace sinter::detail
