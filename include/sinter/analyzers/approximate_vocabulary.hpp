#pragma once

#include <sinter/analyzers/ranked_counts.hpp>
#include <sinter/analyzers/token_selection.hpp>
#include <sinter/analyzers/token_weights.hpp>
#include <sinter/expr/combine.hpp>
#include <sinter/expr/roles.hpp>

namespace sinter {

struct approximate_vocabulary_options {
  /// How many tokens to keep, from 1 to 200,000.
  std::int64_t top_k = 0;
  /// These come first, whatever the data, and on top of `top_k`.
  listed_tokens reserved_tokens{};
};

namespace combiners {

template <class T>
struct frequent_tokens {
  detail::token_counts<T> counts;
  /// What has been taken from every count.
  std::int64_t discount = 0;

  /// Each chunk starts afresh. If its first tokens are varied, it takes all its room at once.
  void add(std::span<T const> tokens) {
    std::size_t const sampled = counts.size() == 0 ? std::min(tokens.size(), detail::token_run) : 0;
    counts.add(tokens.first(sampled));
    if (sampled != 0 && 2 * counts.size() > sampled) counts.reserve(tokens.size());
    counts.add(tokens.subspan(sampled));
  }

  /// Takes the count of this rank from all.
  void cut_at(std::size_t rank) {
    std::int64_t const cut = counts.count_at_rank(rank);
    detail::token_counts<T> survivors;
    survivors.reserve_like(counts);
    survivors.add_all(counts, cut);
    *this = {std::move(survivors), discount + cut};
  }
  [[nodiscard]] detail::ranked_counts<T> ranked(detail::token_limits const& limits) const {
    return {counts, limits.depth(), 0, discount};
  }

  void write(byte_writer& out) const { out(counts, discount); }
  void read(byte_reader& in) { in(counts, discount); }
};

/// The same with weights for counts.
template <class T>
struct heavy_tokens {
  using total = detail::weighted_total<double>;

  detail::token_weights<T, total> counts;
  double discount = 0;

  template <class W>
  void add(std::span<T const> tokens, std::span<W const> weights) {
    counts.add(tokens, weights);
  }

  void cut_at(std::size_t rank) {
    std::vector<detail::scored_token<T>> all = counts.scored();
    auto const at_rank = all.begin() + static_cast<std::ptrdiff_t>(rank);
    std::nth_element(all.begin(), at_rank, all.end(),
                     [](auto const& a, auto const& b) { return a.score > b.score; });
    double const cut = at_rank->score;
    std::erase_if(all, [=](auto const& each) { return each.score <= cut; });

    detail::token_weights<T, total> survivors;
    survivors.add(
        all.size(), [&](std::size_t i) { return all[i].token; },
        [&](std::size_t i) { return total{all[i].count, all[i].score - cut}; });
    *this = {std::move(survivors), discount + cut};
  }
  [[nodiscard]] auto ranked(detail::token_limits const& limits) const {
    return detail::ranked_tokens(counts.scored(discount), limits);
  }

  void write(byte_writer& out) const { out(counts, discount); }
  void read(byte_reader& in) { in(counts, discount); }
};

/// Misra and Gries's summary. When it has too many tokens, the (TopK + 1)th count is taken from
/// all. Each such step removes at least TopK + 1 times that count, which bounds the discount by n /
/// (TopK + 1). `W` is one type, or none if there are no weights.
template <class T, std::int64_t TopK, class Reserved, class... W>
struct approximate_vocabulary {
  static constexpr bool is_weighted = sizeof...(W) != 0;
  using State = std::conditional_t<is_weighted, heavy_tokens<T>, frequent_tokens<T>>;
  using rule = detail::token_rule<detail::token_limits{{TopK}}, Reserved, detail::no_key>;
  static constexpr std::string_view name =
      is_weighted ? "weighted_approximate_vocabulary" : "approximate_vocabulary";
  static constexpr int version = 1;
  static constexpr std::span<attribute const> attributes = rule::attributes;

  static void add(State& state, std::span<T const> batch, std::span<W const>... weights) {
    state.add(batch, weights...);
    shrink_if_full(state);
  }
  static void merge(State& into, State&& from) {
    into.counts.merge(std::move(from.counts));
    into.discount += from.discount;
    shrink_if_full(into);
  }
  static token_list<T> extract(State const& state) {
    return rule::template select<T>(state.ranked(rule::limits), is_weighted);
  }

 private:
  /// Waiting for four times the tokens makes shrinking cheap for each one.
  static void shrink_if_full(State& state) {
    constexpr auto kept = static_cast<std::size_t>(TopK);
    if (state.counts.size() > std::max<std::size_t>(4 * kept, 4096)) state.cut_at(kept);
  }
};

}  // namespace combiners

namespace mistakes {

template <text Column, std::int64_t TopK>
struct bad_approximate_top_k {
  static_assert(accepts<Column>,
                "sinter: an approximate vocabulary needs a .top_k from 1 to 200000; write for "
                "example <{.top_k = 1000}>");
};

}  // namespace mistakes

namespace detail {

template <text Function, auto Options, class X, class... Weights>
constexpr auto find_approximate_vocabulary() {
  if constexpr (!token_expression<X> || !row_expression<X>) {
    return found<analyzer_mistake<Function, need::vocabulary_tokens, X>>{};
  } else if constexpr (!std::is_void_v<weights_mistake<Function, Weights...>>) {
    return found<weights_mistake<Function, Weights...>>{};
  } else if constexpr (Options.top_k < 1 || Options.top_k > 200'000) {
    return found<mistake<mistakes::bad_approximate_top_k<subject_of<X>, Options.top_k>>>{};
  } else if constexpr (!reserves_well<Options, value_t<X>>) {
    return found<mistake<mistakes::bad_reserved_tokens<subject_of<X>>>>{};
  } else {
    using summary =
        combiners::approximate_vocabulary<value_t<X>, Options.top_k, reserved_in<Options>,
                                          value_t<typename Weights::expression>...>;
    return found<statistic_t<summary, X, typename Weights::expression...>>{};
  }
}

template <text Function, auto Options, class X, class... Weights>
using approximate_vocabulary_t =
    typename decltype(find_approximate_vocabulary<Function, Options, X, Weights...>())::type;

}  // namespace detail

/// About the `top_k` commonest tokens, or with `weights(w)` the heaviest, in bounded memory. It is
/// exact if there are no more than that. Otherwise it holds every token with over 1 / (top_k + 1)
/// of the total, and its counts, or its scores, are too high by at most that much.
template <approximate_vocabulary_options Options = approximate_vocabulary_options{}, class X,
          class... Weights>
constexpr auto approximate_vocabulary(X /*x*/, Weights... /*weights*/) {
  return detail::approximate_vocabulary_t<"approximate_vocabulary", Options, X, Weights...>{};
}

}  // namespace sinter
