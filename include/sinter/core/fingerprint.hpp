#pragma once

#include <cstdint>
#include <string_view>

namespace sinter {

/// A hash of structure, computed at compile time. Saved files hold fingerprints, so these two
/// functions are part of the file format and never change.
using fingerprint = std::uint64_t;

/// Folds `value` into `seed`. The order of folding matters.
constexpr fingerprint mix(fingerprint seed, std::uint64_t value) {
  seed = (seed * 0x9E3779B97F4A7C15U + 0xD1B54A32D192ED03U) ^ value;
  seed = (seed ^ (seed >> 32U)) * 0xBF58476D1CE4E5B9U;
  return seed ^ (seed >> 29U);
}

constexpr fingerprint fingerprint_of(std::string_view text) {
  char const* const bytes = text.data();
  auto const size = text.size();
  fingerprint hash = 0xCBF29CE484222325U;  // FNV-1a
  for (std::size_t i = 0; i < size; ++i) {
    hash = (hash ^ static_cast<unsigned char>(bytes[i])) * 0x100000001B3U;
  }
  return mix(hash, size);
}

}  // namespace sinter
