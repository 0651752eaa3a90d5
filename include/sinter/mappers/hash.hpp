#pragma once

#include <sinter/analyzers/token_literals.hpp>
#include <sinter/core/xxh3.hpp>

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
  /// SipHash-2-4, which gives TensorFlow's ids with a key. Only `hash_strings` takes it.
  siphash,
};

namespace mistakes {

template <text Column, hash Hash>
struct unusable_hash {
  static_assert(Hash != hash::unset,
                "sinter: OOV buckets must name their hash, as must any hashed id; add .hash = "
                "sinter::hash::xxh3, or sinter::hash::farmhash for TensorFlow's ids");
  static_assert(Hash != hash::farmhash,
                "sinter: FarmHash is not available; include <sinter/mappers/farmhash.hpp> and link "
                "with -lfarmhash");
  static_assert(Hash == hash::unset || Hash == hash::farmhash,
                "sinter: .hash = sinter::hash::siphash and a .key of two integers go together, and "
                "only in hash_strings");
};

template <text Column, std::int64_t Buckets>
struct bad_hash_buckets {
  static_assert(accepts<Column>,
                "sinter: hashed ids need .buckets of at least 1; write for example <{.buckets = "
                "1000, .hash = sinter::hash::xxh3}>");
};

}  // namespace mistakes

namespace detail {

template <hash Hash>
struct hasher;

template <>
struct hasher<hash::xxh3> {
  static std::uint64_t of(std::string_view bytes) { return xxh3(bytes); }
};

/// `Unused` puts off the question until the user's call.
template <hash Hash, class Unused>
concept hash_available = requires { sizeof(std::conditional_t<true, hasher<Hash>, Unused>); };

constexpr std::string_view name_of_hash(hash which) {
  constexpr std::string_view names[] = {"", "xxh3", "farmhash", "siphash"};
  return names[static_cast<int>(which)];
}

/// Integers are hashed as decimal text, as TensorFlow does.
template <hash Hash, class T>
std::uint64_t hash_token(T token) {
  digit_space digits;
  return hasher<Hash>::of(spelt(token, digits));
}

/// The type of ids below `Buckets`.
template <std::int64_t Buckets>
using hashed_id =
    std::conditional_t<(Buckets > std::int64_t{1} << 31U), std::int64_t, std::int32_t>;

}  // namespace detail
}  // namespace sinter
