#pragma once

#include <sinter/analyzers/ranked_values.hpp>
#include <sinter/analyzers/sortable_run.hpp>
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
/// an eighth on thinning each level when it is read. The rest is spent on quartering full
/// levels: an eighth on the one that whole chunks reach, whose runs are short so as to sort fast,
/// and a 64th on each of the others, which is enough for 32 levels.
///
/// With `Averaging`, a thinned value is the mean of those that it stands for, not one of them. That
/// doubles the rank error, and keeps sums.
template <number T, bool Averaging = false>
class quantile_sketch {
 public:
  [[nodiscard]] bool empty() const { return count_ == 0; }
  [[nodiscard]] bool has_every_value() const { return levels_.empty(); }

  /// Returns how many values were not NaN.
  std::size_t add(std::span<T const> values, double epsilon) {
    std::size_t const before = fresh_.size();
    if (before == 0 && values.size() == tile_rows) fresh_.reserve(chunk_rows);
    fresh_.append(values);
    std::size_t const taken = fresh_.size() - before;
    count_ += taken;
    if (fresh_.size() > exact_quantile_limit) thin_fresh(*this, epsilon);
    return taken;
  }

  /// Does the costly part of a later merge.
  void sort() { fresh_.sort(); }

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
    fresh_.append(other.fresh_.values_from(0));
  }

  [[nodiscard]] ranked_values<T> ranked(double epsilon) const {
    ranked_values<T> all;
    auto const append = [&](std::vector<T> const& values, std::size_t weight) {
      all.resize(all.size() + values.size());
      weighted<T>* next = all.data() + all.size() - values.size();
      for (T const value : values) *next++ = {value, static_cast<double>(weight)};
    };
    std::vector<T> fresh = fresh_.values_from(0);
    if (levels_.empty() && !fresh_.is_sorted()) {
      sortable_run<T> copy(fresh);
      copy.sort();
      fresh = copy.values_from(0);
    }
    append(fresh, 1);
    if (levels_.empty()) return all;

    for (std::size_t level = 0; level < levels_.size(); ++level) {
      std::vector<T> kept;
      std::size_t const stride = stride_for(levels_[level].size(), epsilon / 4);
      sortable_run<T> run(levels_[level]);
      append(stride >= 2 ? thin(run, stride, level, kept) : levels_[level],
             std::size_t{1} << level);
      append(kept, stride << level);
    }
    sort_by_value(all);
    return all;
  }

  void write(byte_writer& out) const { out(count_, thinnings_, fresh_.values_from(0), levels_); }
  void read(byte_reader& in) {
    std::vector<T> fresh;
    in(count_, thinnings_, fresh, levels_);
    fresh_ = sortable_run<T>(fresh);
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

  /// Appends one value of every `stride` to `target`, and returns the remainder. Taking the two
  /// middles by `turn` makes the errors cancel rather than add up.
  static std::vector<T> thin(sortable_run<T>& run, std::size_t stride, std::uint64_t turn,
                             std::vector<T>& target) {
    run.sort();
    std::size_t const middle = stride / 2 - turn % 2;
    std::size_t const count = run.size() / stride;
    target.resize(target.size() + count);
    T* const out = target.data() + target.size() - count;
    if constexpr (Averaging) {
      for (std::size_t step = 0; step < count; ++step) {
        T const kept = run[step * stride + middle];
        T offset = 0;
        for (std::size_t i = 0; i < stride; ++i) offset += run[step * stride + i] - kept;
        out[step] = std::isfinite(kept) ? kept + offset / static_cast<T>(stride) : kept;
      }
    } else {
      run.copy_every(stride, middle, out);
    }
    return run.values_from(count * stride);
  }

  /// Thins the fresh values of `source` into this sketch's levels.
  void thin_fresh(quantile_sketch& source, double epsilon) {
    if (std::size_t const stride = stride_for(source.fresh_.size(), epsilon); stride >= 2) {
      std::vector<T>& target = level_at(static_cast<std::size_t>(std::countr_zero(stride)));
      source.fresh_ = sortable_run<T>(thin(source.fresh_, stride, thinnings_++, target));
    }
    std::size_t const chunk_stride = stride_for(chunk_rows, epsilon);
    for (std::size_t level = 0; level < levels_.size(); ++level) {
      double const full = std::size_t{1} << level == chunk_stride ? 16 : 128;
      if (static_cast<double>(levels_[level].size()) * epsilon < full) continue;
      std::vector<T>& above = level_at(level + 2);
      sortable_run<T> run(levels_[level]);
      std::vector<T> const rest = thin(run, 4, thinnings_++, above);
      levels_[level].assign(rest.begin(), rest.end());
    }
  }

  std::uint64_t count_ = 0;
  std::uint64_t thinnings_ = 0;
  /// Values that have not been thinned yet.
  sortable_run<T> fresh_;
  std::vector<std::vector<T>> levels_;
};

}  // namespace sinter::detail
