#pragma once

#include <sinter/expr/call.hpp>
#include <sinter/expr/operand.hpp>
#include <sinter/mappers/hash.hpp>
#include <sinter/mappers/siphash.hpp>

namespace sinter {

/// `{123, 456}`, as TensorFlow takes it.
struct hash_key {
  std::uint64_t low = 0;
  std::uint64_t high = 0;
  bool is_given = false;

  constexpr hash_key() = default;
  constexpr hash_key(std::uint64_t first, std::uint64_t second)
      : low(first), high(second), is_given(true) {}
};

struct hash_options {
  /// Required. Ids are below this: an int32 up to 2^31 buckets, and an int64 beyond.
  std::int64_t buckets = 0;
  /// Required.
  sinter::hash hash = sinter::hash::unset;
  /// For `hash::siphash`.
  hash_key key{};
};

namespace functions {

template <class T, std::int64_t Buckets, hash Hash, std::uint64_t KeyLow, std::uint64_t KeyHigh>
struct hash_strings : row_function<detail::hashed_id<Buckets>(T), evaluation::guarded> {
  static constexpr std::string_view name = "hash_strings";
  // Labels get into graphs and messages, so they have only a digest of the key.
  static constexpr std::array options{attribute("buckets", Buckets),
                                      attribute("hash", detail::name_of_hash(Hash)),
                                      attribute("key_digest", mix(mix(0, KeyLow), KeyHigh))};
  static constexpr std::span<attribute const> attributes =
      std::span(options).first(Hash == hash::siphash ? 3 : 2);
  static constexpr bool may_be_unknown = false;
  static constexpr bool takes_tokens = true;

  static constexpr std::int64_t cardinality() { return Buckets; }

  static detail::hashed_id<Buckets> eval(T token) {
    return detail::id_below<Buckets>(hash_of(token));
  }

  static void eval_block(detail::hashed_id<Buckets>* ids, std::string_view const* tokens)
    requires(Hash != hash::siphash)
  {
    auto const hashes = detail::hash_block<Hash>(tokens);
    for (std::size_t i = 0; i < block_rows; ++i) ids[i] = detail::id_below<Buckets>(hashes[i]);
  }

 private:
  static std::uint64_t hash_of(T token) {
    if constexpr (Hash == hash::siphash) {
      detail::digit_space digits;
      return detail::siphash(KeyLow, KeyHigh, detail::spelt(token, digits));
    } else {
      return detail::hash_token<Hash>(token);
    }
  }
};

}  // namespace functions

/// The hash of each string modulo `.buckets`. An integer is hashed as decimal text.
template <hash_options Options = hash_options{}, class X>
constexpr auto hash_strings(X /*x*/) {
  constexpr bool is_keyed = Options.hash == hash::siphash;
  if constexpr (!token_expression<X>) {
    return detail::operand_mistake<"hash_strings", detail::need::tokens, X>{};
  } else if constexpr (Options.buckets < 1) {
    return mistake<mistakes::bad_hash_buckets<detail::subject_of<X>, Options.buckets>>{};
  } else if constexpr (is_keyed != Options.key.is_given) {
    return mistake<mistakes::unusable_hash<detail::subject_of<X>, hash::siphash>>{};
  } else if constexpr (!is_keyed && !detail::hash_available<Options.hash, X>) {
    return mistake<mistakes::unusable_hash<detail::subject_of<X>, Options.hash>>{};
  } else {
    return call<functions::hash_strings<value_t<X>, Options.buckets, Options.hash, Options.key.low,
                                        Options.key.high>,
                X>{};
  }
}

}  // namespace sinter
