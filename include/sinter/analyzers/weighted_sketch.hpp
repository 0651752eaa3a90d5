#pragma once

#include <sinter/analyzers/quantile_sketch.hpp>

#include <algorithm>
#include <span>
#include <vector>

namespace sinter::detail {

/// `quantile_sketch` for values with weights: its rank error is at most `epsilon` times their
/// total.
///
/// Thinning a sorted run to k values moves any rank by at most 1 / 2k of the run's weight. Half of
/// the error is spent on thinning new values once. The other half is spent on merging two runs of a
/// level into one of the next, which is enough for 32 levels.
template <number T>
class weighted_sketch {
 public:
  [[nodiscard]] bool empty() const { return fresh_.empty() && levels_.empty(); }
  [[nodiscard]] bool has_every_value() const { return levels_.empty(); }

  void add(std::span<T const> values, std::span<double const> weights, double epsilon) {
    for (std::size_t i = 0; i < values.size(); ++i) fresh_.push_back({values[i], weights[i]});
    thin_fresh_if_full(epsilon);
  }

  void merge(weighted_sketch&& other, double epsilon) {
    for (std::size_t level = 0; level < other.levels_.size(); ++level)
      carry(std::move(other.levels_[level]), level, epsilon);
    fresh_.insert(fresh_.end(), other.fresh_.begin(), other.fresh_.end());
    thin_fresh_if_full(epsilon);
  }

  [[nodiscard]] ranked_values<T> ranked(double /*epsilon*/) const {
    ranked_values<T> all = fresh_;
    for (auto const& run : levels_) all.insert(all.end(), run.begin(), run.end());
    sort_by_value(all);
    return all;
  }

  void write(byte_writer& out) const { out(fresh_, levels_); }
  void read(byte_reader& in) {
    in(fresh_, levels_);
    if (!levels_.empty() && (levels_.size() > 64 || levels_.back().empty())) in.reject();
  }

 private:
  void thin_fresh_if_full(double epsilon) {
    if (fresh_.size() <= exact_quantile_limit) return;
    sort_by_value(fresh_);
    carry(thinned(std::exchange(fresh_, {}), std::ceil(1 / epsilon)), 0, epsilon);
  }

  /// As in adding binary numbers: a level holds one run or none.
  void carry(ranked_values<T> run, std::size_t level, double epsilon) {
    if (run.empty()) return;
    for (; level < levels_.size() && !levels_[level].empty(); ++level) {
      ranked_values<T> const held = std::exchange(levels_[level], {});
      ranked_values<T> both(held.size() + run.size());
      std::merge(held.begin(), held.end(), run.begin(), run.end(), both.begin(),
                 [](auto const& a, auto const& b) { return a.value < b.value; });
      run = thinned(std::move(both), std::ceil(32 / epsilon));
    }
    levels_.resize(std::max(levels_.size(), level + 1));
    levels_[level] = std::move(run);
  }

  /// Cuts the run's weight into equal steps, and keeps the value at the middle of each.
  static ranked_values<T> thinned(ranked_values<T> run, double steps) {
    if (static_cast<double>(run.size()) <= steps) return run;
    double const step = static_cast<double>(total_weight(run)) / steps;
    ranked_values<T> kept;
    double rank = 0;
    double taken = 0;
    for (weighted<T> const& each : run) {
      rank += each.weight;
      if (rank < (taken + 0.5) * step) continue;
      double const reached = std::max(taken + 1, std::floor(rank / step + 0.5));
      kept.push_back({each.value, (reached - taken) * step});
      taken = reached;
    }
    return kept;
  }

  ranked_values<T> fresh_;
  std::vector<ranked_values<T>> levels_;
};

}  // namespace sinter::detail
