#pragma once

#include <sinter/analyzers/token_index.hpp>
#include <sinter/analyzers/token_list.hpp>

#include <cmath>

namespace sinter::detail {

/// How often each token occurs, and its summed weights.
template <class T>
class token_weights {
 public:
  struct total {
    std::int64_t count = 0;
    double weight = 0;
  };

  [[nodiscard]] std::size_t size() const { return totals_.size(); }
  [[nodiscard]] T token(std::size_t number) const { return tokens_[number]; }
  [[nodiscard]] total total_of(std::size_t number) const { return totals_[number]; }
  /// The numbers, in ascending order of their tokens.
  [[nodiscard]] std::vector<std::size_t> sorted() const { return tokens_.sorted(); }

  /// Adds `total_at(i)` to `token_at(i)` for each i below `count`, and calls
  /// `numbered(i, number)` with the token's place here.
  template <class TokenAt, class TotalAt, class Numbered>
  void add(std::size_t count, TokenAt token_at, TotalAt total_at, Numbered numbered) {
    T run[token_run];
    std::size_t numbers[token_run];
    for (std::size_t first = 0; first < count; first += token_run) {
      std::size_t const length = std::min(token_run, count - first);
      stop_point(first + length - 1);
      for (std::size_t i = 0; i < length; ++i) run[i] = token_at(first + i);
      tokens_.numbers_of({run, length}, numbers);
      totals_.resize(tokens_.size());
      for (std::size_t i = 0; i < length; ++i) {
        total const added = total_at(first + i);
        totals_[numbers[i]].count += added.count;
        totals_[numbers[i]].weight += added.weight;
        numbered(first + i, numbers[i]);
      }
    }
  }

  template <class TokenAt, class TotalAt>
  void add(std::size_t count, TokenAt token_at, TotalAt total_at) {
    add(count, token_at, total_at, [](std::size_t /*given*/, std::size_t /*number*/) {});
  }

  template <class W>
  void add(std::span<T const> tokens, std::span<W const> weights) {
    add(
        tokens.size(), [=](std::size_t i) { return tokens[i]; },
        [=](std::size_t i) { return once_with(weights[i]); });
  }

  /// Returns the number here of each of the other's tokens.
  std::vector<std::size_t> merge(token_weights const& other) {
    std::vector<std::size_t> numbers(other.size());
    add(
        other.size(), [&](std::size_t i) { return other.token(i); },
        [&](std::size_t i) { return other.total_of(i); },
        [&](std::size_t i, std::size_t number) { numbers[i] = number; });
    return numbers;
  }

  /// One occurrence.
  template <class W>
  static total once_with(W weight) {
    auto const wide = static_cast<double>(weight);
    if (wide < 0 || std::isinf(wide)) [[unlikely]]
      fail<undefined_statistic>({"a weight is negative or infinite"});
    return {1, wide};
  }

  /// Scored by their weights plus `extra`, in no order.
  [[nodiscard]] std::vector<scored_token<T>> scored(double extra = 0) const {
    std::vector<scored_token<T>> all(size());
    for (std::size_t i = 0; i < size(); ++i) {
      stop_point(i);
      double const weight = totals_[i].weight + extra;
      if (!std::isfinite(weight)) fail<undefined_statistic>({"the sum of the weights overflows"});
      all[i] = {tokens_[i], totals_[i].count, weight, weight};
    }
    return all;
  }

  void write(byte_writer& out) const {
    out(tokens_);
    for (total const& each : totals_) out(each.count, each.weight);
  }
  void read(byte_reader& in) {
    in(tokens_);
    totals_.assign(tokens_.size(), {});
    for (total& each : totals_) {
      in(each.count, each.weight);
      if (each.count < 0 || each.weight < 0 || std::isnan(each.weight)) in.reject();
    }
  }

 private:
  token_index<T> tokens_;
  std::vector<total> totals_;
};

}  // namespace sinter::detail
