#pragma once

#include <sinter/analyzers/token_counters.hpp>
#include <sinter/expr/apply.hpp>
#include <sinter/expr/combine.hpp>
#include <sinter/expr/roles.hpp>

#include <array>

namespace sinter {

/// A token's frequency is its count, or its summed weights. `vocabulary_lookup_options` repeats
/// these members.
struct vocabulary_options {
  /// Keep at most this many tokens, after the thresholds. At least 1.
  std::int64_t top_k = unlimited;
  /// Keep only tokens with at least this frequency.
  double frequency_threshold = 0;
  /// With `labels`: keep only tokens with at least this score.
  double mutual_info_threshold = detail::no_threshold;
  /// With `labels`: take from each score what it would be by chance.
  bool use_adjusted_mutual_info = false;
  /// With `labels`: ignore a label whose joint count is nearer than this to the expected one. By
  /// default it goes from 2 for 10,000 rows to 25 for a million.
  double min_diff_from_avg = -1;
  /// With `key_fn`: also keep each key's best tokens, within these limits.
  std::int64_t coverage_top_k = unlimited;
  double coverage_frequency_threshold = 0;
  double coverage_mutual_info_threshold = detail::no_threshold;
  /// These come first, whatever the data, and on top of `top_k`.
  listed_tokens reserved_tokens{};
  /// Order the kept tokens by their SHA-1.
  bool fingerprint_shuffle = false;
};

template <text Name, int Version, class F>
struct key_fn_t {
  using function = F;
  static constexpr std::string_view name = label_of<Name>.text;
  static constexpr int version = Version;
};

/// Groups tokens for coverage: `f(token)` gives a string, an integer or a `bool`. It is named and
/// versioned as in `apply`.
template <text Name, int Version = 1, class F>
constexpr auto key_fn(F const& /*f*/) {
  using problem = detail::mistake_if<!detail::stateless<F>, mistakes::function_with_state<Name>>;
  return detail::unless<problem, key_fn_t<Name, Version, F>>{};
}

namespace combiners {

/// The usual case, which has a short type and no selection to do.
template <class T, std::int64_t TopK, std::int64_t Threshold>
struct vocabulary : count_tokens<T> {
  static constexpr std::string_view name = "vocabulary";
  static constexpr std::array options{attribute("top_k", TopK),
                                      attribute("frequency_threshold", Threshold)};
  /// Only those that are set, which keeps labels short.
  static constexpr std::span<attribute const> attributes =
      std::span(options).first(Threshold == 0 ? 1 : 2).subspan(TopK == unlimited ? 1 : 0);

  static token_list<T> extract(detail::token_counts<T> const& counts) {
    return detail::ranked_counts<T>(counts, static_cast<std::size_t>(TopK), Threshold).to_list();
  }
};

template <class T, class Counter, class Rule>
struct selected_vocabulary : Counter {
  static constexpr std::string_view name = Counter::vocabulary_name;
  static constexpr std::span<attribute const> attributes = Rule::attributes;

