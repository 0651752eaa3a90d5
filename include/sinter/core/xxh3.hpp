#pragma once

// First, so that the intrinsics which xxHash also includes come with their warnings off.
#include <sinter/core/simd.hpp>

#ifndef XXH_INLINE_ALL
#define XXH_INLINE_ALL
#endif
#include <xxhash.h>

#include <cstdint>
#include <string_view>

namespace sinter::detail {

/// The one call into xxHash, out of line so that it is compiled once.
[[gnu::noinline]] inline std::uint64_t xxh3(std::string_view bytes, std::uint64_t seed = 0) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

}  // namespace sinter::detail
