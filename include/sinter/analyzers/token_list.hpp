#pragma once

#include <sinter/analyzers/token_counts.hpp>
#include <sinter/core/error.hpp>

#include <limits>
#include <numeric>
#include <span>
#include <vector>

namespace sinter {

/// A fitted vocabulary: a range of tokens, each at its id. `T` is `std::string_view` or an integer.
template <class T>
class token_list {
 public:
  /// Ids are `int32_t`, and out-of-vocabulary buckets come after them.
  static constexpr std::size_t most_tokens = std::size_t{1} << 30U;

  token_list() = default;
  token_list(token_list const& other) : counts_(other.counts_) { keep(other.tokens_); }
  token_list(token_list&&) noexcept = default;
  token_list& operator=(token_list other) noexcept {
    tokens_.swap(other.tokens_);
    counts_.swap(other.counts_);
    std::swap(text_, other.text_);
    std::swap(ids_, other.ids_);
    return *this;
  }
  ~token_list() = default;

  /// The `most` commonest tokens that occur at least `least` times. `extra` is added to each count.
  token_list(detail::token_counts<T> const& counted, std::size_t most, std::int64_t least,
             std::int64_t extra = 0) {
    auto const ranked = counted.ranked(most, least);
    if (ranked.size() > most_tokens)
      fail<undefined_statistic>({"there are more than 2^30 tokens; set .top_k"});
    detail::buffer const space(integer<T> ? 0 : ranked.size() * sizeof(detail::token_bytes));
    std::vector<T> tokens(ranked.size());
    counts_.resize(ranked.size());
    for (std::size_t id = 0; id < ranked.size(); ++id) {
      if (id + 16 < ranked.size()) __builtin_prefetch(ranked[id + 16].slot);
      detail::token_bytes unused;
      tokens[id] =
          counted.token_of(ranked[id], integer<T> ? unused : space.data<detail::token_bytes>()[id]);
      counts_[id] = ranked[id].count + extra;
    }
    keep(std::move(tokens));
  }

  [[nodiscard]] std::size_t size() const { return tokens_.size(); }
  [[nodiscard]] bool empty() const { return tokens_.empty(); }
  [[nodiscard]] T const* begin() const { return tokens_.data(); }
  [[nodiscard]] T const* end() const { return tokens_.data() + tokens_.size(); }
  [[nodiscard]] T const& operator[](std::size_t id) const { return tokens_[id]; }

  /// How often each token occurred, by id.
  [[nodiscard]] std::span<std::int64_t const> counts() const { return counts_; }

  /// The token's id, or -1.
  [[nodiscard, gnu::always_inline]] std::int32_t id_of(T token) const {
    return static_cast<std::int32_t>(ids_.find(static_cast<detail::map_token<T>>(token)) - 1);
  }

  /// The same for many tokens, faster.
  [[gnu::noinline, gnu::flatten]] void ids_of(std::span<T const> tokens, std::int32_t* ids) const {
    detail::as_map_tokens(tokens, [&](std::size_t first, auto const* run, std::size_t count) {
      ids_.find_each(run, count, [out = ids + first](std::size_t i, std::int64_t value) {
        out[i] = static_cast<std::int32_t>(value - 1);
      });
    });
  }

  void write(byte_writer& out) const {
    out(counts_);
    for (T const& token : tokens_) out(token);
  }
  void read(byte_reader& in) {
    *this = {};
    in(counts_);
    std::vector<T> tokens(counts_.size());
    for (T& token : tokens) in(token);
    if (tokens.size() > most_tokens) in.reject();
    if (in.ok()) keep(std::move(tokens));
    if (ids_.size() != counts_.size()) in.reject();
  }

 private:
  /// Takes the tokens, copies their text, and indexes them.
  void keep(std::vector<T> tokens) {
    tokens_ = std::move(tokens);
    if constexpr (!integer<T>) {
      std::size_t bytes = 0;
      for (T const token : tokens_) bytes += token.size();
      text_ = detail::buffer(bytes);
      char* next = text_.data<char>();
      for (T& token : tokens_) {
        token = {next, token.copy(next, token.size())};
        next += token.size();
      }
    }
    ids_.reserve(tokens_.size());
    detail::as_map_tokens<T>(tokens_, [&](std::size_t first, auto const* run, std::size_t count) {
      std::int64_t values[detail::token_run];
      std::iota(values, values + count, static_cast<std::int64_t>(first) + 1);
      ids_.add(run, count, values);
    });
  }

  std::vector<T> tokens_;
  std::vector<std::int64_t> counts_;
  detail::buffer text_;
  /// Each id plus 1, so that an empty slot's 0 gives -1.
  detail::token_map ids_;
};

}  // namespace sinter
