#pragma once

#include <sinter/analyzers/moments.hpp>
#include <sinter/analyzers/quantiles.hpp>
#include <sinter/core/choose.hpp>
#include <sinter/core/tile.hpp>
#include <sinter/expr/call.hpp>
#include <sinter/mappers/sorted_search.hpp>
#include <sinter/mappers/thresholds.hpp>

#include <cmath>
#include <vector>

namespace sinter {

struct equal_width_options {
  /// From 2 to 1,000,000.
  int buckets = 0;
  bool elementwise = false;
};

namespace functions {

/// The edges of `Count` intervals of one width, with or without the two ends. A constant column is
/// given a range of 1 around its value.
template <int Count, bool WithEnds>
struct even_edges : row_function<checked<std::vector<double>>(double, double)> {
  static constexpr std::string_view name = WithEnds ? "even_edges" : "even_boundaries";
  static constexpr attribute attributes[] = {{"count", Count}};
  static constexpr std::string_view failure = "the range of the values is infinite";

  static checked<std::vector<double>> eval(double min, double max) {
    double const margin = min == max ? 0.5 : 0;
    double const low = min - margin;
    double const range = max + margin - low;
    std::vector<double> edges;
    for (int i = WithEnds ? 0 : 1; i < Count; ++i) edges.push_back(low + range * i / Count);
    if (WithEnds) edges.push_back(max + margin);
    return {std::move(edges), std::isfinite(range * Count)};
  }
};

/// Only a real number can be NaN, which has no bucket.
template <class T, bool FromReal>
struct bucket : row_function<std::int32_t(T, std::vector<T>), evaluation::whole_tile> {
  static constexpr std::string_view name = "bucket";
  static constexpr bool may_be_unknown = FromReal;

  static std::int64_t cardinality(std::vector<T> const& thresholds) {
    return static_cast<std::int64_t>(thresholds.size()) + 1;
  }

  [[gnu::always_inline]] static std::int32_t eval(T x, std::vector<T> const& thresholds) {
    return detail::is_nan(x) ? -1 : detail::count_at_most<T>(thresholds, x);
  }

  template <class Given>
  static void eval_tile(std::span<Given const> rows, std::vector<T> const& thresholds,
                        std::int32_t* indices) {
    for (std::size_t first = 0; first < rows.size(); first += block_rows) {
      T block[block_rows];
      for (std::size_t i = 0; i < block_rows; ++i) block[i] = static_cast<T>(rows[first + i]);
      std::int32_t passed[block_rows];
      detail::count_at_most<T>(thresholds, block, passed);
      for (std::size_t i = 0; i < block_rows; ++i)
        indices[first + i] = detail::choose(detail::is_nan(block[i]), -1, passed[i]);
    }
  }
};

}  // namespace functions

/// Quantiles, a `constant<std::array{...}>`, or a param that is a vector of numbers.
template <class X>
concept boundaries_expression = statistic_expression<X> && number<typename value_t<X>::value_type>;

namespace mistakes {

template <text Column>
struct not_boundaries {
  static_assert(accepts<Column>,
                "sinter: apply_buckets needs boundaries; pass quantiles<{.buckets = 10}>(x), "
                "constant<std::array{2.0, 5.0}>, or a param that is a std::vector of numbers");
};

template <text Column>
struct unsorted_boundaries {
  static_assert(accepts<Column>, "sinter: these boundaries do not ascend; sort them");
};

template <text Column, int Count>
struct bad_interval_count {
  static_assert(accepts<Column>,
                "sinter: this needs .buckets from 2, or .bins from 1, up to 1000000; write for "
                "example <{.buckets = 10}>");
};

}  // namespace mistakes

namespace detail {

/// Floats are compared in their own type, and integers exactly or as doubles.
template <class Row, class Boundary>
using bucket_type = std::conditional_t<
    real<Row> || std::is_same_v<Row, Boundary>, Row,
    std::conditional_t<real<Boundary>, double,
                       std::conditional_t<std::is_same_v<Row, std::uint64_t> ||
                                              std::is_same_v<Boundary, std::uint64_t>,
                                          long double, std::int64_t>>>;

/// The bucket of X among `Boundaries`, which are a `Range` for each part of the scope.
template <class Scope, class X, class Boundaries, class Range, bool IsFitted,
          ties Ties = ties::pass_all, class T = bucket_type<value_t<X>, typename Range::value_type>>
using bucket_among = typename Scope::template apply<
    functions::bucket<T, real<value_t<X>>>, X,
    typename Scope::template derive<
        functions::prepare_buckets<T, Range, real<T> && IsFitted && !X::record.exact, Ties>,
        Boundaries>>;

template <int Buckets, double Epsilon, ties Ties>
struct buckets_of : quantiles_of<Buckets, Epsilon> {
  template <class Scope, class X, class... Weights>
  using boundaries = typename quantiles_of<Buckets, Epsilon>::template type<Scope, X, Weights...>;

