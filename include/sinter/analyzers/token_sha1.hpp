#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

// SHA-1 (FIPS 180-4). It protects nothing here: it is the order of `fingerprint_shuffle`.

namespace sinter::detail {

/// Compares as the digest's bytes do.
using sha1_digest = std::array<std::uint32_t, 5>;

inline void add_sha1_block(sha1_digest& digest, char const* block) {
  std::uint32_t words[80];
  std::memcpy(words, block, 64);
  for (int i = 0; i < 16; ++i) words[i] = __builtin_bswap32(words[i]);
  for (int i = 16; i < 80; ++i)
    words[i] = std::rotl(words[i - 3] ^ words[i - 8] ^ words[i - 14] ^ words[i - 16], 1);

  auto [a, b, c, d, e] = digest;
  for (int i = 0; i < 80; ++i) {
    constexpr std::uint32_t constants[] = {0x5A827999, 0x6ED9EBA1, 0x8F1BBCDC, 0xCA62C1D6};
    std::uint32_t mixed = b ^ c ^ d;
    if (i / 20 == 0) mixed = (b & c) | (~b & d);
    if (i / 20 == 2) mixed = (b & c) | (b & d) | (c & d);
    std::uint32_t const next = std::rotl(a, 5) + mixed + e + constants[i / 20] + words[i];
    e = d;
    d = c;
    c = std::rotl(b, 30);
    b = a;
    a = next;
  }
  digest = {digest[0] + a, digest[1] + b, digest[2] + c, digest[3] + d, digest[4] + e};
}

inline sha1_digest sha1(std::string_view bytes) {
  sha1_digest digest{0x67452301, 0xEFCDAB89, 0x98BADCFE, 0x10325476, 0xC3D2E1F0};
  std::uint64_t const bits = __builtin_bswap64(8 * bytes.size());
  for (; bytes.size() >= 64; bytes.remove_prefix(64)) add_sha1_block(digest, bytes.data());

  char last[128]{};
  last[bytes.copy(last, 64)] = '\x80';
  std::size_t const end = bytes.size() < 56 ? 64 : 128;
  std::memcpy(last + end - sizeof bits, &bits, sizeof bits);
  for (std::size_t at = 0; at < end; at += 64) add_sha1_block(digest, last + at);
  return digest;
}

}  // namespace sinter::detail