  static token_list<T> extract(typename Counter::State const& state,
                               [[maybe_unused]] fit_settings settings = {}) {
    constexpr bool has_scores = !std::is_same_v<Counter, count_tokens<T>>;
    if constexpr (requires { Counter::ranked(state, Rule::limits, settings); }) {
      return Rule::template select<T>(Counter::ranked(state, Rule::limits, settings), has_scores);
    } else {
      return Rule::template select<T>(Counter::ranked(state, Rule::limits), has_scores);
    }
  }
};

}  // namespace combiners

namespace mistakes {

template <text Column>
struct bad_vocabulary_options {
  static_assert(accepts<Column>,
                "sinter: a vocabulary needs a .top_k of at least 1, and a .frequency_threshold "
                "and .min_diff_from_avg of at least 0, for coverage too; leave them out to keep "
                "every token");
};

template <text Column>
struct bad_vocabulary_inputs {
  static_assert(accepts<Column>,
                "sinter: after its tokens a vocabulary takes sinter::weights(w), sinter::labels(y) "
                "and sinter::key_fn<\"name\">(f), each at most once");
};

template <text Column>
struct needs_labels {
  static_assert(accepts<Column>,
                "sinter: the options for mutual information need labels; pass sinter::labels(y) "
                "after the tokens");
};

template <text Column>
struct bad_labels {
  static_assert(accepts<Column>,
                "sinter: a vocabulary needs one label for each row, a string, integer or bool, and "
                "with labels one weight for each row");
};

template <text Column>
struct bad_coverage {
  static_assert(accepts<Column>,
                "sinter: coverage needs both a limit, such as .coverage_top_k, and "
                "sinter::key_fn<\"name\">(f), where f maps a token to a string, integer or bool");
};

}  // namespace mistakes

namespace detail {

/// The further inputs of a vocabulary, by role. One that is not given is void, or `no_key`.
template <class... Extra>
struct vocabulary_inputs {
  using weights = void;
  using labels = void;
  using key = no_key;
  static constexpr bool valid = sizeof...(Extra) == 0;
};

template <class W, class... Rest>
struct vocabulary_inputs<weights_t<W>, Rest...> : vocabulary_inputs<Rest...> {
  using others = vocabulary_inputs<Rest...>;
  using weights = W;
  static constexpr bool valid = others::valid && std::is_void_v<typename others::weights>;
};

template <class Y, class... Rest>
struct vocabulary_inputs<labels_t<Y>, Rest...> : vocabulary_inputs<Rest...> {
  using others = vocabulary_inputs<Rest...>;
  using labels = Y;
  static constexpr bool valid = others::valid && std::is_void_v<typename others::labels>;
};

template <text Name, int Version, class F, class... Rest>
struct vocabulary_inputs<key_fn_t<Name, Version, F>, Rest...> : vocabulary_inputs<Rest...> {
  using others = vocabulary_inputs<Rest...>;
  using key = key_fn_t<Name, Version, F>;
  static constexpr bool valid = others::valid && std::is_same_v<typename others::key, no_key>;
};

/// What is needed of the options, worked out once for all the columns that have them.
template <auto Options>
struct vocabulary_settings {
  static constexpr bool is_frequency(double value) { return value >= 0 && value < 0x1p63; }
  static constexpr bool in_range =
      Options.top_k >= 1 && Options.coverage_top_k >= 1 &&
      is_frequency(Options.frequency_threshold) &&
      is_frequency(Options.coverage_frequency_threshold) &&
      (Options.min_diff_from_avg >= 0 || Options.min_diff_from_avg == -1);
  static constexpr bool covers = Options.coverage_top_k != unlimited ||
                                 Options.coverage_frequency_threshold != 0 ||
                                 Options.coverage_mutual_info_threshold != no_threshold;
  static constexpr bool needs_labels = Options.use_adjusted_mutual_info ||
                                       Options.min_diff_from_avg != -1 ||
                                       Options.mutual_info_threshold != no_threshold ||
                                       Options.coverage_mutual_info_threshold != no_threshold;
  static constexpr bool only_cuts =
      !covers && Options.reserved_tokens.used == 0 && !Options.fingerprint_shuffle;

  static constexpr token_limits limits{
      {Options.top_k, Options.frequency_threshold, Options.mutual_info_threshold},
      {covers ? Options.coverage_top_k : 0, Options.coverage_frequency_threshold,
       Options.coverage_mutual_info_threshold},
      Options.fingerprint_shuffle,
      Options.use_adjusted_mutual_info,
      Options.min_diff_from_avg};

