#pragma once

#include <sinter/analyzers/token_literals.hpp>
#include <sinter/core/tile.hpp>
#include <sinter/core/xxh3.hpp>

#include <array>
#include <bit>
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
  /// For short text the call and the seed would be much of the work.
  [[gnu::flatten]] static std::uint64_t of(std::string_view bytes) {
    return bytes.size() <= 16 ? XXH3_64bits(bytes.data(), bytes.size()) : xxh3(bytes);
  }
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

/// The hashes of a block of strings. A hash branches on the size, which cannot be predicted, so
/// strings of like sizes are taken together.
template <hash Hash>
[[gnu::noinline, gnu::flatten]] std::array<std::uint64_t, block_rows> hash_block(
    std::string_view const* tokens) {
  char kinds[block_rows];
  for (std::size_t i = 0; i < block_rows; ++i) {
    std::size_t const size = tokens[i].size();
    kinds[i] = static_cast<char>(int{size > 3} + int{size > 8} + int{size > 16});
  }
  std::array<std::uint64_t, block_rows> hashes;
#pragma GCC unroll 4
  for (char kind = 0; kind < 4; ++kind) {
    for (std::uint64_t left = equal_bits(kinds, kind); left != 0; left &= left - 1) {
      auto const i = static_cast<std::size_t>(std::countr_zero(left));
      hashes[i] = hasher<Hash>::of(tokens[i]);
    }
  }
  return hashes;
}

/// The type of ids below `Buckets`.
template <std::int64_t Buckets>
using hashed_id =
    std::conditional_t<(Buckets > std::int64_t{1} << 31U), std::int64_t, std::int32_t>;

template <std::int64_t Buckets>
hashed_id<Buckets> id_below(std::uint64_t hashed) {
  return static_cast<hashed_id<Buckets>>(hashed % std::uint64_t{Buckets});
}

}  // namespace detail
}  // namespace sinter
