#pragma once

#include <sinter/analyzers/ranked_values.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

namespace sinter::detail {

/// A sketch keeps every value until there are more than this.
inline constexpr std::uint64_t exact_quantile_limit = 32768;

/// A mergeable, deterministic summary of numbers whose rank error is at most `epsilon` times their
/// count, whatever their order.
///
/// A value on level h stands for 2^h. Thinning a sorted run of level h to every s-th value moves
/// any rank by at most s * 2^h / 2. Half of the error is spent on thinning new values once, by as
/// much as the length of their run allows. The other half is spent on halving levels that reach 64
/// / epsilon values, which is enough for 32 levels, or 2^32 times that many values.
///
/// With `Averaging`, a thinned value is the mean of those that it stands for, not one of them. That
/// doubles the rank error, and keeps sums.
template <number T, bool Averaging = false>
class quantile_sketch {
 public:
  [[nodiscard]] bool empty() const { return count_ == 0; }

  void add(std::span<T const> values, double epsilon) {
    fresh_.insert(fresh_.end(), values.begin(), values.end());
    count_ += values.size();
    sorted_ = false;
    if (fresh_.size() > exact_quantile_limit && static_cast<double>(fresh_.size()) * epsilon >= 2)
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
    if (count_ > exact_quantile_limit) {
      thin_fresh(*this, epsilon);
      thin_fresh(other, epsilon);
    }
    fresh_.insert(fresh_.end(), other.fresh_.begin(), other.fresh_.end());
    sorted_ = false;
  }

  [[nodiscard]] ranked_values<T> ranked() const {
    ranked_values<T> all;
    all.reserve(fresh_.size());
    for (T const value : fresh_) all.push_back({value, 1});
    for (std::size_t level = 0; level < levels_.size(); ++level) {
      auto const weight = static_cast<double>(std::uint64_t{1} << level);
      for (T const value : levels_[level]) all.push_back({value, weight});
    }
    if (!sorted_ || !levels_.empty()) sort_by_value(all);
    return all;
  }

  void write(byte_writer& out) const { out(count_, halvings_, fresh_, levels_); }
  void read(byte_reader& in) {
    in(count_, halvings_, fresh_, levels_);
    sorted_ = false;
    __uint128_t held = fresh_.size();
    for (std::size_t level = 0; level < levels_.size() && level < 64; ++level)
      held += __uint128_t{levels_[level].size()} << level;
    if (levels_.size() > 64 || held != count_) in.reject();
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
    for (std::size_t first = 0; first < whole; first += stride) {
      T kept = sorted[first + middle];
      if constexpr (Averaging) {
        T offset = 0;
        for (std::size_t i = first; i < first + stride; ++i) offset += sorted[i] - kept;
        if (std::isfinite(kept)) kept += offset / static_cast<T>(stride);
      }
      target.push_back(kept);
    }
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
