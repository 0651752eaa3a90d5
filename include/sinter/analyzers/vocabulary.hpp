#pragma once

#include <sinter/analyzers/token_list.hpp>
#include <sinter/expr/combine.hpp>

#include <array>
#include <limits>

namespace sinter {

inline constexpr std::int64_t unlimited = std::numeric_limits<std::int64_t>::max();

struct vocabulary_options {
  /// Keep at most this many tokens, after the threshold. At least 1.
  std::int64_t top_k = unlimited;
  /// Keep only tokens that occur at least this often.
  std::int64_t frequency_threshold = 0;
};

namespace combiners {

template <class T>
struct count_tokens {
  using State = detail::token_counts<T>;
  using shared = count_tokens;
  static constexpr std::string_view name = "token_counts";
  static constexpr int version = 1;
  static constexpr bool order_free = true;
  static constexpr bool packed_by_tft = false;

  static void add(State& counts, std::span<T const> batch) { counts.add(batch); }
  static void merge(State& into, State&& from) { into.merge(std::move(from)); }
};

template <class T, std::int64_t TopK, std::int64_t Threshold>
struct vocabulary : count_tokens<T> {
  static constexpr std::string_view name = "vocabulary";
  static constexpr std::array options{attribute("top_k", TopK),
                                      attribute("frequency_threshold", Threshold)};
  /// Only those that are set, which keeps labels short.
  static constexpr std::span<attribute const> attributes =
      std::span(options).first(Threshold == 0 ? 1 : 2).subspan(TopK == unlimited ? 1 : 0);

  static token_list<T> extract(detail::token_counts<T> const& counts) {
    return {counts, static_cast<std::size_t>(TopK), Threshold};
  }
};

}  // namespace combiners

namespace mistakes {

template <text Column, std::int64_t TopK, std::int64_t FrequencyThreshold>
struct bad_vocabulary_options {
  static_assert(
      accepts<Column>,
      "sinter: a vocabulary needs a .top_k of at least 1 and a .frequency_threshold of at "
      "least 0; leave them out to keep every token");
};

}  // namespace mistakes

namespace detail {

template <text Function, std::int64_t TopK, std::int64_t Threshold, class X>
constexpr auto find_vocabulary() {
  if constexpr (!token_expression<X> || !row_expression<X>) {
    return found<analyzer_mistake<Function, need::tokens, X>>{};
  } else if constexpr (TopK < 1 || Threshold < 0) {
    return found<mistake<mistakes::bad_vocabulary_options<subject_of<X>, TopK, Threshold>>>{};
  } else {
    return found<statistic_t<combiners::vocabulary<value_t<X>, TopK, Threshold>, X>>{};
  }
}

}  // namespace detail

/// The distinct strings or integers as a `token_list`: commonest first, and of equally common ones
/// the greater first.
template <vocabulary_options Options = vocabulary_options{}, class X>
constexpr auto vocabulary(X /*x*/) {
  return typename decltype(detail::find_vocabulary<"vocabulary", Options.top_k,
                                                   Options.frequency_threshold, X>())::type{};
}

}  // namespace sinter
