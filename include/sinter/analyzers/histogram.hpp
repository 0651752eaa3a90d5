#pragma once

#include <sinter/analyzers/moments.hpp>
#include <sinter/analyzers/per_key.hpp>
#include <sinter/mappers/buckets.hpp>

namespace sinter {

struct histogram_options {
  /// Without edges: this many bins of equal width, from the minimum to the maximum.
  int bins = 10;
  /// Count each distinct string or integer instead.
  bool categorical = false;
};

/// Bin i has the values from `edges[i]` up to `edges[i + 1]`. Only the last includes its upper
/// edge.
struct histogram_result {
  std::vector<std::int64_t> counts;
  std::vector<double> edges;
  /// The values outside the edges.
  std::int64_t below = 0;
  std::int64_t above = 0;

  [[nodiscard]] std::int64_t total() const {
    // Unsigned, because a forged file can hold counts whose sum overflows.
    auto sum = static_cast<std::uint64_t>(below) + static_cast<std::uint64_t>(above);
    for (std::int64_t const count : counts) sum += static_cast<std::uint64_t>(count);
    return static_cast<std::int64_t>(sum);
  }

  template <class Fields>
  void summarize(Fields& fields) const {
    fields("counts", counts)("edges", edges)("below", below)("above", above);
  }
};

namespace combiners {

/// How often each bucket occurs. NaN's -1 is left out.
struct count_buckets {
  using State = std::vector<std::int64_t>;
  static constexpr std::string_view name = "count_buckets";
  static constexpr int version = 1;
  static constexpr bool order_free = true;
  static constexpr bool packed_by_tft = false;

  static std::size_t add(State& counts, std::span<std::int32_t const> buckets) {
    std::size_t kept = 0;
    for (std::int32_t const bucket : buckets) {
      if (bucket < 0) continue;
      auto const index = static_cast<std::size_t>(bucket);
      if (index >= counts.size()) counts.resize(index + 1);
      ++counts[index];
      ++kept;
    }
    return kept;
  }
  static void merge(State& into, State const& from) {
    into.resize(std::max(into.size(), from.size()));
    for (std::size_t i = 0; i < from.size(); ++i) into[i] += from[i];
  }
  static State extract(State const& counts) { return counts; }
};

}  // namespace combiners

namespace functions {

/// Thresholds for `bucket` that give 0 below the first edge, and keep the last edge in the last
/// bin.
template <class Thresholds, class Edges, class T = typename Thresholds::value_type>
struct prepare_bins : row_function<checked<Thresholds>(Edges)> {
  static constexpr std::string_view name = "bins";
  static constexpr std::string_view failure =
      "a histogram needs two or more finite edges that rise";
  static constexpr bool uses_settings = true;
  static constexpr bool follows_version = integer<T>;

  static checked<Thresholds> eval(call_site const& at, Edges const& edges) {
    Thresholds made;
    for (std::size_t i = 0; i < edges.size(); ++i) {
      auto const edge = static_cast<detail::real_for<T>>(edges[i]);
      if (!std::isfinite(edge) || (i != 0 && !(detail::width_at(edges, i - 1) > 0)))
        return {{}, false};
      bool const is_last = i + 1 == edges.size();
      if constexpr (real<T>) {
        made.values.push_back(is_last ? detail::next_above(edge) : edge);
      } else if (is_last && at.settings.version == 1) {
        detail::append_edge(made, detail::next_above(edge), 0, at.settings);
      } else {
        detail::append_edge(made, edge, detail::rest_of_edge(edges, i), at.settings, is_last);
      }
    }
    return {std::move(made), edges.size() >= 2};
  }
};

template <class Edges>
struct make_histogram : row_function<histogram_result(std::vector<std::int64_t>, Edges)> {
  static constexpr std::string_view name = "histogram";
  static histogram_result eval(std::vector<std::int64_t> counts, Edges const& edges) {
    counts.resize(edges.size() + 1);
    histogram_result made{
        {counts.begin() + 1, counts.end() - 1}, {}, counts.front(), counts.back()};
    for (auto const edge : edges) made.edges.push_back(static_cast<double>(edge));
    return made;
  }
};

}  // namespace functions

namespace mistakes {

template <text Column>
struct categories_have_no_edges {
  static_assert(accepts<Column>, "sinter: categories have no edges; drop them, or .categorical");
};

}  // namespace mistakes

namespace detail {

/// Each row's bin plus 1, or 0 below the first edge.
template <class X, class Edges, class Thresholds = thresholds_for<value_t<X>, real_for<value_t<X>>>>
using bin_of = call<functions::bucket<Thresholds, true>, X,
                    call<functions::prepare_bins<Thresholds, cell_t<Edges>>, Edges>>;

template <class X, class Edges>
using histogram_of = call<functions::make_histogram<cell_t<Edges>>,
                          statistic_t<combiners::count_buckets, bin_of<X, Edges>>, Edges>;

/// The edges that a histogram of X has, or the mistake.
template <text Name, histogram_options Options, class X>
constexpr auto find_edges() {
  return found<scoped<Name, even_edges<Options.bins, true>, whole_scope<false>, X>>{};
}

template <text Name, histogram_options Options, class X, class Edges>
constexpr auto find_edges() {
  if constexpr (!numeric_expression<X> || !row_expression<X>) {
    return found<analyzer_mistake<Name, need::numbers, X>>{};
  } else if constexpr (Options.categorical) {
    return found<mistake<mistakes::categories_have_no_edges<subject_of<X>>>>{};
  } else {
    return found<unless<boundaries_mistake<X, Edges>, Edges>>{};
  }
}

template <text Name, histogram_options Options, class X, class... Edges>
using edges_for = typename decltype(find_edges<Name, Options, X, Edges...>())::type;

}  // namespace detail

/// A `histogram_result`, or with `.categorical` the result of `count_per_key`. Without edges it
/// needs the range first, and so a second phase.
template <histogram_options Options = histogram_options{}, class X, class... Edges>
  requires(sizeof...(Edges) <= 1)
constexpr auto histogram(X x, Edges... /*edges*/) {
  if constexpr (Options.categorical && sizeof...(Edges) == 0) {
    return count_per_key(x);
  } else if constexpr (reported<detail::edges_for<"histogram", Options, X, Edges...>>) {
    return detail::edges_for<"histogram", Options, X, Edges...>{};
  } else {
    return detail::histogram_of<X, detail::edges_for<"histogram", Options, X, Edges...>>{};
  }
}

}  // namespace sinter
