#pragma once

#include <sinter/analyzers/mutual_information.hpp>
#include <sinter/analyzers/token_selection.hpp>
#include <sinter/analyzers/token_weights.hpp>

namespace sinter::detail {

/// How often each token meets each label. Only the pairs that occur take memory.
template <class T, class Label>
class token_labels {
 public:
  /// `weight_at(row)` is a number.
  template <class WeightAt>
  void add(std::span<list<T> const> rows, std::span<Label const> labels, WeightAt weight_at) {
    std::vector<T> tokens;
    std::vector<std::uint64_t> pairs;
    std::vector<double> weights;
    labels_.add(
        rows.size(), [=](std::size_t row) { return labels[row]; },
        [=](std::size_t row) { return token_weights<Label>::once_with(weight_at(row)); },
        [&](std::size_t row, std::size_t label) {
          for (T const token : rows[row]) {
            tokens.push_back(token);
            pairs.push_back(label);
            weights.push_back(static_cast<double>(weight_at(row)));
          }
        });
    tokens_.add(
        tokens.size(), [&](std::size_t i) { return tokens[i]; },
        [&](std::size_t i) { return token_weights<T>::once_with(weights[i]); },
        [&](std::size_t i, std::size_t token) { pairs[i] = pair_of(token, pairs[i]); });
    pairs_.add<double>(pairs, weights);
  }

  void merge(token_labels const& other) {
    std::vector<std::size_t> const tokens = tokens_.merge(other.tokens_);
    std::vector<std::size_t> const labels = labels_.merge(other.labels_);
    pairs_.add(
        other.pairs_.size(),
        [&](std::size_t i) {
          std::uint64_t const pair = other.pairs_.token(i);
          return pair_of(tokens[token_in(pair)], labels[label_in(pair)]);
        },
        [&](std::size_t i) { return other.pairs_.total_of(i); });
  }

  /// The tokens with their mutual information, in no order.
  [[nodiscard]] std::vector<scored_token<T>> scored(token_limits const& limits) const {
    // Labels go by value, so that the sums over them do not depend on the order of the rows.
    std::vector<double> label_weights;
    std::vector<std::uint32_t> label_ranks(labels_.size());
    for (std::size_t const label : labels_.sorted()) {
      label_ranks[label] = static_cast<std::uint32_t>(label_weights.size());
      label_weights.push_back(labels_.total_of(label).weight);
    }
    information_scorer scorer(std::move(label_weights), limits.adjusted, limits.min_diff_from_avg);

    std::vector<scored_token<T>> tokens = tokens_.scored();
    std::vector<met> pairs(pairs_.size());
    for (std::size_t i = 0; i < pairs.size(); ++i) {
      stop_point(i);
      std::uint64_t const pair = pairs_.token(i);
      pairs[i] = {pair_of(token_in(pair), label_ranks[label_in(pair)]), pairs_.total_of(i).weight,
                  tokens[token_in(pair)].frequency};
    }
    radix_sort(std::span(pairs), [](met const& each) { return each.pair; });
    radix_sort(std::span(pairs), [](met const& each) { return ordered_bits(each.frequency); });

    std::vector<information_scorer::meeting> meetings;
    for (std::size_t i = 0; i < pairs.size(); ++i) {
      stop_point(i);
      std::size_t const number = token_in(pairs[i].pair);
      meetings.push_back({label_in(pairs[i].pair), pairs[i].weight});
      if (i + 1 < pairs.size() && token_in(pairs[i + 1].pair) == number) continue;
      scored_token<T>& token = tokens[number];
      if (scorer.outnumbers_rows(token.frequency)) {
        fail<undefined_statistic>({"the token ", quoted_token(token.token),
                                   " occurs more often than there are rows, so it has no mutual "
                                   "information; use deduplicate_per_row first"});
      }
      token.score = scorer.score(token.frequency, meetings);
      if (!std::isfinite(token.score)) fail<undefined_statistic>({"the weights are too large"});
      meetings.clear();
    }
    return tokens;
  }

  void write(byte_writer& out) const { out(tokens_, labels_, pairs_); }
  void read(byte_reader& in) {
    in(tokens_, labels_, pairs_);
    for (std::size_t i = 0; i < pairs_.size(); ++i) {
      std::uint64_t const pair = pairs_.token(i);
      if (token_in(pair) >= tokens_.size() || label_in(pair) >= labels_.size()) in.reject();
    }
  }

 private:
  struct met {
    std::uint64_t pair;
    double weight;
    /// The token's.
    double frequency;
  };

  static std::uint64_t pair_of(std::uint64_t token, std::uint64_t label) {
    return token << 32U | label;
  }
  static std::size_t token_in(std::uint64_t pair) { return pair >> 32U; }
  static std::uint32_t label_in(std::uint64_t pair) { return static_cast<std::uint32_t>(pair); }

  token_weights<T> tokens_;
  /// These count rows, those without tokens too.
  token_weights<Label> labels_;
  token_weights<std::uint64_t> pairs_;
};

}  // namespace sinter::detail
