#pragma once

#include <sinter/analyzers/ranked_counts.hpp>
#include <sinter/analyzers/token_labels.hpp>
#include <sinter/expr/call.hpp>

// The three ways to count tokens. Each is a combiner without an `extract`, which the vocabularies
// of a column share. All are exact in any order. `ranked` gives the tokens that can matter, best
// first.

namespace sinter {
namespace combiners {

template <class T>
struct count_tokens {
  using State = detail::token_counts<T>;
  using shared = count_tokens;
  static constexpr std::string_view name = "token_counts";
  static constexpr std::string_view vocabulary_name = "vocabulary";
  static constexpr int version = 1;
  static constexpr bool order_free = true;
  static constexpr bool packed_by_tft = false;

  static void add(State& counts, std::span<T const> batch) { counts.add(batch); }
  static void add_repeated(State& counts, std::span<T const> tokens, std::int64_t const* times) {
    counts.add(tokens, times);
  }
  static void merge(State& into, State&& from) { into.merge(std::move(from)); }

  static detail::ranked_counts<T> ranked(State const& counts, detail::token_limits const& limits) {
    return {counts, limits.depth(), static_cast<std::int64_t>(limits.least_frequency())};
  }
};

template <class T, class W>
struct weigh_tokens {
  using State = detail::token_weights<T, detail::weighted_total<detail::weight_sum>>;
  using shared = weigh_tokens;
  static constexpr std::string_view name = "token_weights";
  static constexpr std::string_view vocabulary_name = "weighted_vocabulary";
  static constexpr int version = 1;
  static constexpr bool order_free = true;
  static constexpr bool packed_by_tft = false;

  static void add(State& state, std::span<T const> tokens, std::span<W const> weights) {
    state.add(tokens, weights);
  }
  static void merge(State& into, State const& from) { into.merge(from); }

  static auto ranked(State const& state, detail::token_limits const& limits) {
    return detail::ranked_tokens(state.scored(), limits);
  }
};

/// It takes whole rows, since a row without tokens still counts for its label. `W` is one type, or
/// none if the rows have no weights.
template <class T, class Label, class... W>
struct label_tokens {
  using total = std::conditional_t<sizeof...(W) == 0, detail::plain_total,
                                   detail::weighted_total<detail::weight_sum>>;
  using State = detail::token_labels<T, Label, total>;
  using shared = label_tokens;
  static constexpr std::string_view name = "token_labels";
  static constexpr std::string_view vocabulary_name = "labelled_vocabulary";
  static constexpr int version = 1;
  static constexpr bool order_free = true;
  static constexpr bool packed_by_tft = false;

  static void add(State& state, std::span<list<T> const> rows, std::span<Label const> labels,
                  std::span<W const>... weights) {
    state.add(rows, labels,
              [=]([[maybe_unused]] std::size_t row) { return total::once(weights[row]...); });
    (state.add_weightless(std::count(weights.begin(), weights.end(), W{0})), ...);
  }
  static void merge(State& into, State const& from) { into.merge(from); }

  static auto ranked(State const& state, detail::token_limits const& limits,
                     fit_settings settings = {}) {
    return detail::ranked_tokens(state.scored(limits, settings), limits);
  }
};

}  // namespace combiners

namespace functions {

/// A row's values as a list, which is empty if the row is missing.
template <class Cell>
struct as_list : row_function<list<item_of<Cell>>(maybe<Cell>), evaluation::guarded> {
  static constexpr std::string_view name = "as_list";
  static constexpr bool uses_workspace = true;

  static list<item_of<Cell>> eval([[maybe_unused]] workspace& memory, maybe<Cell> row) {
    if (!row.present) return {};
    if constexpr (sequence<Cell>) {
      return {row.value.data(), row.value.size()};
    } else {
      return {std::construct_at(memory.allocate<Cell>(1), row.value), 1};
    }
  }
};

}  // namespace functions

namespace detail {

template <class X>
struct find_list_rows : found<call<functions::as_list<cell_t<X>>, X>> {};

template <class X>
  requires(list_cell<cell_t<X>> && !X::value::optional)
struct find_list_rows<X> : found<X> {};

/// X as a list in every row.
template <class X>
using list_rows = typename find_list_rows<X>::type;

}  // namespace detail
}  // namespace sinter
