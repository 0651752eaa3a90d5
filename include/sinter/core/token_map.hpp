#pragma once

#include <sinter/core/buffer.hpp>
#include <sinter/core/stop_point.hpp>
#include <sinter/core/token_key.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <type_traits>
#include <utility>

namespace sinter::detail {

/// A hash table from tokens to values below 2^55, for counting and for looking up ids. Tokens are
/// strings, or integers as `std::uint64_t`.
///
/// It is not a library's map, because three things make it several times faster: short tokens are
/// kept in their slot, so that a look-up is one cache miss; slots are half as wide until a token
/// has over 8 bytes; and a batch of look-ups prefetches its slots and tries them without a branch.
class token_map {
 public:
  struct slot {
    std::uint64_t first;
    /// The value, above the key's tag in the low byte. 0 if the slot is empty.
    std::int64_t tagged_value;

    [[nodiscard]] bool empty() const { return tagged_value == 0; }
    [[nodiscard]] std::uint64_t tag() const { return static_cast<std::uint8_t>(tagged_value); }
    [[nodiscard]] std::int64_t value() const { return tagged_value >> 8; }
  };

  token_map() {
    rehash<slot, slot>(least_slots);
    hasher_ = token_hasher(slots_.data());
  }

  [[nodiscard]] std::size_t size() const { return size_; }

  /// Makes room for that many tokens, of up to `longest` bytes.
  void reserve(std::size_t tokens, std::size_t longest = 0) {
    if (!is_wide_ && longest > token_key::narrow_bytes) rehash<slot, wide_slot>(mask_ + 1);
    std::size_t count = mask_ + 1;
    while (limit_for(count) < tokens) count *= 2;
    if (count == mask_ + 1) return;
    if (is_wide_) return rehash<wide_slot, wide_slot>(count);
    rehash<slot, slot>(count);
  }

  void reserve_like(token_map const& other) {
    reserve(other.size(), other.is_wide_ ? token_key::narrow_bytes + 1 : 0);
  }

  /// The token's value, or 0.
  template <class Token>
  [[nodiscard, gnu::always_inline]] std::int64_t find(Token token) const {
    if constexpr (is_text<Token>) {
      if (is_wide_) return probe<wide_slot>(hasher_.key_of(token), token).value();
    }
    return probe<slot>(hasher_.narrow_key_of(token), token).value();
  }

  /// The token's value, or `otherwise(token)`. Testing what `find` gave would cost every hit a
  /// branch, and a served row a tenth of its time.
  template <class Otherwise>
  [[nodiscard, gnu::always_inline]] std::int64_t find_or(std::string_view token,
                                                         Otherwise otherwise) const {
    // Only a miss needs the token again, so it waits in memory and leaves the registers free.
    std::string_view waiting = token;
    asm("" : "+m"(waiting));
    auto const search = [&](auto const* slots, token_key const& key)
                            __attribute__((always_inline)) {
                              for (std::size_t at = key.hash >> shift_;; at = (at + 1) & mask_) {
                                if (holds(slots[at], key, token)) [[likely]]
                                  return slots[at].value();
                                if (slots[at].empty()) return std::int64_t{otherwise(waiting)};
                              }
                            };
    if (is_wide_) return search(slots_.data<wide_slot>(), hasher_.key_of(token));
    return search(slots_.data<slot>(), hasher_.narrow_key_of(token));
  }

  /// Calls `set(i, find(tokens[i]))` for each token, perhaps after a call with a wrong value.
  template <class Token, class Set>
  [[gnu::always_inline]] void find_each(Token const* tokens, std::size_t count, Set set) const {
    if constexpr (is_text<Token>) {
      if (is_wide_) return find_in<wide_slot>(tokens, count, set);
    }
    find_in<slot>(tokens, count, set);
  }

  /// For values that are ids plus 1: each token's id, or -1.
  template <class Token>
  [[gnu::noinline]] void find_ids(Token const* tokens, std::size_t count, std::int32_t* ids) const {
    find_each(tokens, count, [ids](std::size_t i, std::int64_t value) {
      ids[i] = static_cast<std::int32_t>(value - 1);
    });
  }

  /// Adds 1 to the value of each token, which starts at 0.
  template <class Token>
  void add(Token const* tokens, std::size_t count) {
    static constexpr auto ones = [] {
      std::array<std::int64_t, 4 * batch_size> all{};
      all.fill(1);
      return all;
    }();
    for (std::size_t first = 0; first < count; first += ones.size())
      add(tokens + first, std::min(ones.size(), count - first), ones.data());
  }

