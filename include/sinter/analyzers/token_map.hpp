#pragma once

#include <sinter/analyzers/token_key.hpp>
#include <sinter/core/buffer.hpp>
#include <sinter/core/stop_point.hpp>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace sinter::detail {

/// A hash table from tokens to values below 2^55, for counting and for looking up ids. Tokens are
/// strings, or integers as `std::uint64_t`.
///
/// It is not a library's map, because two things make it several times faster: short tokens are
/// kept in their slot, so that a look-up is one cache miss; and a run of look-ups prefetches its
/// slots.
class token_map {
 public:
  struct slot {
    /// As in `token_key`, but a long token's `last` says where its bytes are.
    std::uint64_t first;
    std::uint64_t middle;
    std::uint64_t last;
    /// The value, above the key's tag in the low byte. 0 if the slot is empty.
    std::int64_t tagged_value;

    [[nodiscard]] bool empty() const { return tagged_value == 0; }
    [[nodiscard]] std::uint64_t tag() const { return static_cast<std::uint8_t>(tagged_value); }
    [[nodiscard]] std::int64_t value() const { return tagged_value >> 8; }
  };

  token_map() {
    rehash(least_slots);
    hasher_ = token_hasher(slots());
  }

  [[nodiscard]] std::size_t size() const { return size_; }

  void reserve(std::size_t tokens) {
    std::size_t count = mask_ + 1;
    while (limit_for(count) < tokens) count *= 2;
    if (count != mask_ + 1) rehash(count);
  }

  /// The token's value, or 0.
  template <class Token>
  [[nodiscard, gnu::always_inline]] std::int64_t find(Token token) const {
    return probe(hasher_.key_of(token), token).value();
  }

  /// Calls `use(i, find(tokens[i]))` for each token.
  template <class Token, class Use>
  [[gnu::always_inline]] void find_each(Token const* tokens, std::size_t count, Use use) const {
    for_each_key(tokens, count,
                 [&](std::size_t i, token_key const& key)
                     __attribute__((always_inline)) { use(i, probe(key, tokens[i]).value()); });
  }

  /// Adds `amounts[i]` to the value of each token, which starts at 0; or 1 if `amounts` is null.
  template <class Token>
  [[gnu::noinline]] void add(Token const* tokens, std::size_t count,
                             std::int64_t const* amounts = nullptr) {
    for_each_key(tokens, count,
                 [&](std::size_t i, token_key const& key) __attribute__((always_inline)) {
                   slot* found = &probe(key, tokens[i]);
                   if (found->empty()) found = &insert(key, tokens[i], *found);
                   found->tagged_value += (amounts == nullptr ? 1 : amounts[i]) << 8;
                 });
  }

  /// Calls `use(slot)` for each token, in an order that differs from run to run.
  template <class Use>
  void for_each(Use use) const {
    for (std::size_t i = 0; i <= mask_; ++i) {
      stop_point(i);
      if (!slots()[i].empty()) use(slots()[i]);
    }
  }

  /// The token in a slot. A string may point into `space`.
  template <class Token>
  [[nodiscard]] Token token_in(slot const& held, token_bytes& space) const {
    if constexpr (std::is_same_v<Token, std::uint64_t>) {
      return held.first;
    } else if (held.tag() == token_key::long_tag) {
      return {long_tokens_.data<char>() + held.last, held.middle};
    } else {
      unpack_short({held.first, held.middle, held.last, held.tag(), 0}, space);
      return {space, held.tag() - 1};
    }
  }

 private:
  static constexpr std::size_t least_slots = 16;
  /// Up to here the table is in cache, and prefetching only costs.
  static constexpr std::size_t cached_slots = 16384;

  /// Small tables stay sparse, since a collision costs a mispredicted branch. Large ones fill up
  /// further, since there memory is the cost.
  static std::size_t limit_for(std::size_t slots) {
    if (slots <= 2048) return slots / 16;
    if (slots <= 131072) return slots / 4;
    return slots <= 4194304 ? slots / 2 : slots / 4 * 3;
  }

  [[nodiscard]] slot* slots() const { return slots_.data<slot>(); }

