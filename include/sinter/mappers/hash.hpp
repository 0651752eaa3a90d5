#pragma once

#include <sinter/core/element.hpp>
#include <sinter/core/xxh3.hpp>

#include <charconv>
#include <cstdint>
#include <string_view>

namespace sinter {

/// The hash behind hashed ids. There is no default, since the wrong one silently breaks a model.
enum class hash : std::uint8_t {
  unset,
  /// XXH3, 64 bits, with no seed.
  xxh3,
  /// FarmHash's Fingerprint64, which gives TensorFlow's ids. Include <sinter/mappers/farmhash.hpp>.
  farmhash,
};

namespace detail {

template <hash Hash>
struct hasher;

template <>
struct hasher<hash::xxh3> {
  static std::uint64_t of(std::string_view bytes) { return xxh3(bytes); }
};

/// Integers are hashed as decimal text, as TensorFlow does.
template <hash Hash, class T>
std::uint64_t hash_token(T token) {
  if constexpr (integer<T>) {
    char digits[24];
    return hasher<Hash>::of({digits, std::to_chars(digits, digits + sizeof digits, token).ptr});
  } else {
    return hasher<Hash>::of(token);
  }
}

}  // namespace detail
}  // namespace sinter
