#pragma once

#include <sinter/analyzers/document_counts.hpp>
#include <sinter/core/choose.hpp>
#include <sinter/mappers/lists.hpp>

#include <cmath>

// A row is a document, and its list holds its terms: ids or strings. Terms are counted as they are,
// so no vocabulary size is needed, but the -1 of unknown tokens is no term.

namespace sinter {

struct idf_options {
  /// Count one more document, which holds every term. Without it an unseen term gets infinity.
  bool smooth = true;
  /// Add 1 to the logarithm.
  bool add_baseline = true;
};

/// Two lists of one length.
template <class Terms, class Weights>
struct tfidf_t {
  /// Each row's distinct terms, ascending, without the -1 of unknown tokens.
  [[no_unique_address]] Terms ids;
  /// For each, its share of the row times its idf.
  [[no_unique_address]] Weights weights;
};

namespace detail {

/// Version 1 took -1 for a term like any other.
template <class T>
[[gnu::always_inline]] inline bool is_unknown_term(T term, fit_settings settings) {
  if constexpr (std::is_signed_v<T>) {
    return term == -1 && settings.version != 1;
  } else {
    return false;
  }
}

/// A number for each term, which follows from its document frequency.
template <class T>
class term_table {
 public:
  term_table() = default;
  template <class OfRows>
  term_table(document_counts<T> const& counted, OfRows of_rows) {
    token_list<T> const& terms = counted.terms;
    std::size_t places = terms.size();
    if constexpr (integer<T>) {
      // Ids lie close together, so they can be places themselves and need no hashing.
      if (!terms.empty()) {
        auto const [least, most] = std::minmax_element(terms.begin(), terms.end());
        least_ = static_cast<std::uint64_t>(*least);
        std::uint64_t const range = static_cast<std::uint64_t>(*most) - least_;
        std::size_t const cached = std::min<std::size_t>(64 * terms.size(), 1U << 18U);
        is_direct_ = range < std::max(8 * terms.size(), cached);
        if (is_direct_) places = range + 1;
      }
    }
    values_.assign(places + 1, of_rows(0));
    for (std::size_t id = 0; id < terms.size(); ++id)
      values_[is_direct_ ? place_of(terms[id], counted) : id] = of_rows(terms.counts()[id]);
  }

  [[nodiscard, gnu::always_inline]] double at(T term, document_counts<T> const& counted) const {
    return values_[std::min(place_of(term, counted), values_.size() - 1)];
  }

 private:
  /// Beyond the terms' places for an unseen one.
  [[gnu::always_inline]] std::size_t place_of(T term, document_counts<T> const& counted) const {
    if constexpr (integer<T>) {
      if (is_direct_) return static_cast<std::uint64_t>(term) - least_;
    }
    return static_cast<std::size_t>(counted.terms.id_of(term));
  }

  /// The last is for unseen terms.
  std::vector<double> values_;
  std::uint64_t least_ = 0;
  bool is_direct_ = false;
};

}  // namespace detail

namespace functions {

template <class T>
struct frequency_table : row_function<detail::term_table<T>(document_counts<T>)> {
  static constexpr std::string_view name = "frequency_table";

  static detail::term_table<T> eval(document_counts<T> const& counted) {
    return {counted, [](std::int64_t rows) { return static_cast<double>(rows); }};
  }
};

template <class T, bool Smooth, bool Baseline>
struct idf_table : row_function<detail::term_table<T>(document_counts<T>)> {
  static constexpr std::string_view name = "idf_table";
  static constexpr attribute attributes[] = {{"smooth", Smooth}, {"add_baseline", Baseline}};
  static constexpr bool exact = false;

  static detail::term_table<T> eval(document_counts<T> const& counted) {
    auto const idf_of = [&](std::int64_t rows) {
      if (rows == 0 && !Smooth) return std::numeric_limits<double>::infinity();
      constexpr double extra = Smooth ? 1 : 0;
      double const rarity =
          (static_cast<double>(counted.documents) + extra) / (static_cast<double>(rows) + extra);
      return std::log(rarity) + (Baseline ? 1 : 0);
    };
    return {counted, idf_of};
  }
};

template <text Name, class Result, class T>
struct term_value
    : row_function<Result(T, document_counts<T>, detail::term_table<T>), evaluation::guarded> {
  static constexpr std::string_view name = label_of<Name>.text;
  static constexpr bool may_be_unknown = false;
  static constexpr bool uses_settings = true;
  static constexpr bool follows_version = std::is_signed_v<T>;

  static Result eval(call_site const& at, T term, document_counts<T> const& counted,
                     detail::term_table<T> const& table) {
    return detail::choose(detail::is_unknown_term(term, at.settings), Result{0},
                          static_cast<Result>(table.at(term, counted)));
  }
};

template <class T>
struct sort_row : row_function<list<T>(list<T>), evaluation::guarded> {
  using id_inputs = std::index_sequence<0>;
  static constexpr std::string_view name = "sort_row";
  static constexpr bool uses_workspace = true;
  static constexpr bool copies_inputs = !std::same_as<T, std::string_view>;

