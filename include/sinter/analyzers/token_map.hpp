#pragma once

#include <sinter/core/buffer.hpp>
#include <sinter/core/element.hpp>
#include <sinter/core/fingerprint.hpp>
#include <sinter/core/tile.hpp>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace sinter::detail {

template <class Word>
[[gnu::always_inline]] inline std::uint64_t word_at(char const* bytes) {
  Word word;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

/// Room to write out a token that its slot holds inline.
using token_bytes = char[16];

/// A hash table from tokens to 64-bit values, for counting and for looking up ids.
///
/// It is not a library's map, because two things make it several times faster: tokens of up to 16
/// bytes are kept in their slot, so that a look-up is one cache miss; and a block of look-ups
/// prefetches all its slots first. Tokens are strings, or integers as `std::uint64_t`.
class token_map {
 public:
  struct slot {
    /// A short token's bytes. For a long one, its hash and where its bytes are.
    std::uint64_t low;
    std::uint64_t high;
    /// The token's size plus 1, or 0 if the slot is empty.
    std::uint64_t tag;
    std::int64_t value;
  };

  token_map() { rehash(least_slots); }

  [[nodiscard]] std::size_t size() const { return size_; }

  void reserve(std::size_t tokens) {
    if (tokens > limit_) rehash(slots_for(tokens));
  }

  /// The token's value, or 0.
  template <class Token>
  [[nodiscard, gnu::always_inline]] std::int64_t find(Token token) const {
    return probe(key_of(token), token).value;
  }

  /// Calls `use(i, find(tokens[i]))` for each of at most `block_rows` tokens.
  template <class Token, class Use>
  [[gnu::always_inline]] void find_block(Token const* tokens, std::size_t count, Use use) const {
    for_each_key(tokens, count,
                 [&](std::size_t i, key const& wanted) { use(i, probe(wanted, tokens[i]).value); });
  }

  /// Adds `amounts[i]` to the value of each token, which starts at 0; or 1 if `amounts` is null.
  template <class Token>
  [[gnu::noinline]] void add(Token const* tokens, std::size_t count,
                             std::int64_t const* amounts = nullptr) {
    for (std::size_t first = 0; first < count; first += block_rows) {
      Token const* const block = tokens + first;
      for_each_key(block, std::min(block_rows, count - first),
                   [&](std::size_t i, key const& wanted) {
                     slot* found = &probe(wanted, block[i]);
                     if (found->tag == 0) found = &insert(wanted, block[i], *found);
                     found->value += amounts == nullptr ? 1 : amounts[first + i];
                   });
    }
  }

  /// Calls `use(slot)` for each token, in an order that differs from run to run.
  template <class Use>
  void for_each(Use use) const {
    for (std::size_t i = 0; i <= mask_; ++i) {
      if (slots()[i].tag != 0) use(slots()[i]);
    }
  }

  /// The token in a slot. A string may point into `space`.
  template <class Token>
  [[nodiscard]] Token token_in(slot const& held, token_bytes& space) const {
    if constexpr (std::is_same_v<Token, std::uint64_t>) {
      return held.low;
    } else {
      std::size_t const size = held.tag - 1;
      if (size > inline_size) return {long_tokens_.data<char>() + held.high, size};
      if (size >= 4) {
        std::size_t const second = size / 8 * 4;
        std::uint64_t const words[] = {held.low, held.low >> 32U, held.high, held.high >> 32U};
        std::size_t const places[] = {0, second, size - 4 - second, size - 4};
        for (int i = 0; i < 4; ++i) std::memcpy(space + places[i], &words[i], 4);
      } else {
        std::memcpy(space, &held.low, 4);
      }
      return {space, size};
    }
  }

 private:
  static constexpr std::size_t inline_size = sizeof(token_bytes);
  static constexpr std::size_t least_slots = 16;

  struct key {
    std::uint64_t low;
    std::uint64_t high;
    std::uint64_t tag;
    std::uint64_t hash;
  };

  /// Small tables stay sparse, since a collision costs a mispredicted branch. Large ones fill up
  /// further, since there memory is the cost.
  static std::size_t limit_for(std::size_t slots) {
    return slots <= 4096 ? slots / 8 : slots <= 65536 ? slots / 4 : slots / 8 * 5;
  }
  static std::size_t slots_for(std::size_t tokens) {
    std::size_t slots = least_slots;
    while (limit_for(slots) < tokens) slots *= 2;
    return slots;
  }

  [[nodiscard]] slot* slots() const { return slots_.data<slot>(); }

  [[gnu::always_inline]] static std::uint64_t fold(std::uint64_t a, std::uint64_t b) {
    __uint128_t const product = __uint128_t{a} * b;
    return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64U);
  }

  /// The top bits choose the slot, so growing the table moves tokens in order.
  [[nodiscard, gnu::always_inline]] key make_key(std::uint64_t low, std::uint64_t high,
                                                 std::uint64_t tag) const {
    return {low, high, tag, (fold(low ^ seeds_[0], high ^ seeds_[1]) + tag) * 0x9E3779B97F4A7C15U};
  }

  [[nodiscard, gnu::always_inline]] key key_of(std::uint64_t token) const {
    return make_key(token, 0, 1);
  }

  [[nodiscard, gnu::always_inline]] key key_of(std::string_view token) const {
    char const* const bytes = token.data();
    std::size_t const size = token.size();
    if (size - 4 <= inline_size - 4) [[likely]] {
      // Four overlapping words cover any size from 4 to 16 without a branch.
      std::size_t const second = size / 8 * 4;
      return make_key(word_at<std::uint32_t>(bytes) | word_at<std::uint32_t>(bytes + second) << 32U,
                      word_at<std::uint32_t>(bytes + size - 4 - second) |
                          word_at<std::uint32_t>(bytes + size - 4) << 32U,
                      size + 1);
    }
    return make_key(size > inline_size ? hash_long(bytes, size) : pack_tiny(bytes, size), 0,
                    size + 1);
  }

  [[gnu::always_inline]] static std::uint64_t pack_tiny(char const* bytes, std::size_t size) {
    if (size == 0) return 0;
    return word_at<std::uint8_t>(bytes) |
           word_at<std::uint8_t>(bytes + size / 2) << (size / 2 * 8) |
           word_at<std::uint8_t>(bytes + size - 1) << (size * 8 - 8);
  }

  [[nodiscard, gnu::always_inline]] std::uint64_t hash_long(char const* bytes,
                                                            std::size_t size) const {
    auto const absorb = [&](std::uint64_t hash, char const* next) {
      return fold(word_at<std::uint64_t>(next) ^ seeds_[0],
                  word_at<std::uint64_t>(next + 8) ^ hash);
    };
    std::uint64_t hash = absorb(seeds_[1], bytes);
    for (std::size_t at = 16; at + 16 < size; at += 16) hash = absorb(hash, bytes + at);
    return absorb(hash, bytes + size - 16);
  }

  template <class Token, class Use>
  [[gnu::always_inline]] void for_each_key(Token const* tokens, std::size_t count, Use use) const {
    key keys[block_rows];
    for (std::size_t i = 0; i < count; ++i) {
      keys[i] = key_of(tokens[i]);
      __builtin_prefetch(slots() + (keys[i].hash >> shift_));
    }
    for (std::size_t i = 0; i < count; ++i) use(i, keys[i]);
  }

  [[nodiscard, gnu::always_inline]] bool holds(slot const& held, key const& wanted,
                                               std::string_view token) const {
    if (((held.low ^ wanted.low) | (held.tag ^ wanted.tag)) != 0) return false;
    if (token.size() <= inline_size) [[likely]]
      return held.high == wanted.high;
    return std::memcmp(long_tokens_.data<char>() + held.high, token.data(), token.size()) == 0;
  }

  [[gnu::always_inline]] static bool holds(slot const& held, key const& wanted,
                                           std::uint64_t /*token*/) {
    return held.low == wanted.low;
  }

  /// The slot that holds the token, or the empty one where it belongs.
  template <class Token>
  [[nodiscard, gnu::always_inline]] slot& probe(key const& wanted, Token token) const {
    std::size_t at = wanted.hash >> shift_;
    while (!holds(slots()[at], wanted, token) && slots()[at].tag != 0) at = (at + 1) & mask_;
    return slots()[at];
  }

  template <class Token>
  slot& insert(key const& wanted, Token token, slot& vacant) {
    slot* target = &vacant;
    if (size_ == limit_) {
      rehash(2 * (mask_ + 1));
      target = &probe(wanted, token);
    }
    std::uint64_t high = wanted.high;
    if constexpr (std::is_same_v<Token, std::string_view>) {
      if (token.size() > inline_size) high = keep_long(token);
    }
    ++size_;
    return *target = {wanted.low, high, wanted.tag, 0};
  }

  [[gnu::noinline]] std::uint64_t keep_long(std::string_view token) {
    long_tokens_.reserve(long_size_ + token.size(), long_size_);
    token.copy(long_tokens_.data<char>() + long_size_, token.size());
    return std::exchange(long_size_, long_size_ + token.size());
  }

  [[gnu::noinline]] void rehash(std::size_t count) {
    buffer const old = std::exchange(slots_, buffer(count * sizeof(slot)));
    std::memset(slots_.data(), 0, count * sizeof(slot));
    mask_ = count - 1;
    shift_ = 64 - std::countr_zero(count);
    limit_ = limit_for(count);
    if (old.capacity() == 0) {
      // Seeds that no file can know keep crafted tokens from colliding. No result depends on them.
      seeds_[0] = mix(0, reinterpret_cast<std::uintptr_t>(slots()));
      seeds_[1] = mix(seeds_[0], reinterpret_cast<std::uintptr_t>(&old));
    }
    for (std::size_t i = 0; i < old.capacity() / sizeof(slot); ++i) {
      slot const& moved = old.data<slot>()[i];
      if (moved.tag == 0) continue;
      std::size_t at =
          make_key(moved.low, moved.tag - 1 > inline_size ? 0 : moved.high, moved.tag).hash >>
          shift_;
      while (slots()[at].tag != 0) at = (at + 1) & mask_;
      slots()[at] = moved;
    }
  }

  buffer slots_;
  std::uint64_t seeds_[2]{};
  int shift_ = 0;
  std::size_t mask_ = 0;
  std::size_t size_ = 0;
  std::size_t limit_ = 0;
  buffer long_tokens_;
  std::size_t long_size_ = 0;
};

}  // namespace sinter::detail
