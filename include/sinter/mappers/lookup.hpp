#pragma once

#include <sinter/analyzers/approximate_vocabulary.hpp>
#include <sinter/analyzers/vocabulary.hpp>
#include <sinter/expr/call.hpp>
#include <sinter/mappers/hash.hpp>

namespace sinter {

struct lookup_options {
  /// The id of an unknown token, if there are no buckets.
  std::int32_t default_value = -1;
  /// Unknown tokens get the vocabulary's size plus their hash modulo this. At most 2^30.
  std::int32_t num_oov_buckets = 0;
  /// Required with buckets.
  sinter::hash hash = sinter::hash::unset;
};

/// `vocabulary_options` and `lookup_options` in one.
struct vocabulary_lookup_options {
  std::int64_t top_k = unlimited;
  std::int64_t frequency_threshold = 0;
  std::int32_t default_value = -1;
  std::int32_t num_oov_buckets = 0;
  sinter::hash hash = sinter::hash::unset;
};

namespace functions {

template <class T, std::int32_t Default, std::int32_t Buckets, hash Hash>
struct lookup : row_function<std::int32_t(T, token_list<T>), evaluation::whole_tile> {
  static constexpr std::string_view name = "lookup";
  static constexpr std::array options{attribute("default_value", Default),
                                      attribute("num_oov_buckets", Buckets),
                                      attribute("hash", Hash == hash::xxh3 ? "xxh3" : "farmhash")};
  /// Only those that are set, which keeps labels short.
  static constexpr std::span<attribute const> attributes =
      std::span(options).first(Buckets == 0 ? 1 : 3).subspan(Default == -1 ? 1 : 0);

  [[gnu::always_inline]] static std::int32_t eval(T token, token_list<T> const& tokens) {
    return or_unknown(tokens.id_of(token), token, tokens);
  }

  static void eval_tile(std::span<T const> rows, token_list<T> const& tokens, std::int32_t* ids) {
    tokens.ids_of(rows, ids);
    for (std::size_t i = 0; i < rows.size(); ++i) ids[i] = or_unknown(ids[i], rows[i], tokens);
  }

 private:
  [[gnu::always_inline]] static std::int32_t or_unknown(std::int32_t id, T token,
                                                        token_list<T> const& tokens) {
    if constexpr (Buckets == 0) {
      return Default == -1 || id >= 0 ? id : Default;
    } else {
      if (id >= 0) return id;
      return static_cast<std::int32_t>(tokens.size() +
                                       detail::hash_token<Hash>(token) % std::uint64_t{Buckets});
    }
  }
};

}  // namespace functions

namespace mistakes {

template <text Column>
struct not_a_vocabulary {
  static_assert(accepts<Column>,
                "sinter: apply_vocabulary needs a vocabulary of the same token type; pass "
                "vocabulary(x) or approximate_vocabulary<{.top_k = 1000}>(x)");
};

template <text Column, std::int32_t Buckets, hash Hash>
struct bad_lookup_options {
  static constexpr bool counted = Buckets >= 0 && Buckets <= (1 << 30);
  static_assert(counted, "sinter: .num_oov_buckets must be from 0 to 2^30; leave it out for none");
  static_assert(!counted || Hash != hash::unset,
                "sinter: OOV buckets must name their hash; add .hash = sinter::hash::xxh3, or "
                "sinter::hash::farmhash for TensorFlow's ids");
  static_assert(!counted || Hash == hash::unset,
                "sinter: FarmHash is not available; include <sinter/mappers/farmhash.hpp> and link "
                "with -lfarmhash");
};

}  // namespace mistakes

namespace detail {

template <hash Hash, class Unused>
concept hash_available = requires { sizeof(std::conditional_t<true, hasher<Hash>, Unused>); };

template <std::int32_t Default, std::int32_t Buckets, hash Hash, class X, class Vocabulary>
constexpr auto find_lookup() {
  if constexpr (reported<Vocabulary>) {
    return found<Vocabulary>{};
  } else if constexpr (!token_expression<X>) {
    return found<operand_mistake<"apply_vocabulary", need::tokens, X>>{};
  } else if constexpr (!requires {
                         requires std::same_as<value_t<Vocabulary>, token_list<value_t<X>>>;
                       }) {
    return found<mistake<mistakes::not_a_vocabulary<subject_of<X>>>>{};
  } else if constexpr (Buckets < 0 || Buckets > (1 << 30) ||
                       (Buckets > 0 && !hash_available<Hash, X>)) {
    return found<mistake<mistakes::bad_lookup_options<subject_of<X>, Buckets, Hash>>>{};
  } else if constexpr (Buckets == 0) {
    return found<call<functions::lookup<value_t<X>, Default, 0, hash::unset>, X, Vocabulary>>{};
  } else {
    return found<call<functions::lookup<value_t<X>, -1, Buckets, Hash>, X, Vocabulary>>{};
  }
}

template <auto Options, class X, class Vocabulary>
using lookup_t = typename decltype(find_lookup<Options.default_value, Options.num_oov_buckets,
                                               Options.hash, X, Vocabulary>())::type;

}  // namespace detail

/// The id of each token, as an int32.
template <lookup_options Options = lookup_options{}, class X, class Vocabulary>
constexpr auto apply_vocabulary(X /*x*/, Vocabulary /*vocabulary*/) {
  return detail::lookup_t<Options, X, Vocabulary>{};
}

/// `apply_vocabulary` with the vocabulary of x.
template <vocabulary_lookup_options Options = vocabulary_lookup_options{}, class X>
constexpr auto compute_and_apply_vocabulary(X /*x*/) {
  using tokens =
      typename decltype(detail::find_vocabulary<"compute_and_apply_vocabulary", Options.top_k,
                                                Options.frequency_threshold, X>())::type;
  return detail::lookup_t<Options, X, tokens>{};
}

}  // namespace sinter
