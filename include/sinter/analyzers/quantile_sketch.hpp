#pragma once

#include <sinter/analyzers/ranked_values.hpp>
#include <sinter/analyzers/sorted_run.hpp>
#include <sinter/core/tile.hpp>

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
/// A value on level h stands for 2^h. Thinning a sorted run of n values to every s-th moves any
/// rank by at most s / 2n of the run. Half of the error is spent on thinning new values once, and
/// an eighth on thinning each level when it is read. The rest is spent on halving levels that reach
/// 64 / epsilon values, which is enough for 24 levels, or 2^24 times that many values.
///
/// With `Averaging`, a thinned value is the mean of those that it stands for, not one of them. That
/// doubles the rank error, and keeps sums.
template <number T, bool Averaging = false>
class quantile_sketch {
 public:
  [[nodiscard]] bool empty() const { return count_ == 0; }

  void add(std::span<T const> values, double epsilon) {
    if (fresh_.empty() && values.size() == tile_rows) fresh_.reserve(chunk_rows);
    fresh_.insert(fresh_.end(), values.begin(), values.end());
    count_ += values.size();
    sorted_ = {};
    if (fresh_.size() > exact_quantile_limit) thin_fresh(*this, epsilon);
  }

  /// Does the costly part of a later merge.
  void sort() {
    if (sorted_.size() != fresh_.size()) sorted_ = sorted_run<T>(fresh_);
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
    sorted_ = {};
  }

  [[nodiscard]] ranked_values<T> ranked(double epsilon) const {
    ranked_values<T> all;
    all.reserve(fresh_.size());
    if (levels_.empty() && sorted_.size() == fresh_.size()) {
      for (std::size_t i = 0; i < sorted_.size(); ++i) all.push_back({sorted_[i], 1});
      return all;
    }
    auto const append = [&](std::vector<T> const& values, std::size_t weight) {
      for (T const value : values) all.push_back({value, static_cast<double>(weight)});
    };
    append(fresh_, 1);
    for (std::size_t level = 0; level < levels_.size(); ++level) {
      std::vector<T> rest = levels_[level];
      std::vector<T> kept;
      std::size_t const stride = stride_for(rest.size(), epsilon / 4);
      if (stride >= 2) thin(sorted_run<T>(rest), stride, level, kept, rest);
      append(kept, stride << level);
      append(rest, std::size_t{1} << level);
    }
    sort_by_value(all);
    return all;
  }

  void write(byte_writer& out) const { out(count_, halvings_, fresh_, levels_); }
  void read(byte_reader& in) {
    in(count_, halvings_, fresh_, levels_);
    sorted_ = {};
    __uint128_t held = fresh_.size();
    for (std::size_t level = 0; level < levels_.size() && level < 64; ++level)
      held += __uint128_t{levels_[level].size()} << level;
    if (levels_.size() > 64 || held != count_) in.reject();
  }

 private:
  std::vector<T>& level_at(std::size_t level) {
    if (levels_.size() <= level) levels_.resize(level + 1);
    return levels_[level];
  }

  static std::size_t stride_for(std::size_t size, double epsilon) {
    return std::bit_floor(static_cast<std::size_t>(static_cast<double>(size) * epsilon));
  }

  /// Appends one value of every `stride` to `target`, and leaves the remainder in `rest`. Taking
  /// the two middles by `turn` makes the errors cancel rather than add up.
  static void thin(sorted_run<T> const& sorted, std::size_t stride, std::uint64_t turn,
                   std::vector<T>& target, std::vector<T>& rest) {
    std::size_t const middle = stride / 2 - turn % 2;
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
    rest.clear();
    for (std::size_t i = whole; i < sorted.size(); ++i) rest.push_back(sorted[i]);
  }

  /// Thins the fresh values of `source` into this sketch's levels.
  void thin_fresh(quantile_sketch& source, double epsilon) {
    if (std::size_t const stride = stride_for(source.fresh_.size(), epsilon); stride >= 2) {
      source.sort();
      std::vector<T>& target = level_at(static_cast<std::size_t>(std::countr_zero(stride)));
      thin(std::exchange(source.sorted_, {}), stride, halvings_++, target, source.fresh_);
    }
    for (std::size_t level = 0; level < levels_.size(); ++level) {
      if (static_cast<double>(levels_[level].size()) * epsilon < 64) continue;
      std::vector<T>& above = level_at(level + 1);
      thin(sorted_run<T>(levels_[level]), 2, halvings_++, above, levels_[level]);
    }
  }

  std::uint64_t count_ = 0;
  std::uint64_t halvings_ = 0;
  /// Values that have not been thinned yet.
  std::vector<T> fresh_;
  /// The same in order, or else empty.
  sorted_run<T> sorted_;
  std::vector<std::vector<T>> levels_;
};

}  // namespace sinter::detail
