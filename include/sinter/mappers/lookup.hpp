#pragma once

#include <sinter/analyzers/approximate_vocabulary.hpp>
#include <sinter/analyzers/vocabulary.hpp>
#include <sinter/expr/call.hpp>
#include <sinter/mappers/hash.hpp>
#include <sinter/mappers/supplied_vocabulary.hpp>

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
  double frequency_threshold = 0;
  double mutual_info_threshold = detail::no_threshold;
  bool use_adjusted_mutual_info = false;
  double min_diff_from_avg = -1;
  std::int64_t coverage_top_k = unlimited;
  double coverage_frequency_threshold = 0;
  double coverage_mutual_info_threshold = detail::no_threshold;
  listed_tokens reserved_tokens{};
  bool fingerprint_shuffle = false;
  std::int32_t default_value = -1;
  std::int32_t num_oov_buckets = 0;
  sinter::hash hash = sinter::hash::unset;
};

/// `approximate_vocabulary_options` and `lookup_options` in one.
struct approximate_lookup_options {
  std::int64_t top_k = 0;
  listed_tokens reserved_tokens{};
  std::int32_t default_value = -1;
  std::int32_t num_oov_buckets = 0;
  sinter::hash hash = sinter::hash::unset;
};

namespace functions {

/// The ids of unknown tokens stay where the first fit put them. Tokens that `refit` appends go
/// round them: after the buckets, or past a default that is not already some token's id.
template <class T, std::int32_t Default, std::int32_t Buckets, hash Hash>
struct lookup : row_function<std::int32_t(T, token_list<T>), evaluation::whole_tile> {
  using token = T;
  static constexpr std::string_view name = "lookup";
  static constexpr std::array options{attribute("default_value", Default),
                                      attribute("num_oov_buckets", Buckets),
                                      attribute("hash", detail::name_of_hash(Hash))};
  /// Only those that are set, which keeps labels short.
  static constexpr std::span<attribute const> attributes =
      std::span(options).first(Buckets == 0 ? 1 : 3).subspan(Default == -1 ? 1 : 0);
  static constexpr bool may_be_unknown = Buckets == 0 && Default < 0;

  static constexpr bool uses_settings = true;

  [[gnu::always_inline]] static std::int32_t eval(call_site const& at, T given,
                                                  token_list<T> const& tokens) {
    auto const retry = [&](T unknown) __attribute__((always_inline)) {
      return second_try(-1, unknown, tokens, at);
    };
    return id_at(tokens.id_or(given, retry), given, gap_in(tokens), at);
  }

  static void eval_tile(call_site const& at, std::span<T const> rows, token_list<T> const& tokens,
                        std::int32_t* ids) {
    tokens.ids_of(rows, ids);
    if (!integer<T> && at.settings.trims) {
      for (std::size_t i = 0; i < rows.size(); ++i)
        ids[i] = second_try(ids[i], rows[i], tokens, at);
    }
    gap const unknown = gap_in(tokens);
    for (std::size_t i = 0; i < rows.size(); ++i) ids[i] = id_at(ids[i], rows[i], unknown, at);
  }

  static std::int64_t cardinality(token_list<T> const& tokens) {
    gap const unknown = gap_in(tokens);
    return std::max(std::ssize(tokens), std::int64_t{unknown.first}) + unknown.size;
  }

  /// The way back. The id of an unknown token names none.
  static maybe<T> token_with(std::int64_t id, token_list<T> const& tokens) {
    gap const unknown = gap_in(tokens);
    if (id >= unknown.first) {
      if (id - unknown.first < unknown.size) return {{}, false};
      id -= unknown.size;
    }
    if (id < 0 || id >= std::ssize(tokens)) return {{}, false};
    return {tokens[static_cast<std::size_t>(id)], true};
  }

 private:
  /// The ids that only unknown tokens get.
  struct gap {
    std::int32_t first;
    std::int32_t size;
  };

  [[gnu::always_inline]] static gap gap_in(token_list<T> const& tokens) {
    auto const original = static_cast<std::int32_t>(tokens.original_size());
    if constexpr (Buckets != 0) return {original, Buckets};
    return Default >= 0 && Default >= original ? gap{Default, 1} : gap{0, 0};
  }

  [[gnu::always_inline]] static std::int32_t second_try(std::int32_t place, T given,
                                                        token_list<T> const& tokens,
                                                        call_site const& at) {
    return detail::or_without_padding(place, given, at.settings,
                                      [&tokens](T bare) { return tokens.id_of(bare); });
  }

