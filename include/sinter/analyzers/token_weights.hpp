#pragma once

#include <sinter/analyzers/token_index.hpp>
#include <sinter/analyzers/token_list.hpp>
#include <sinter/analyzers/weight_sum.hpp>

#include <cmath>

namespace sinter::detail {

/// How often a token occurs, where rows have no weights.
struct plain_total {
  std::int64_t count = 0;

  static plain_total once() { return {1}; }
  [[nodiscard]] double weight() const { return static_cast<double>(count); }
  void operator+=(plain_total const& other) { count += other.count; }

  void write(byte_writer& out) const { out(count); }
  void read(byte_reader& in) { in(count); }
};

/// How often it occurs, and its summed weights. `Sum` is `weight_sum` or `double`.
template <class Sum>
struct weighted_total {
  std::int64_t count = 0;
  Sum sum{};

  template <class W>
  static weighted_total once(W weight) {
    auto const wide = static_cast<double>(weight);
    if (wide < 0 || std::isinf(wide)) [[unlikely]]
      fail<undefined_statistic>({"a weight is negative or infinite"});
    return {1, Sum(wide)};
  }
  [[nodiscard]] double weight() const { return static_cast<double>(sum); }
  void operator+=(weighted_total const& other) {
    count += other.count;
    sum += other.sum;
  }

  void write(byte_writer& out) const { out(count, sum); }
  void read(byte_reader& in) { in(count, sum); }
};

/// A total for each token. Tokens are numbered as they come.
template <class T, class Total>
class token_weights {
 public:
  [[nodiscard]] std::size_t size() const { return totals_.size(); }
  [[nodiscard]] T token(std::size_t number) const { return tokens_[number]; }
  [[nodiscard]] Total const& total_of(std::size_t number) const { return totals_[number]; }

  /// Each token's place in ascending order, which is its number once it is saved and read back.
  [[nodiscard]] std::vector<std::size_t> ranks() const {
    std::vector<std::size_t> places(size());
    std::size_t next = 0;
    for (std::size_t const number : tokens_.sorted()) places[number] = next++;
    return places;
  }

  /// Adds `total_at(i)` to `token_at(i)` for each i below `count`, and calls `numbered(i, number)`.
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
        if (i + 16 < length) __builtin_prefetch(&totals_[numbers[i + 16]]);
        totals_[numbers[i]] += total_at(first + i);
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
        [=](std::size_t i) { return Total::once(weights[i]); });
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

  /// By number, scored by their weights plus `extra`.
  [[nodiscard]] std::vector<scored_token<T>> scored(double extra = 0) const {
    std::vector<scored_token<T>> all(size());
    for (std::size_t i = 0; i < size(); ++i) {
      stop_point(i);
      double const weight = totals_[i].weight() + extra;
      if (!std::isfinite(weight)) fail<undefined_statistic>({"the sum of the weights overflows"});
      all[i] = {tokens_[i], totals_[i].count, weight, weight};
    }
    return all;
  }

  /// In order of the tokens, so that the bytes do not depend on the threads.
  void write(byte_writer& out) const {
    out(std::uint64_t{size()});
    for (std::size_t const number : tokens_.sorted()) out(tokens_[number], totals_[number]);
  }
  void read(byte_reader& in) {
    *this = {};
    for (std::size_t left = in.count(sizeof(std::int64_t)); left != 0; --left) {
      T token{};
      Total total;
      in(token, total);
      bool const is_sound = total.count > 0 && total.count < most_count && total.weight() >= 0;
      if (!in.ok() || !is_sound || tokens_.number_of(token) != size()) return in.reject();
      totals_.push_back(total);
    }
  }

 private:
  static constexpr std::int64_t most_count = std::int64_t{1} << 54U;

  token_index<T> tokens_;
  std::vector<Total> totals_;
};

}  // namespace sinter::detail