  using reserved = reserved_in<Options>;
  template <class T>
  static constexpr bool reserves = reserves_well<Options, T>;
};

template <class Key, class T>
concept groups_tokens = requires(T token) {
  requires std::is_integral_v<decltype(typename Key::function{}(token))> ||
               std::convertible_to<decltype(typename Key::function{}(token)), std::string_view>;
};

template <class Labels, class Weights>
concept class_labels =
    scalar_expression<Labels> && (token_expression<Labels> || condition_expression<Labels>) &&
    (std::is_void_v<Weights> || scalar_expression<Weights>);

template <class Settings, class X, class Weights, class Labels, class Key>
constexpr auto find_counted_vocabulary() {
  using token = value_t<X>;
  constexpr token_gate gate = Settings::limits.overall;
  if constexpr (std::is_void_v<Weights> && std::is_void_v<Labels> && Settings::only_cuts) {
    constexpr auto whole = static_cast<std::int64_t>(gate.frequency);
    constexpr std::int64_t least = whole + (static_cast<double>(whole) < gate.frequency ? 1 : 0);
    return found<statistic_t<combiners::vocabulary<token, gate.top_k, least>, X>>{};
  } else {
    using rule = token_rule<Settings::limits, typename Settings::reserved, Key>;
    auto const counted_by = []<class Counter, class... Inputs>(found<Counter>, Inputs...) {
      return found<statistic_t<combiners::selected_vocabulary<token, Counter, rule>, Inputs...>>{};
    };
    if constexpr (std::is_void_v<Weights> && std::is_void_v<Labels>) {
      return counted_by(found<combiners::count_tokens<token>>{}, X{});
    } else if constexpr (std::is_void_v<Labels>) {
      return counted_by(found<combiners::weigh_tokens<token, value_t<Weights>>>{}, X{}, Weights{});
    } else if constexpr (std::is_void_v<Weights>) {
      return counted_by(found<combiners::label_tokens<token, value_t<Labels>>>{}, list_rows<X>{},
                        Labels{});
    } else {
      return counted_by(found<combiners::label_tokens<token, value_t<Labels>, value_t<Weights>>>{},
                        list_rows<X>{}, Labels{}, Weights{});
    }
  }
}

template <text Function, class Settings, class X, class... Extra>
constexpr auto find_vocabulary() {
  using inputs = vocabulary_inputs<Extra...>;
  using labels = typename inputs::labels;
  using key = typename inputs::key;
  if constexpr (!token_expression<X> || !row_expression<X>) {
    return found<analyzer_mistake<Function, need::vocabulary_tokens, X>>{};
  } else if constexpr ((reported<Extra> || ...)) {
    return found<invalid>{};
  } else if constexpr (!inputs::valid) {
    return found<mistake<mistakes::bad_vocabulary_inputs<subject_of<X>>>>{};
  } else if constexpr (!Settings::in_range) {
    return found<mistake<mistakes::bad_vocabulary_options<subject_of<X>>>>{};
  } else if constexpr (!Settings::template reserves<value_t<X>>) {
    return found<mistake<mistakes::bad_reserved_tokens<subject_of<X>>>>{};
  } else if constexpr (Settings::needs_labels && std::is_void_v<labels>) {
    return found<mistake<mistakes::needs_labels<subject_of<X>>>>{};
  } else if constexpr (!std::is_void_v<labels> && !class_labels<labels, typename inputs::weights>) {
    return found<mistake<mistakes::bad_labels<subject_of<X>>>>{};
  } else if constexpr (Settings::covers ? !groups_tokens<key, value_t<X>>
                                        : !std::is_same_v<key, no_key>) {
    return found<mistake<mistakes::bad_coverage<subject_of<X>>>>{};
  } else {
    return find_counted_vocabulary<Settings, X, typename inputs::weights, labels, key>();
  }
}

template <text Function, auto Options, class X, class... Extra>
using vocabulary_t =
    typename decltype(find_vocabulary<Function, vocabulary_settings<Options>, X, Extra...>())::type;

}  // namespace detail

/// The distinct strings or integers as a `token_list`: best first, and of equally good ones the
/// greater first. The best are the commonest; with `weights(w)` the heaviest; and with `labels(y)`
/// those that say most about the label. `key_fn<"name">(f)` is for coverage.
template <vocabulary_options Options = vocabulary_options{}, class X, class... Extra>
constexpr auto vocabulary(X /*x*/, Extra... /*roles*/) {
  return detail::vocabulary_t<"vocabulary", Options, X, Extra...>{};
}

}  // namespace sinter