  template <class Scope, class X, class... Weights>
  using type = bucket_among<Scope, ranked_input<X>, boundaries<Scope, X, Weights...>,
                            std::vector<value_t<ranked_input<X>>>, true, Ties>;
};

template <int Count, bool WithEnds>
struct even_edges {
  static constexpr bool valid = Count >= (WithEnds ? 1 : 2) && Count <= 1'000'000;

  template <class X>
  using bad_options = mistakes::bad_interval_count<subject_of<X>, Count>;

  template <class Scope, class X>
  using type = typename Scope::template derive<functions::even_edges<Count, WithEnds>,
                                               min_of::type<Scope, X>, max_of::type<Scope, X>>;
};

/// With `MustAscend`, constants are checked as well.
template <class X, class Boundaries, bool MustAscend>
constexpr auto find_boundaries_mistake() {
  if constexpr (reported<Boundaries>) {
    return found<Boundaries>{};
  } else if constexpr (!boundaries_expression<Boundaries>) {
    return found<mistake<mistakes::not_boundaries<subject_of<X>>>>{};
  } else if constexpr (MustAscend && requires { requires !ascends(Boundaries::known); }) {
    return found<mistake<mistakes::unsorted_boundaries<subject_of<X>>>>{};
  } else {
    return no_mistake{};
  }
}

template <class X, class Boundaries, bool MustAscend = true>
using boundaries_mistake =
    typename decltype(find_boundaries_mistake<X, Boundaries, MustAscend>())::type;

}  // namespace detail

/// How many boundaries are at most x, as an int32: a value on a boundary goes up. NaN gives -1.
template <class X, class Boundaries>
constexpr auto apply_buckets(X /*x*/, Boundaries /*boundaries*/) {
  if constexpr (!numeric_expression<X>) {
    return detail::operand_mistake<"apply_buckets", detail::need::numbers, X>{};
  } else if constexpr (!std::is_void_v<detail::boundaries_mistake<X, Boundaries>>) {
    return detail::boundaries_mistake<X, Boundaries>{};
  } else {
    constexpr bool is_fitted = Boundaries::op::info.kind == op_kind::extract;
    return detail::bucket_among<detail::whole_scope<false>, X, Boundaries, value_t<Boundaries>,
                                is_fitted>{};
  }
}

/// `apply_buckets` with the quantiles of x.
template <quantile_options Options = quantile_options{}, class X, class... Weights>
constexpr auto bucketize(X /*x*/, Weights... /*weights*/) {
  using builder =
      detail::buckets_of<Options.buckets, Options.resolved_epsilon(), detail::ties::pass_all>;
  return detail::scoped<"bucketize", builder, detail::whole_scope<Options.elementwise>, X,
                        Weights...>{};
}

/// `apply_buckets` with boundaries that cut the fitted range into equal parts.
template <equal_width_options Options = equal_width_options{}, class X>
constexpr auto bucketize_equal_width(X x) {
  using boundaries =
      detail::scoped<"bucketize_equal_width", detail::even_edges<Options.buckets, false>,
                     detail::whole_scope<Options.elementwise>, X>;
  if constexpr (reported<boundaries>) {
    return boundaries{};
  } else {
    return apply_buckets(x, boundaries{});
  }
}

}  // namespace sinter
