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

/// By RFC 3629: no overlong form, no surrogate, and nothing past U+10FFFF.
inline bool is_utf8(std::string_view text) {
  auto const is_in = [&](std::size_t at, unsigned low, unsigned high) {
    return at < text.size() && static_cast<unsigned char>(text[at]) - low <= high - low;
  };
  for (std::size_t at = 0; at < text.size();) {
    unsigned const lead = static_cast<unsigned char>(text[at++]);
    if (lead < 0x80) continue;
    unsigned const low = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
    unsigned const high = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
    if (lead < 0xC2 || lead > 0xF4 || !is_in(at++, low, high)) return false;
    if (lead >= 0xE0 && !is_in(at++, 0x80, 0xBF)) return false;
    if (lead >= 0xF0 && !is_in(at++, 0x80, 0xBF)) return false;
  }
  return true;
}

}  // namespace sinter::detail::arrow_io