  /// The same with `amounts[i]` in place of 1.
  template <class Token>
  [[gnu::noinline]] void add(Token const* tokens, std::size_t count, std::int64_t const* amounts) {
    if constexpr (is_text<Token>) {
      if (is_wide_) {
        add_in<wide_slot>(tokens, count, amounts);
      } else if (!add_in<slot>(tokens, count, amounts)) {
        rehash<slot, wide_slot>(mask_ + 1);
        for (std::size_t i = 0; i < count; ++i) {
          if (!is_narrow(tokens[i])) add_in<wide_slot>(tokens + i, 1, amounts + i);
        }
      }
    } else {
      add_in<slot>(tokens, count, amounts);
    }
  }

  /// Calls `use(slot)` for each token, in an order that differs from run to run.
  template <class Use>
  void for_each(Use use) const {
    for_each_in(slots_, is_wide_ ? sizeof(wide_slot) : sizeof(slot), use);
  }

  /// The token in a slot. A string may point into `space`.
  template <class Token>
  [[nodiscard]] Token token_in(slot const& held, token_bytes& space) const {
    if constexpr (is_text<Token>) {
      std::size_t const size = held.tag() - 1;
      std::uint64_t const start = unpack_first(held.first, size);
      std::memcpy(space, &start, 8);
      if (size <= token_key::narrow_bytes) return {space, size};
      auto const& wide = static_cast<wide_slot const&>(held);
      if (held.tag() == token_key::long_tag)
        return {long_tokens_.data<char>() + wide.middle, wide.last};
      std::memcpy(space + size / 2 - 4, &wide.middle, 8);
      std::memcpy(space + size - 8, &wide.last, 8);
      return {space, size};
    } else {
      return held.first;
    }
  }

 private:
  struct wide_slot : slot {
    /// As in the key, but for a long token it says where the bytes are.
    std::uint64_t middle;
    std::uint64_t last;
  };

  static constexpr std::size_t least_slots = 32;
  static constexpr std::size_t sparse_slots = 2048;
  static constexpr std::size_t batch_size = 128;

  template <class Token>
  static constexpr bool is_text = std::is_same_v<Token, std::string_view>;
  template <class Slot>
  static constexpr bool is_wide = std::is_same_v<Slot, wide_slot>;

  /// An array for each word. GCC would store whole keys through vector registers, which is slower.
  template <class Slot>
  struct key_batch {
    std::uint64_t first[batch_size];
    std::uint64_t middle[batch_size];
    std::uint64_t last[batch_size];
    std::uint64_t tag[batch_size];
    std::uint64_t hash[batch_size];

    [[gnu::always_inline]] void set(std::size_t i, token_key const& key) {
      first[i] = key.first;
      tag[i] = key.tag;
      hash[i] = key.hash;
      if constexpr (is_wide<Slot>) {
        middle[i] = key.middle;
        last[i] = key.last;
      }
    }
    [[gnu::always_inline]] token_key operator[](std::size_t i) const {
      return {first[i], is_wide<Slot> ? middle[i] : 0, is_wide<Slot> ? last[i] : 0, tag[i],
              hash[i]};
    }
  };

  /// Small tables stay sparse, since a collision costs a second try. Large ones fill up further,
  /// since there memory is the cost.
  static std::size_t limit_for(std::size_t slots) {
    if (slots <= sparse_slots) return slots / 16;
    if (slots <= 131072) return slots / 4;
    return slots <= 4194304 ? slots / 2 : slots / 4 * 3;
  }

  /// A sparse table is in cache, and its first tries seldom fail. Long tokens are compared with
  /// branches anyway, so for them only the prefetching counts.
  [[nodiscard]] bool gains_from_batches() const {
    bool const is_mostly_long = long_size_ > 16 * size_;
    return mask_ >= (is_mostly_long ? 32 * sparse_slots : sparse_slots);
  }

  template <class Slot, class Token>
  [[gnu::always_inline]] static token_key key_for(token_hasher const& hasher, Token token) {
    return is_wide<Slot> ? hasher.key_of(token) : hasher.narrow_key_of(token);
  }