  [[gnu::always_inline]] static std::int32_t id_at(std::int32_t place, [[maybe_unused]] T given,
                                                   gap unknown,
                                                   [[maybe_unused]] call_site const& at) {
    if constexpr (Buckets == 0) {
      if (Default != -1 && place < 0) return Default;
    } else if (place < 0) {
      auto const bucket =
          detail::hash_token<Hash>(detail::as_fitted(given, at.settings)) % std::uint64_t{Buckets};
      return unknown.first + static_cast<std::int32_t>(bucket);
    }
    return place >= unknown.first ? place + unknown.size : place;
  }
};

/// A row's tokens are looked up together, so that their cache misses overlap.
template <class Lookup, class Cell,
          class Ids = std::conditional_t<vec_cell<Cell>, vec<std::int32_t>, list<std::int32_t>>>
struct lookup_items : detail::wrapper_of<Lookup, Ids(Cell, token_list<item_of<Cell>>)> {
  static constexpr bool uses_workspace = true;
  static constexpr bool uses_settings = true;
  static constexpr bool maps_items = true;
  static constexpr bool copies_inputs = true;

  static Ids eval(call_site const& at, Cell row, token_list<item_of<Cell>> const& tokens) {
    auto* const ids = at.memory->allocate<std::int32_t>(row.size());
    Lookup::eval_tile(at, {row.data(), row.size()}, tokens, ids);
    return {ids, row.size()};
  }
};

}  // namespace functions

namespace mistakes {

template <text Column, std::int32_t Buckets>
struct bad_oov_buckets {
  static_assert(accepts<Column>,
                "sinter: .num_oov_buckets must be from 0 to 2^30; leave it out for none");
};

}  // namespace mistakes

namespace detail {

template <std::int32_t Default, std::int32_t Buckets, hash Hash, class X, class Vocabulary>
constexpr auto find_lookup() {
  if constexpr (reported<Vocabulary>) {
    return found<Vocabulary>{};
  } else if constexpr (!token_expression<X>) {
    return found<operand_mistake<"apply_vocabulary", need::vocabulary_tokens, X>>{};
  } else if constexpr (!vocabulary_expression<Vocabulary, value_t<X>>) {
    return found<mistake<mistakes::not_a_vocabulary<subject_of<X>>>>{};
  } else if constexpr (Buckets < 0 || Buckets > (1 << 30)) {
    return found<mistake<mistakes::bad_oov_buckets<subject_of<X>, Buckets>>>{};
  } else if constexpr (Buckets > 0 && !hash_available<Hash, X>) {
    return found<mistake<mistakes::unusable_hash<subject_of<X>, Hash>>>{};
  } else {
    using function = functions::lookup<value_t<X>, Buckets == 0 ? Default : -1, Buckets,
                                       Buckets == 0 ? hash::unset : Hash>;
    using tokens = as_token_list<value_t<X>, Vocabulary>;
    if constexpr (sequence_expression<X>) {
      return found<call<functions::lookup_items<function, cell_t<X>>, X, tokens>>{};
    } else {
      return found<call<function, X, tokens>>{};
    }
  }
}

template <auto Options, class X, class Vocabulary>
using lookup_t = typename decltype(find_lookup<Options.default_value, Options.num_oov_buckets,
                                               Options.hash, X, Vocabulary>())::type;

}  // namespace detail

/// The id of each token, as an int32. The vocabulary is fitted or supplied.
template <lookup_options Options = lookup_options{}, class X, class Vocabulary>
constexpr auto apply_vocabulary(X /*x*/, Vocabulary /*vocabulary*/) {
  return detail::lookup_t<Options, X, Vocabulary>{};
}

/// `apply_vocabulary` with the vocabulary of x.
template <vocabulary_lookup_options Options = vocabulary_lookup_options{}, class X, class... Extra>
constexpr auto compute_and_apply_vocabulary(X /*x*/, Extra... /*roles*/) {
  using tokens = detail::vocabulary_t<"compute_and_apply_vocabulary", Options, X, Extra...>;
  return detail::lookup_t<Options, X, tokens>{};
}

/// `apply_vocabulary` with the approximate vocabulary of x.
template <approximate_lookup_options Options = approximate_lookup_options{}, class X,
          class... Weights>
constexpr auto compute_and_apply_approximate_vocabulary(X /*x*/, Weights... /*weights*/) {
  using tokens = detail::approximate_vocabulary_t<"compute_and_apply_approximate_vocabulary",
                                                  Options, X, Weights...>;
  return detail::lookup_t<Options, X, tokens>{};
}

}  // namespace sinter
