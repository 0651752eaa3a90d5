#pragma once

#include <sinter/core/choose.hpp>
#include <sinter/core/fingerprint.hpp>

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

/// Room to spell out a short token.
using token_bytes = char[24];

/// A token as three words that can be compared without a loop. They hold all of a short token.
/// For a long one they hold its hash and its size.
struct token_key {
  static constexpr std::uint64_t long_tag = 255;

  std::uint64_t first;
  std::uint64_t middle;
  std::uint64_t last;
  /// A short token's size plus 1, or `long_tag`.
  std::uint64_t tag;
  std::uint64_t hash;
};

// The first and last eight bytes are each read as two halves. The halves overlap in a token of
// under 8 bytes, so that no size from 4 up takes a branch, which would often be mispredicted.

inline std::size_t half_step(std::size_t size) { return std::size_t{size >= 8} * 4; }

[[gnu::always_inline]] inline token_key pack_short(char const* bytes, std::size_t size) {
  if (size < 4) [[unlikely]] {
    std::uint64_t tiny = 0;
    for (std::size_t const at : {std::size_t{0}, size / 2, size - 1}) {
      if (size != 0) tiny |= word_at<std::uint8_t>(bytes + at) << (8 * at);
    }
    return {tiny, 0, 0, size + 1, 0};
  }
  std::size_t const step = half_step(size);
  char const* const end = bytes + size - 4;
  static constexpr char zeros[8]{};
  char const* const middle = choose(size > 16, bytes + 2 * step, +zeros);
  return {word_at<std::uint32_t>(bytes) | word_at<std::uint32_t>(bytes + step) << 32U,
          word_at<std::uint64_t>(middle),
          word_at<std::uint32_t>(end - step) | word_at<std::uint32_t>(end) << 32U, size + 1, 0};
}

inline void unpack_short(token_key const& key, token_bytes& space) {
  std::size_t const size = key.tag - 1;
  std::memcpy(space, &key.first, 4);
  std::memcpy(space + 8, &key.middle, 8);
  if (size < 4) return;
  std::uint64_t const halves[] = {key.first >> 32U, key.last, key.last >> 32U};
  std::size_t const places[] = {half_step(size), size - 4 - half_step(size), size - 4};
  for (int i = 0; i < 3; ++i) std::memcpy(space + places[i], &halves[i], 4);
}

/// Makes keys. Its seeds come from addresses, which a file cannot know, so that no file can be made
/// to collide. No result depends on them.
class token_hasher {
 public:
  token_hasher() = default;
  explicit token_hasher(void const* allocation) {
    seeds_[0] = mix(mix(0, reinterpret_cast<std::uintptr_t>(allocation)),
                    reinterpret_cast<std::uintptr_t>(this));
    seeds_[1] = mix(seeds_[0], 1);
    seeds_[2] = mix(seeds_[1], 2) | 1U;
  }

  [[nodiscard, gnu::always_inline]] token_key make_key(std::uint64_t first, std::uint64_t middle,
                                                       std::uint64_t last,
                                                       std::uint64_t tag) const {
    std::uint64_t const ends = fold(first ^ seeds_[0], last ^ seeds_[1]);
    return {first, middle, last, tag, fold(ends + tag, middle ^ seeds_[2])};
  }

  [[nodiscard, gnu::always_inline]] token_key key_of(std::uint64_t token) const {
    return make_key(token, 0, 0, 1);
  }

  [[nodiscard, gnu::always_inline]] token_key key_of(std::string_view token) const {
    if (token.size() > sizeof(token_bytes)) [[unlikely]] {
      return make_key(hash_long(token.data(), token.size()), token.size(), 0, token_key::long_tag);
    }
    token_key packed = pack_short(token.data(), token.size());
    return make_key(packed.first, packed.middle, packed.last, packed.tag);
  }

 private:
  [[gnu::always_inline]] static std::uint64_t fold(std::uint64_t a, std::uint64_t b) {
    __uint128_t const product = __uint128_t{a} * b;
    return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64U);
  }

  [[nodiscard, gnu::always_inline]] std::uint64_t hash_long(char const* bytes,
                                                            std::size_t size) const {
    std::uint64_t hash = seeds_[1];
    for (std::size_t at = 0; at < size; at += 16) {
      char const* const next = bytes + (at + 16 < size ? at : size - 16);
      hash =
          fold(word_at<std::uint64_t>(next) ^ seeds_[0], word_at<std::uint64_t>(next + 8) ^ hash);
    }
    return hash;
  }

  std::uint64_t seeds_[3]{};
};

}  // namespace sinter::detail
