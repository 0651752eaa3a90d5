#pragma once

#include <sinter/core/choose.hpp>
#include <sinter/core/simd.hpp>

#include <cstring>
#include <string_view>

namespace sinter::detail {

#if defined(__AVX512BW__) && defined(__AVX512VL__)
inline constexpr std::size_t most_short_bytes = 32;

[[gnu::always_inline]] inline void copy_short(char const* from, std::size_t size, char* to) {
  auto const chosen = static_cast<__mmask32>((std::uint64_t{1} << size) - 1);
  _mm256_mask_storeu_epi8(to, chosen, _mm256_maskz_loadu_epi8(chosen, from));
}
#else
inline constexpr std::size_t most_short_bytes = 16;

/// By moves that overlap. The size is not 0.
[[gnu::always_inline]] inline void copy_short(char const* from, std::size_t size, char* to) {
  to[0] = from[0];
  to[size / 2] = from[size / 2];
  to[size - 1] = from[size - 1];

  // Under 4 bytes are done by now, and the moves of 4 go elsewhere.
  static constexpr char nothing[4]{};
  char nowhere[4];
  char const* const source = choose(size >= 4, from, +nothing);
  char* const target = choose(size >= 4, to, +nowhere);
  auto const last = choose<std::size_t>(size >= 4, size - 4, 0);
  std::size_t const step = std::size_t{size >= 8} * 4;
  std::memcpy(target, source, 4);
  std::memcpy(target + step, source + step, 4);
  std::memcpy(target + last - step, source + last - step, 4);
  std::memcpy(target + last, source + last, 4);
}
#endif

/// Copies text, and returns the end of the copy. Words have sizes that cannot be predicted, so they
/// go without the call and the branches of `memcpy`.
[[gnu::always_inline]] inline char* copy_text(std::string_view text, char* to) {
  if (text.size() - 1 < most_short_bytes) {
    copy_short(text.data(), text.size(), to);
  } else if (!text.empty()) {
    char const* from = text.data();
    asm("" : "+r"(from));  // or GCC warns of short arrays, whose text never comes this way
    std::memcpy(to, from, text.size());
  }
  return to + text.size();
}

}  // namespace sinter::detail
