#pragma once

#include <sinter/core/choose.hpp>
#include <sinter/core/fingerprint.hpp>

#include <algorithm>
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
/// For a long one, `first` is its hash and `last` its size.
struct token_key {
  static constexpr std::uint64_t long_tag = 255;
  /// Up to here a token needs only `first`, as an integer does. Such a key is called narrow.
  static constexpr std::size_t narrow_bytes = 8;

  std::uint64_t first;
  /// The middle and the last 8 bytes, which may overlap; or 0 if the token is narrow.
  std::uint64_t middle;
  std::uint64_t last;
  /// A short token's size plus 1, or `long_tag`.
  std::uint64_t tag;
  std::uint64_t hash;
};

/// Up to 8 bytes from the start of a token. They are read as two halves that may overlap, so that
/// no size from 4 up takes a branch, which would often be mispredicted.
[[gnu::always_inline]] inline std::uint64_t pack_first(char const* bytes, std::size_t size) {
  if (size >= 4) [[likely]] {
    std::size_t const second_half_at = std::min<std::size_t>(size - 4, 4);
    return word_at<std::uint32_t>(bytes) | word_at<std::uint32_t>(bytes + second_half_at) << 32U;
  }
  if (size == 0) return 0;
  return word_at<std::uint8_t>(bytes) | word_at<std::uint8_t>(bytes + size / 2) << (size / 2 * 8) |
         word_at<std::uint8_t>(bytes + size - 1) << (size * 8 - 8);
}

/// The bytes that `pack_first` took, in their order and followed by zeros.
inline std::uint64_t unpack_first(std::uint64_t first, std::size_t size) {
  std::size_t const second_half_at = std::clamp<std::size_t>(size, 4, 8) - 4;
  return (first & 0xFFFFFFFFU) | (first >> 32U) << (8 * second_half_at);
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

  /// Only the top bits of its hash are good.
  [[nodiscard, gnu::always_inline]] token_key make_narrow_key(std::uint64_t first,
                                                              std::uint64_t tag) const {
    return {first, 0, 0, tag, (fold(first ^ seeds_[0], seeds_[1]) + tag) * seeds_[2]};
  }

  [[nodiscard, gnu::always_inline]] token_key key_of(std::uint64_t token) const {
    return make_key(token, 0, 0, 1);
  }

  [[nodiscard, gnu::always_inline]] token_key key_of(std::string_view token) const {
    std::size_t const size = token.size();
    if (size > sizeof(token_bytes)) [[unlikely]]
      return make_key(hash_long(token.data(), size), 0, size, token_key::long_tag);
    static constexpr char zeros[16]{};
    char const* const source = choose(size > token_key::narrow_bytes, token.data(), zeros + 8);
    return make_key(pack_first(token.data(), size), word_at<std::uint64_t>(source + size / 2 - 4),
                    word_at<std::uint64_t>(source + size - 8), size + 1);
  }

  [[nodiscard, gnu::always_inline]] token_key narrow_key_of(std::uint64_t token) const {
    return make_narrow_key(token, 1);
  }

  /// A token that is too long is cut short, but by its tag it still differs from all that fit.
  [[nodiscard, gnu::always_inline]] token_key narrow_key_of(std::string_view token) const {
    return make_narrow_key(pack_first(token.data(), token.size()), token.size() + 1);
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
