#pragma once

#include <sinter/analyzers/token_list.hpp>
#include <sinter/expr/combine.hpp>

namespace sinter {

struct approximate_vocabulary_options {
  /// How many tokens to keep, from 1 to 200,000.
  std::int64_t top_k = 0;
};

namespace combiners {

template <class T>
struct frequent_tokens {
  detail::token_counts<T> counts;
  /// What has been taken from every count.
  std::int64_t discount = 0;

  void write(byte_writer& out) const { out(counts, discount); }
  void read(byte_reader& in) { in(counts, discount); }
};

/// Misra and Gries's summary. When it has too many tokens, the (TopK + 1)th count is taken from
/// all. Each such step removes at least TopK + 1 times that count, which bounds the discount by n /
/// (TopK + 1).
template <class T, std::int64_t TopK>
struct approximate_vocabulary {
  using State = frequent_tokens<T>;
  static constexpr std::string_view name = "approximate_vocabulary";
  static constexpr int version = 1;
  static constexpr attribute attributes[] = {{"top_k", TopK}};

  static void add(State& state, std::span<T const> batch) {
    state.counts.add(batch);
    shrink_if_full(state);
  }
  static void merge(State& into, State&& from) {
    into.counts.merge(std::move(from.counts));
    into.discount += from.discount;
    shrink_if_full(into);
  }
  static token_list<T> extract(State const& state) {
    return {state.counts, kept, 0, state.discount};
  }

 private:
  static constexpr auto kept = static_cast<std::size_t>(TopK);

  /// Waiting for twice the tokens makes shrinking cheap for each one.
  static void shrink_if_full(State& state) {
    if (state.counts.size() <= std::max<std::size_t>(2 * kept, 4096)) return;
    std::int64_t const cut = state.counts.count_at_rank(kept);
    detail::token_counts<T> survivors;
    survivors.add_all(state.counts, cut);
    state = {std::move(survivors), state.discount + cut};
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

/// About the `top_k` commonest tokens, in bounded memory. It is exact if there are no more than
/// that. Otherwise it holds every token with over 1 / (top_k + 1) of the rows, and its counts are
/// too high by at most that many.
template <approximate_vocabulary_options Options = approximate_vocabulary_options{}, class X>
constexpr auto approximate_vocabulary(X /*x*/) {
  if constexpr (!token_expression<X> || !row_expression<X>) {
    return detail::analyzer_mistake<"approximate_vocabulary", detail::need::tokens, X>{};
  } else if constexpr (Options.top_k < 1 || Options.top_k > 200'000) {
    return mistake<mistakes::bad_approximate_top_k<detail::subject_of<X>, Options.top_k>>{};
  } else {
    return statistic_t<combiners::approximate_vocabulary<value_t<X>, Options.top_k>, X>{};
  }
}

}  // namespace sinter