  /// May call `try_first(i, slot, is_match)` with a token's first slot, and calls `search(i, key)`
  /// unless that was a match. Only `search` may add tokens.
  template <class Slot, class Token, class TryFirst, class Search>
  [[gnu::always_inline]] void for_each_key(Token const* tokens, std::size_t count,
                                           TryFirst try_first, Search search) const {
    // Where first tries hardly miss, a few tokens make up most of the data. Then integers, whose
    // keys cost nothing, are faster one by one, unless the table is far larger than the cache.
    bool const may_leave = !is_text<Token> && mask_ < 128 * sparse_slots;
    std::size_t done = 0;
    for (bool gains = gains_from_batches(); gains && done < count;) {
      std::size_t const size =
          std::min(may_leave && done == 0 ? batch_size / 2 : batch_size, count - done);
      std::size_t const misses = for_batch<Slot>(tokens, done, size, try_first, search);
      gains = !may_leave || 32 * misses > size;
      done += size;
    }
    token_hasher const hasher = hasher_;
    for (std::size_t i = done; i < count; ++i) search(i, key_for<Slot>(hasher, tokens[i]));
  }

  /// Returns how many first tries missed.
  template <class Slot, class Token, class TryFirst, class Search>
  [[gnu::noinline]] std::size_t for_batch(Token const* tokens, std::size_t first, std::size_t count,
                                          TryFirst try_first, Search search) const {
    token_hasher const hasher = hasher_;
    Slot* const slots = slots_.data<Slot>();
    int const shift = shift_;
    key_batch<Slot> keys;
    for (std::size_t i = 0; i < count; ++i) {
      token_key const key = key_for<Slot>(hasher, tokens[first + i]);
      keys.set(i, key);
      __builtin_prefetch(slots + (key.hash >> shift));
    }

    std::uint32_t missed[batch_size];
    std::size_t misses = 0;
    for (std::size_t i = 0; i < count; ++i) {
      Slot& held = slots[keys.hash[i] >> shift];
      bool const is_match = holds(held, keys[i], tokens[first + i]);
      try_first(first + i, held, is_match);
      missed[misses] = static_cast<std::uint32_t>(i);
      misses += is_match ? 0U : 1U;
    }
    // A search may go on into the next cache line, or in a full table into the one after.
    constexpr std::size_t line = 64 / sizeof(Slot);
    std::size_t const reach = 2 * size_ > mask_ ? 2 * line : line;
    for (std::size_t i = 0; i < misses; ++i) {
      std::size_t const home = keys.hash[missed[i]] >> shift;
      __builtin_prefetch(slots + ((home + line) & mask_));
      __builtin_prefetch(slots + ((home + reach) & mask_));
    }
    for (std::size_t i = 0; i < misses; ++i) search(first + missed[i], keys[missed[i]]);
    return misses;
  }

  template <class Slot, class Token, class Set>
  [[gnu::noinline]] void find_in(Token const* tokens, std::size_t count, Set set) const {
    for_each_key<Slot>(
        tokens, count,
        [set](std::size_t i, slot const& held, bool /*is_match*/) { set(i, held.value()); },
        [=, this](std::size_t i, token_key const& key)
            __attribute__((always_inline)) { set(i, probe<Slot>(key, tokens[i]).value()); });
  }

  /// Leaves out the tokens that are too long for such slots, and returns whether there were none.
  template <class Slot, class Token>
  [[gnu::noinline]] bool add_in(Token const* tokens, std::size_t count,
                                std::int64_t const* amounts) {
    bool all_fit = true;
    for_each_key<Slot>(
        tokens, count,
        [amounts](std::size_t i, slot& held, bool is_match) {
          held.tagged_value += (amounts[i] * std::int64_t{is_match}) << 8;
        },
        [=, this, &all_fit](std::size_t i, token_key const& key) __attribute__((always_inline)) {
          Slot* found = &probe<Slot>(key, tokens[i]);
          if (found->empty()) {
            if (!is_wide<Slot> && !is_narrow(tokens[i])) [[unlikely]] {
              all_fit = false;
              return;
            }
            found = &insert(key, tokens[i], *found);
          }
          found->tagged_value += amounts[i] << 8;
        });
    return all_fit;
  }

  static bool is_narrow(std::string_view token) { return token.size() <= token_key::narrow_bytes; }
  static bool is_narrow(std::uint64_t /*token*/) { return true; }

  template <class Token>
  [[gnu::always_inline]] static bool holds(slot const& held, token_key const& key,
                                           Token const& /*token*/) {
    return ((held.first ^ key.first) | (held.tag() ^ key.tag)) == 0;
  }