  template <class Token, class Use>
  [[gnu::always_inline]] void for_each_key(Token const* tokens, std::size_t count, Use use) const {
    token_hasher const hasher = hasher_;
    std::size_t first = 0;
    for (; first < count && mask_ < cached_slots; ++first) use(first, hasher.key_of(tokens[first]));

    // Each slot is asked for some tokens before it is needed.
    constexpr std::size_t ahead = 32;
    token_key waiting[ahead];
    std::size_t const lead = std::min(ahead, count - first);
    for (std::size_t i = first; i < count + lead; ++i) {
      if (i >= first + lead) use(i - lead, waiting[(i - lead) % ahead]);
      if (i >= count) continue;
      token_key& key = waiting[i % ahead];
      key = hasher.key_of(tokens[i]);
      __builtin_prefetch(slots() + (key.hash >> shift_));
    }
  }

  [[nodiscard, gnu::always_inline]] bool holds(slot const& held, token_key const& key,
                                               std::string_view token) const {
    std::uint64_t const differences =
        (held.first ^ key.first) | (held.middle ^ key.middle) | (held.tag() ^ key.tag);
    if (key.tag != token_key::long_tag) [[likely]]
      return (differences | (held.last ^ key.last)) == 0;
    return differences == 0 &&
           std::memcmp(long_tokens_.data<char>() + held.last, token.data(), token.size()) == 0;
  }

  [[gnu::always_inline]] static bool holds(slot const& held, token_key const& key,
                                           std::uint64_t /*token*/) {
    return held.first == key.first;
  }

  /// The slot that holds the token, or the empty one where it belongs. The top bits of the hash
  /// choose the slot, so growing the table moves tokens in order.
  template <class Token>
  [[nodiscard, gnu::always_inline]] slot& probe(token_key const& key, Token token) const {
    std::size_t at = key.hash >> shift_;
    while (!holds(slots()[at], key, token) && !slots()[at].empty()) at = (at + 1) & mask_;
    return slots()[at];
  }

  template <class Token>
  [[gnu::always_inline]] slot& insert(token_key const& key, Token token, slot& vacant) {
    slot* target = &vacant;
    if (size_ == limit_) [[unlikely]] {
      rehash(2 * (mask_ + 1));
      target = &vacancy_for(key.hash);
    }
    std::uint64_t last = key.last;
    if constexpr (std::is_same_v<Token, std::string_view>) {
      if (key.tag == token_key::long_tag) last = keep_long(token);
    }
    ++size_;
    return *target = {key.first, key.middle, last, static_cast<std::int64_t>(key.tag)};
  }

  [[nodiscard]] slot& vacancy_for(std::uint64_t hash) const {
    std::size_t at = hash >> shift_;
    while (!slots()[at].empty()) at = (at + 1) & mask_;
    return slots()[at];
  }

  [[gnu::noinline]] std::uint64_t keep_long(std::string_view token) {
    long_tokens_.reserve(long_size_ + token.size(), long_size_);
    token.copy(long_tokens_.data<char>() + long_size_, token.size());
    return std::exchange(long_size_, long_size_ + token.size());
  }

  [[gnu::noinline]] void rehash(std::size_t count) {
    buffer const old = std::exchange(slots_, buffer(count * sizeof(slot)));
    zero_with_stop_points(slots_.data(), count * sizeof(slot));
    mask_ = count - 1;
    shift_ = 64 - std::countr_zero(count);
    limit_ = limit_for(count);
    for (std::size_t i = 0; i < old.capacity() / sizeof(slot); ++i) {
      stop_point(i);
      slot const& moved = old.data<slot>()[i];
      if (moved.empty()) continue;
      std::uint64_t const last = moved.tag() == token_key::long_tag ? 0 : moved.last;
      vacancy_for(hasher_.make_key(moved.first, moved.middle, last, moved.tag()).hash) = moved;
    }
  }

  buffer slots_;
  token_hasher hasher_;
  int shift_ = 0;
  std::size_t mask_ = 0;
  std::size_t size_ = 0;
  std::size_t limit_ = 0;
  buffer long_tokens_;
  std::size_t long_size_ = 0;
};

}  // namespace sinter::detail
