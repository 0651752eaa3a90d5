#pragma once

#include <sinter/core/simd.hpp>

// Between the flags of a tile, which take a byte each, and Arrow's bits.

namespace sinter::detail {

/// A flag for each of 64 bits.
[[gnu::always_inline]] inline void spread_bits(std::uint64_t bits, bool* flags) {
#if XSIMD_WITH_AVX512BW
  _mm512_storeu_si512(flags, _mm512_maskz_set1_epi8(bits, 1));
#else
#pragma GCC unroll 8
  for (std::size_t first = 0; first < 64; first += 8) {
    // Each byte keeps one bit of eight copies, and the sum carries that bit to its top.
    std::uint64_t const copies = (bits >> first & 0xFFU) * 0x0101010101010101U;
    std::uint64_t const tops = (copies & 0x8040201008040201U) + 0x7F7F7F7F7F7F7F7FU;
    std::uint64_t const eight = tops >> 7U & 0x0101010101010101U;
    std::memcpy(flags + first, &eight, sizeof eight);
  }
#endif
}

/// Packs flags into bytes, lowest bit first. The rest of the last byte is 0.
inline void pack_flags(bool const* flags, std::size_t count, std::uint8_t* bytes) {
  auto const* const given = reinterpret_cast<char const*>(flags);
  std::size_t first = 0;
  for (; first + 64 <= count; first += 64) {
    std::uint64_t const bits = equal_bits(given + first, 1);
    std::memcpy(bytes + first / 8, &bits, sizeof bits);
  }
  if (first == count) return;
  char rest[64]{};
  std::memcpy(rest, given + first, count - first);
  std::uint64_t const bits = equal_bits(rest, 1);
  std::memcpy(bytes + first / 8, &bits, (count - first + 7) / 8);
}

}  // namespace sinter::detail