  [[nodiscard, gnu::always_inline]] bool holds(wide_slot const& held, token_key const& key,
                                               std::string_view const& token) const {
    std::uint64_t const differences =
        (held.first ^ key.first) | (held.last ^ key.last) | (held.tag() ^ key.tag);
    if (key.tag != token_key::long_tag) [[likely]]
      return (differences | (held.middle ^ key.middle)) == 0;
    return differences == 0 &&
           std::memcmp(long_tokens_.data<char>() + held.middle, token.data(), token.size()) == 0;
  }

  /// The slot that holds the token, or the empty one where it belongs. The top bits of the hash
  /// choose the slot, so growing the table moves tokens in order.
  template <class Slot, class Token>
  [[nodiscard, gnu::always_inline]] Slot& probe(token_key const& key, Token token) const {
    Slot* const slots = slots_.data<Slot>();
    std::size_t at = key.hash >> shift_;
    // Integers all have one tag, and the search ends at an empty slot anyway.
    auto const is_match = [&](Slot const& held) __attribute__((always_inline)) {
      return is_text<Token> ? holds(held, key, token) : held.first == key.first;
    };
    while (!is_match(slots[at]) && !slots[at].empty()) at = (at + 1) & mask_;
    return slots[at];
  }

  template <class Slot, class Token>
  [[gnu::always_inline]] Slot& insert(token_key const& key, [[maybe_unused]] Token token,
                                      Slot& vacant) {
    Slot* target = &vacant;
    if (size_ == limit_) [[unlikely]] {
      std::size_t const growth = mask_ + 1 < sparse_slots ? 4 : 2;
      rehash<Slot, Slot>(growth * (mask_ + 1));
      target = &vacancy_for<Slot>(key.hash);
    }
    if constexpr (is_wide<Slot>) {
      target->middle = key.tag == token_key::long_tag ? keep_long(token) : key.middle;
      target->last = key.last;
    }
    target->first = key.first;
    target->tagged_value = static_cast<std::int64_t>(key.tag);
    ++size_;
    return *target;
  }

  template <class Slot>
  [[nodiscard]] Slot& vacancy_for(std::uint64_t hash) const {
    std::size_t at = hash >> shift_;
    while (!slots_.data<Slot>()[at].empty()) at = (at + 1) & mask_;
    return slots_.data<Slot>()[at];
  }

  [[gnu::noinline]] std::uint64_t keep_long(std::string_view token) {
    long_tokens_.reserve(long_size_ + token.size(), long_size_);
    token.copy(long_tokens_.data<char>() + long_size_, token.size());
    return std::exchange(long_size_, long_size_ + token.size());
  }

  /// Whether a slot is empty cannot be predicted, so the full ones are first listed without a
  /// branch.
  template <class Use>
  static void for_each_in(buffer const& slots, std::size_t slot_bytes, Use use) {
    std::size_t const count = slots.capacity() / slot_bytes;
    for (std::size_t next = 0; next < count;) {
      slot const* full[256];
      std::size_t found = 0;
      for (std::size_t const end = std::min(next + std::size(full), count); next < end; ++next) {
        full[found] = reinterpret_cast<slot const*>(slots.data() + next * slot_bytes);
        found += full[found]->empty() ? 0U : 1U;
      }
      stop_point(next - 1);
      for (std::size_t i = 0; i < found; ++i) use(*full[i]);
    }
  }

  [[nodiscard]] std::uint64_t hash_of(slot const& held) const {
    return hasher_.make_narrow_key(held.first, held.tag()).hash;
  }
  [[nodiscard]] std::uint64_t hash_of(wide_slot const& held) const {
    std::uint64_t const middle = held.tag() == token_key::long_tag ? 0 : held.middle;
    return hasher_.make_key(held.first, middle, held.last, held.tag()).hash;
  }

  template <class From, class To>
  [[gnu::noinline]] void rehash(std::size_t count) {
    buffer const old = std::exchange(slots_, buffer(count * sizeof(To)));
    is_wide_ = is_wide<To>;
    mask_ = count - 1;
    shift_ = 64 - std::countr_zero(count);
    limit_ = limit_for(count);
    zero_with_stop_points(slots_.data(), count * sizeof(To));
    for_each_in(old, sizeof(From), [this](slot const& held) {
      To moved{};
      static_cast<From&>(moved) = static_cast<From const&>(held);
      vacancy_for<To>(hash_of(moved)) = moved;
    });
  }

  buffer slots_;
  token_hasher hasher_;
  bool is_wide_ = false;
  int shift_ = 0;
  std::size_t mask_ = 0;
  std::size_t size_ = 0;
  std::size_t limit_ = 0;
  buffer long_tokens_;
  std::size_t long_size_ = 0;
};

}  // namespace sinter::detail
