#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace sinter::detail::arrow_io {

inline bool is_ascii(std::string_view text) {
  std::uint64_t seen = 0;
  std::size_t at = 0;
  for (std::uint64_t word = 0; at + sizeof word <= text.size(); at += sizeof word) {
    std::memcpy(&word, text.data() + at, sizeof word);
    seen |= word;
  }
  for (; at < text.size(); ++at) seen |= static_cast<unsigned char>(text[at]);
  return (seen & 0x8080808080808080U) == 0;
}

inline constexpr std::size_t utf8_block_bytes = 32;

/// Judges each byte of a block by the three before it, with no branch, so that it is vectorised.
inline bool is_utf8_block(unsigned char const* bytes) {
  unsigned char faults = 0;
  for (std::size_t i = 0; i < utf8_block_bytes; ++i) {
    unsigned char const* const at = bytes + i;
    unsigned char const byte = at[0];
    unsigned char const last = at[-1];
    int const must_continue = int{last >= 0xC0} | int{at[-2] >= 0xE0} | int{at[-3] >= 0xF0};
    int const continues = int{(byte & 0xC0) == 0x80};
    int const is_overlong = int{(byte & 0xFE) == 0xC0} | (int{last == 0xE0} & int{byte < 0xA0}) |
                            (int{last == 0xF0} & int{byte < 0x90});
    int const is_surrogate = int{last == 0xED} & int{byte >= 0xA0};
    int const is_too_high = int{byte > 0xF4} | (int{last == 0xF4} & int{byte >= 0x90});
    faults |= static_cast<unsigned char>((must_continue ^ continues) | is_overlong | is_surrogate |
                                         is_too_high);
  }
  return faults == 0;
}

/// By RFC 3629: no overlong form, no surrogate, and nothing past U+10FFFF.
[[gnu::noinline]] inline bool is_utf8(std::string_view text) {
  // The zeros after the end show a character that is cut short.
  for (std::size_t at = 0; at <= text.size(); at += utf8_block_bytes) {
    char padded[3 + utf8_block_bytes];
    char const* block = text.data() + at;
    if (at == 0 || at + utf8_block_bytes > text.size()) {
      std::size_t const before = at == 0 ? 0 : 3;
      std::memset(padded, 0, sizeof padded);
      text.copy(padded + 3 - before, before + utf8_block_bytes, at - before);
      block = padded + 3;
    }
    if (!is_utf8_block(reinterpret_cast<unsigned char const*>(block))) return false;
  }
  return true;
}

}  // namespace sinter::detail::arrow_io
