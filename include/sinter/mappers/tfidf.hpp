#pragma once

#include <sinter/analyzers/document_counts.hpp>
#include <sinter/mappers/lists.hpp>

#include <cmath>

// A row is a document, and its list holds its terms: ids or strings. Terms are counted as they are,
// so no vocabulary size is needed, and the -1 of unknown tokens is a term of its own.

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
  /// Each row's distinct terms, ascending.
  Terms ids;
  /// For each, its share of the row times its idf.
  Weights weights;
};

namespace functions {

/// The idf of an unseen term, and then of each term in order.
template <class T, bool Smooth, bool Baseline>
struct idf_table : row_function<std::vector<double>(document_counts<T>)> {
  static constexpr std::string_view name = "idf_table";
  static constexpr attribute attributes[] = {{"smooth", Smooth}, {"add_baseline", Baseline}};
  static constexpr bool exact = false;

  static std::vector<double> eval(document_counts<T> const& counted) {
    auto const idf_of = [&](std::int64_t rows) {
      if (rows == 0 && !Smooth) return std::numeric_limits<double>::infinity();
      constexpr int extra = Smooth ? 1 : 0;
      return std::log(static_cast<double>(counted.documents + extra) /
                      static_cast<double>(rows + extra)) +
             (Baseline ? 1 : 0);
    };
    std::vector<double> table{idf_of(0)};
    table.reserve(counted.terms.size() + 1);
    for (std::int64_t const rows : counted.terms.counts()) table.push_back(idf_of(rows));
    return table;
  }
};

template <class T>
struct document_frequency : row_function<std::int64_t(T, document_counts<T>), evaluation::guarded> {
  static constexpr std::string_view name = "document_frequency";
  static constexpr bool may_be_unknown = false;

  static std::int64_t eval(T term, document_counts<T> const& counted) {
    std::int32_t const id = counted.terms.id_of(term);
    return id < 0 ? 0 : counted.terms.counts()[static_cast<std::size_t>(id)];
  }
};

template <class T>
struct idf : row_function<float(T, document_counts<T>, std::vector<double>), evaluation::guarded> {
  static constexpr std::string_view name = "idf";
  static constexpr bool may_be_unknown = false;

  static double in_table(T term, document_counts<T> const& counted,
                         std::vector<double> const& table) {
    return *(table.begin() + 1 + counted.terms.id_of(term));
  }
  static float eval(T term, document_counts<T> const& counted, std::vector<double> const& table) {
    return static_cast<float>(in_table(term, counted, table));
  }
};

template <class T>
struct sort_row : row_function<list<T>(list<T>), evaluation::guarded> {
  using id_inputs = std::index_sequence<0>;
  static constexpr std::string_view name = "sort_row";
  static constexpr bool uses_workspace = true;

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

  static list<T> eval(workspace& memory, list<T> row) {
    T* const out = memory.allocate<T>(row.size());
    return {out, static_cast<std::size_t>(std::unique_copy(row.begin(), row.end(), out) - out)};
  }
};

/// Of a sorted row.
template <class T>
struct term_weights : row_function<list<float>(list<T>, document_counts<T>, std::vector<double>),
                                   evaluation::guarded> {
  static constexpr std::string_view name = "tfidf";
  static constexpr bool uses_workspace = true;
  static constexpr bool may_be_unknown = false;

  [[gnu::noinline]] static list<float> eval(workspace& memory, list<T> row,
                                            document_counts<T> const& counted,
                                            std::vector<double> const& table) {
    auto* const out = memory.allocate<float>(row.size());
    std::size_t count = 0;
    for (std::size_t first = 0, end = 0; first < row.size(); first = end) {
      while (end < row.size() && row[end] == row[first]) ++end;
      double const share = static_cast<double>(end - first) / static_cast<double>(row.size());
      out[count++] = static_cast<float>(share * idf<T>::in_table(row[first], counted, table));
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
    return call<functions::document_frequency<value_t<X>>, X, detail::counts_of_documents<X>>{};
  } else {
    return detail::list_mistake<"document_frequency", detail::need::tokens, X>{};
  }
}

/// For each term in place, 1 + ln((rows + 1) / (its document frequency + 1)): a float.
template <idf_options Options = idf_options{}, class X>
constexpr auto idf(X /*terms*/) {
  if constexpr (detail::documents<X>) {
    return call<functions::idf<value_t<X>>, X, detail::counts_of_documents<X>,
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
