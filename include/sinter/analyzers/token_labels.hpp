#pragma once

#include <sinter/analyzers/mutual_information.hpp>
#include <sinter/analyzers/token_selection.hpp>
#include <sinter/analyzers/token_weights.hpp>
#include <sinter/core/fit_settings.hpp>

namespace sinter::detail {

/// How often each token meets each label. Only the pairs that occur take memory.
template <class T, class Label, class Total>
class token_labels {
 public:
  /// `total_at(row)` is what one occurrence in that row counts.
  template <class TotalAt>
  void add(std::span<list<T> const> rows, std::span<Label const> labels, TotalAt total_at) {
    std::vector<occurrence> all;
    all.reserve(rows.size());
    labels_.add(
        rows.size(), [=](std::size_t row) { return labels[row]; }, total_at,
        [&](std::size_t row, std::size_t label) {
          for (T const token : rows[row]) all.push_back({token, row, label});
        });
    auto const total_of = [&](std::size_t i) { return total_at(all[i].row); };
    tokens_.add(
        all.size(), [&](std::size_t i) { return all[i].token; }, total_of,
        [&](std::size_t i, std::size_t token) { all[i].pair = pair_of(token, all[i].pair); });
    pairs_.add(all.size(), [&](std::size_t i) { return all[i].pair; }, total_of);
  }

  /// Of the rows that were added, this many more have a weight of 0.
  void add_weightless(std::int64_t rows) { weightless_ += rows; }

  void merge(token_labels const& other) {
    weightless_ += other.weightless_;
    other.add_pairs_to(pairs_, tokens_.merge(other.tokens_), labels_.merge(other.labels_));
  }

  /// The tokens with their mutual information, in no order.
  [[nodiscard]] std::vector<scored_token<T>> scored(token_limits const& limits,
                                                    fit_settings settings) const {
    auto const as_rows = settings.version == 1 ? weight_scale{} : scale_of_weights();
    // Labels go by value, so that the sums over them do not depend on the order of the rows.
    std::vector<std::size_t> const label_ranks = labels_.ranks();
    std::vector<double> label_weights(labels_.size());
    for (std::size_t label = 0; label < labels_.size(); ++label)
      label_weights[label_ranks[label]] = as_rows(labels_.total_of(label).weight());
    information_scorer scorer(std::move(label_weights), limits.adjusted, limits.min_diff_from_avg);

    std::vector<scored_token<T>> tokens = tokens_.scored();
    std::vector<met> pairs(pairs_.size());
    for (std::size_t i = 0; i < pairs.size(); ++i) {
      stop_point(i);
      std::uint64_t const pair = pairs_.token(i);
      pairs[i] = {pair_of(token_in(pair), label_ranks[label_in(pair)]),
                  as_rows(pairs_.total_of(i).weight()), tokens[token_in(pair)].frequency};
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
      if (scorer.outnumbers_rows(as_rows(token.frequency))) {
        fail<undefined_statistic>({"the token ", quoted_token(token.token),
                                   " occurs more often than there are rows, so it has no mutual "
                                   "information; use deduplicate_per_row first"});
      }
      token.score = scorer.score(as_rows(token.frequency), meetings);
      if (!std::isfinite(token.score)) fail<undefined_statistic>({"the weights are too large"});
      meetings.clear();
    }
    return tokens;
  }

  void write(byte_writer& out) const {
    pair_totals renumbered;
    add_pairs_to(renumbered, tokens_.ranks(), labels_.ranks());
    out(tokens_, labels_, renumbered);
    if (weightless_ != 0) out(weightless_);
  }
  void read(byte_reader& in) {
    in(tokens_, labels_, pairs_);
    weightless_ = 0;
    if (!in.at_end()) in(weightless_);
    if (weightless_ < 0 || weightless_ > std::int64_t{1} << 54U) in.reject();
    for (std::size_t i = 0; i < pairs_.size(); ++i) {
      std::uint64_t const pair = pairs_.token(i);
      if (token_in(pair) >= tokens_.size() || label_in(pair) >= labels_.size()) in.reject();
    }
  }

 private:
  using pair_totals = token_weights<std::uint64_t, Total>;

  struct occurrence {
    T token;
    std::size_t row;
    /// Only the label, until the token has its number.
    std::uint64_t pair;
  };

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

  [[nodiscard]] weight_scale scale_of_weights() const {
    weight_sum total;
    auto rows = -static_cast<double>(weightless_);
    for (std::size_t label = 0; label < labels_.size(); ++label) {
      total += weight_sum(labels_.total_of(label).weight());
      rows += static_cast<double>(labels_.total_of(label).count);
    }
    return {static_cast<double>(total), rows};
  }

  /// With these numbers for the tokens and the labels.
  void add_pairs_to(pair_totals& target, std::vector<std::size_t> const& tokens,
                    std::vector<std::size_t> const& labels) const {
    auto const pair_at = [&](std::size_t i) {
      return pair_of(tokens[token_in(pairs_.token(i))], labels[label_in(pairs_.token(i))]);
    };
    target.add(pairs_.size(), pair_at, [&](std::size_t i) { return pairs_.total_of(i); });
  }

  token_weights<T, Total> tokens_;
  /// These count rows, those without tokens too.
  token_weights<Label, Total> labels_;
  pair_totals pairs_;
  /// It is saved last and only if it is not 0, since version 1 did not have it.
  std::int64_t weightless_ = 0;
};

}  // namespace sinter::detail