  [[gnu::noinline]] static list<T> eval(workspace& memory, list<T> row) {
    T* const out = memory.allocate<T>(row.size());
    if (integer<T> && row.size() <= 32) {
      // Counting what comes before each takes more steps than a sort, but none is mispredicted.
      for (std::size_t i = 0; i < row.size(); ++i) {
        std::size_t before = 0;
        for (std::size_t k = 0; k < row.size(); ++k)
          before += std::size_t{row[k] < row[i]} | (std::size_t{row[k] == row[i]} & (k < i));
        out[before] = row[i];
      }
    } else {
      std::sort(out, std::copy(row.begin(), row.end(), out));
    }
    return {out, row.size()};
  }
};

/// Of a sorted row.
template <class T>
struct distinct_terms : row_function<list<T>(list<T>), evaluation::guarded> {
  using id_inputs = std::index_sequence<0>;
  static constexpr std::string_view name = "distinct_terms";
  static constexpr bool uses_workspace = true;
  static constexpr bool uses_settings = true;
  static constexpr bool follows_version = std::is_signed_v<T>;

  static list<T> eval(call_site const& at, list<T> row) {
    T* const out = at.memory->allocate<T>(row.size());
    std::size_t count = 0;
    for (std::size_t i = 0; i < row.size(); ++i) {
      bool const is_repeat = i != 0 && row[i] == row[i - 1];
      if (!is_repeat && !detail::is_unknown_term(row[i], at.settings)) out[count++] = row[i];
    }
    return {out, count};
  }
};

/// Of a sorted row.
template <class T>
struct term_weights : row_function<list<float>(list<T>, document_counts<T>, detail::term_table<T>),
                                   evaluation::guarded> {
  static constexpr std::string_view name = "tfidf";
  static constexpr bool copies_inputs = true;
  static constexpr bool uses_workspace = true;
  static constexpr bool may_be_unknown = false;
  static constexpr bool uses_settings = true;
  static constexpr bool follows_version = std::is_signed_v<T>;

  [[gnu::noinline]] static list<float> eval(call_site const& at, list<T> row,
                                            document_counts<T> const& counted,
                                            detail::term_table<T> const& table) {
    auto* const out = at.memory->allocate<float>(row.size());
    std::size_t count = 0;
    for (std::size_t first = 0, end = 0; first < row.size(); first = end) {
      while (end < row.size() && row[end] == row[first]) ++end;
      if (detail::is_unknown_term(row[first], at.settings)) continue;
      double const share = static_cast<double>(end - first) / static_cast<double>(row.size());
      out[count++] = static_cast<float>(share * table.at(row[first], counted));
    }
    return {out, count};
  }
};

}  // namespace functions

namespace detail {

template <class X>
concept documents = sequence_expression<X> && token_expression<X>;

template <class X>
using counts_of_documents = statistic_t<combiners::count_documents<value_t<X>>,
                                        call<functions::deduplicate<value_t<X>>, X>>;

template <idf_options Options, class X>
using idf_table_of = call<functions::idf_table<value_t<X>, Options.smooth, Options.add_baseline>,
                          counts_of_documents<X>>;

}  // namespace detail

/// For each term in place, how many rows of the fitted data hold it: an int64.
template <class X>
constexpr auto document_frequency(X /*terms*/) {
  if constexpr (detail::documents<X>) {
    using counts = detail::counts_of_documents<X>;
    return call<functions::term_value<"document_frequency", std::int64_t, value_t<X>>, X, counts,
                call<functions::frequency_table<value_t<X>>, counts>>{};
  } else {
    return detail::list_mistake<"document_frequency", detail::need::tokens, X>{};
  }
}

/// For each term in place, 1 + ln((rows + 1) / (its document frequency + 1)): a float.
template <idf_options Options = idf_options{}, class X>
constexpr auto idf(X /*terms*/) {
  if constexpr (detail::documents<X>) {
    return call<functions::term_value<"idf", float, value_t<X>>, X, detail::counts_of_documents<X>,
                detail::idf_table_of<Options, X>>{};
  } else {
    return detail::list_mistake<"idf", detail::need::tokens, X>{};
  }
}

/// A `tfidf_t`: output its `.ids` and its `.weights`.
template <idf_options Options = idf_options{}, class X>
constexpr auto tfidf(X /*terms*/) {
  if constexpr (detail::documents<X>) {
    using sorted = call<functions::sort_row<value_t<X>>, X>;
    return tfidf_t<call<functions::distinct_terms<value_t<X>>, sorted>,
                   call<functions::term_weights<value_t<X>>, sorted, detail::counts_of_documents<X>,
                        detail::idf_table_of<Options, X>>>{};
  } else {
    return tfidf_t<detail::list_mistake<"tfidf", detail::need::tokens, X>, invalid>{};
  }
}

}  // namespace sinter
