#pragma once

#include <sinter/analyzers/token_counts.hpp>

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace sinter::detail {

template <class T>
using owned_token = std::conditional_t<std::is_same_v<T, std::string_view>, std::string, T>;

/// Numbers distinct tokens 0, 1, 2 and so on, as they first come. `T` is `std::string_view`, an
/// integer or `bool`.
template <class T>
class token_index {
 public:
  token_index() = default;
  token_index(token_index const& other) {
    for (auto const& token : other.tokens_) number_of(token);
  }
  token_index(token_index&&) noexcept = default;
  token_index& operator=(token_index other) noexcept {
    tokens_.swap(other.tokens_);
    std::swap(numbers_, other.numbers_);
    small_numbers_.swap(other.small_numbers_);
    return *this;
  }
  ~token_index() = default;

  [[nodiscard]] std::size_t size() const { return tokens_.size(); }
  [[nodiscard]] T operator[](std::size_t number) const { return tokens_[number]; }

  /// The token's number, or -1.
  [[nodiscard, gnu::always_inline]] std::int64_t find(T token) const {
    return numbers_.find(static_cast<key>(token)) - 1;
  }

  /// The token's number, which is `size()` if it is new.
  std::size_t number_of(T token) {
    std::int64_t const known = find(token);
    if (known >= 0) return static_cast<std::size_t>(known);
    tokens_.emplace_back(token);
    auto const wide = static_cast<key>(token);
    auto const stored = static_cast<std::int64_t>(size());
    numbers_.add(&wide, 1, &stored);
    return size() - 1;
  }

  /// `number_of` each token.
  void numbers_of(std::span<T const> tokens, std::size_t* numbers) {
    if constexpr (std::is_integral_v<T>) {
      std::size_t const done = number_small(tokens, numbers);
      tokens = tokens.subspan(done);
      numbers += done;
    }
    if constexpr (!std::is_same_v<T, bool>) {
      as_map_tokens(tokens, [&](std::size_t first, auto const* run, std::size_t count) {
        numbers_.find_each(run, count, [out = numbers + first](std::size_t i, std::int64_t stored) {
          out[i] = static_cast<std::size_t>(stored - 1);
        });
        for (std::size_t i = first; i < first + count; ++i) {
          if (numbers[i] >= size()) numbers[i] = number_of(tokens[i]);
        }
      });
    }
  }

  /// The numbers, in ascending order of their tokens.
  [[nodiscard]] std::vector<std::size_t> sorted() const {
    std::vector<std::size_t> order(size());
    for (std::size_t i = 0; i < order.size(); ++i) order[i] = i;
    std::sort(order.begin(), order.end(),
              [this](std::size_t a, std::size_t b) { return (*this)[a] < (*this)[b]; });
    return order;
  }

  void write(byte_writer& out) const { out(tokens_); }
  void read(byte_reader& in) {
    *this = {};
    std::size_t const count = in.count(1);
    for (std::size_t number = 0; number < count && in.ok(); ++number) {
      T token{};
      in(token);
      if (number_of(token) != number) in.reject();
    }
  }

 private:
  using key = std::conditional_t<std::is_integral_v<T>, std::uint64_t, std::string_view>;

  /// Classes, months and the like need no hashing. Returns how many came before the first other.
  std::size_t number_small(std::span<T const> tokens, std::size_t* numbers) {
    constexpr key small_below = 4096;
    for (std::size_t i = 0; i < tokens.size(); ++i) {
      auto const token = static_cast<key>(tokens[i]);
      if (token >= small_numbers_.size() || small_numbers_[token] == 0) [[unlikely]] {
        // Each of many small indexes must not take the room for all.
        if (token >= std::min(small_below, 64 * (size() + 1))) return i;
        small_numbers_.resize(std::max<std::size_t>(small_numbers_.size(), token + 1));
        small_numbers_[token] = number_of(tokens[i]) + 1;
      }
      numbers[i] = small_numbers_[token] - 1;
    }
    return tokens.size();
  }

  std::vector<owned_token<T>> tokens_;
  /// Each number plus 1, so that an empty slot's 0 gives -1.
  token_map numbers_;
  /// The same once more for some small integers, by their values.
  std::vector<std::size_t> small_numbers_;
};

}  // namespace sinter::detail
