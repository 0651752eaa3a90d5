#pragma once

#include <sinter/core/stop_point.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <span>
#include <vector>

// How much a token says about a label, in bits times rows, as tf.Transform scores it. Every
// "count" here is a sum of weights if the rows have them.

namespace sinter::detail {

/// The scores take a weight for a number of rows. So weights that average less than 1, such as
/// shares of a total, are scaled up until they average 1.
struct weight_scale {
  double total = 0;
  /// Those that have any weight.
  double rows = 0;

  double operator()(double weight) const {
    if (total >= rows || total == 0) return weight;
    // Equal weights must give whole numbers, or a score on a threshold would fall either way.
    double const scaled = weight / total * rows;
    double const whole = std::nearbyint(scaled);
    return std::abs(scaled - whole) < 1e-13 * whole ? whole : scaled;
  }
};

/// A label's share of a token's information: they meet `joint` times, and would by chance meet
/// `expected` times.
inline double label_information(double joint, double expected) {
  return joint > 0 ? joint * std::log2(joint / expected) : 0;
}

/// The mean of `label_information` if labels were dealt to the rows at random, which makes the
/// joint count hypergeometric.
inline double information_by_chance(double rows, double token, double label) {
  double const mean = token * label / rows;
  double const variance = mean * (1 - token / rows) * (1 - label / rows) * rows / (rows - 1);
  if (rows > 1e4 && variance > 1e4) {
    // Taylor's series about the mean. What it leaves out is of the order of 1 / mean^2.
    double const skew = (1 - 2 * token / rows) * (1 - 2 * label / rows) * rows / (rows - 2);
    double const spread = variance / mean;
    return (spread / 2 - spread * skew / (6 * mean) + spread * spread / (4 * mean)) /
           std::numbers::ln2;
  }

  // Each probability follows from its neighbour's. Going out from the likeliest count, they are
  // negligible within ten standard deviations or so.
  constexpr int most_steps = 2000;
  constexpr double negligible = 1e-18;
  double const least = std::nearbyint(std::max(0.0, token + label - rows));
  double const most = std::max(least, std::nearbyint(std::min(token, label)));
  double const likeliest = std::clamp(std::floor(mean), least, most);
  auto const next_over_this = [=](double joint) {
    return (token - joint) * (label - joint) / ((joint + 1) * (rows - token - label + joint + 1));
  };

  double mass = 1;
  double total = label_information(likeliest, mean);
  for (int const direction : {1, -1}) {
    double probability = 1;
    for (int step = 1; step <= most_steps && probability > negligible; ++step) {
      double const joint = likeliest + direction * step;
      if (joint < least || joint > most) break;
      probability *= direction > 0 ? next_over_this(joint - 1) : 1 / next_over_this(joint);
      mass += probability;
      total += probability * label_information(joint, mean);
    }
  }
  return total / mass;
}

/// Scores tokens against one set of labels. The labels that a token never meets count too, but only
/// through the token's own count. So tokens should come in order of their counts, and then each
/// costs only the labels that it meets.
class information_scorer {
 public:
  struct meeting {
    std::uint32_t label;
    double count;
  };

  /// A negative `min_diff_from_avg` is chosen from the number of rows.
  information_scorer(std::vector<double> label_counts, bool adjusted, double min_diff_from_avg)
      : labels_(std::move(label_counts)),
        by_chance_(labels_.size()),
        unmet_(labels_.size()),
        adjusted_(adjusted),
        min_diff_(min_diff_from_avg) {
    for (double const each : labels_) rows_ += each;
    if (min_diff_ < 0) min_diff_ = std::floor(std::clamp((rows_ - 1e4) / 99e4 * 23 + 2, 2.0, 25.0));
  }

  /// Only a token that repeats within rows can do that.
  [[nodiscard]] bool outnumbers_rows(double token) const { return token > rows_ * (1 + slack); }

  double score(double token, std::span<meeting const> meetings) {
    if (token <= 0 || token >= rows_ * (1 - slack)) return 0;
    if (token != token_) prepare(token);
    term total = all_unmet_;
    for (meeting const& each : meetings) {
      total.information -= unmet_[each.label].information;
      total.labels -= unmet_[each.label].labels;
    }
    if (total.labels == 0) total.information = 0;  // exactly, so that tokens tie where they should
    for (meeting const& each : meetings)
      total.information += term_of(each.label, each.count).information;
    return total.information;
  }

 private:
  /// Sums of weights in different orders differ by less than this share.
  static constexpr double slack = 1e-9;

  struct term {
    double information = 0;
    /// How many labels were far enough from their expected count to be in it.
    int labels = 0;
  };

  term term_of(std::size_t label, double joint) {
    constexpr double least_share = 1e-6;
    joint = std::clamp(joint / token_, least_share, 1 - least_share) * token_;
    double const expected = token_ * labels_[label] / rows_;
    if (expected <= 0 || std::abs(expected - joint) < min_diff_) return {};
    double& by_chance = by_chance_[label];
    if (std::isnan(by_chance)) by_chance = information_by_chance(rows_, token_, labels_[label]);
    return {label_information(joint, expected) - by_chance, 1};
  }

  void prepare(double token) {
    stop_point();
    token_ = token;
    all_unmet_ = {};
    for (std::size_t label = 0; label < labels_.size(); ++label) {
      by_chance_[label] = adjusted_ ? std::nan("") : 0;
      unmet_[label] = term_of(label, 0);
      all_unmet_.information += unmet_[label].information;
      all_unmet_.labels += unmet_[label].labels;
    }
  }

  std::vector<double> labels_;
  double rows_ = 0;
  /// The count that the next three are for. A NaN in `by_chance_` has not been needed yet.
  double token_ = 0;
  std::vector<double> by_chance_;
  std::vector<term> unmet_;
  term all_unmet_;
  bool adjusted_;
  double min_diff_;
};

}  // namespace sinter::detail
