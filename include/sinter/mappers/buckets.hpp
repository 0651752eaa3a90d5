#pragma once

#include <sinter/analyzers/moments.hpp>
#include <sinter/analyzers/quantiles.hpp>
#include <sinter/core/choose.hpp>
#include <sinter/core/tile.hpp>
#include <sinter/expr/call.hpp>
#include <sinter/mappers/sorted_search.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

namespace sinter {

struct equal_width_options {
  /// From 2 to 1,000,000.
  int buckets = 0;
  bool elementwise = false;
};

namespace detail {

/// How many of several equal boundaries a value that equals them passes.
enum class ties : std::uint8_t { pass_all, pass_one };

template <class T>
T next_above(T value) {
  if constexpr (std::floating_point<T>) {
    return std::nextafter(value, std::numeric_limits<T>::infinity());
  } else {
    return value == std::numeric_limits<T>::max() ? value : static_cast<T>(value + 1);
  }
}

template <class Range>
constexpr bool ascends(Range const& boundaries) {
  for (std::size_t i = 0; i < boundaries.size(); ++i) {
    if (is_nan(boundaries[i]) || (i != 0 && boundaries[i] < boundaries[i - 1])) return false;
  }
  return true;
}

/// Lowers each boundary a little. A boundary is an observed value, and often a common one. If that
/// value comes from `log1p` or the like, another build may compute it a few bits lower, and it must
/// stay in its bucket. The slack follows the size of all the boundaries, since a scaled value near
/// 0 has the error of its larger inputs, but it is never more than a small part of the way down to
/// the next boundary.
template <real T>
void allow_for_rounding(std::vector<T>& boundaries) {
  constexpr T rounding = 16 * std::numeric_limits<T>::epsilon();
  T largest = 0;
  for (T const each : boundaries)
    largest = std::isfinite(each) ? std::max(largest, std::abs(each)) : largest;

  std::vector<T> const exact = boundaries;
  for (std::size_t i = 0; i < exact.size(); ++i) {
    if (!std::isfinite(exact[i])) continue;
    auto const [same, above] = std::equal_range(exact.begin(), exact.end(), exact[i]);
    T const gap = same != exact.begin()  ? exact[i] - same[-1]
                  : above != exact.end() ? *above - exact[i]
                                         : largest;
    T const own_slack = std::min(rounding * std::abs(exact[i]), gap / 2);
    boundaries[i] -= std::max(own_slack, std::min(4 * rounding * largest, gap / 1024));
  }
}

/// Moves each repeat of a boundary just above its value: by as much as it was lowered, if it was.
template <class T>
void raise_repeats(std::vector<T>& thresholds, std::vector<T> const& exact) {
  for (std::size_t i = 1; i < exact.size(); ++i) {
    if (exact[i] == exact[i - 1]) {
      T const slack = exact[i] == thresholds[i] ? T{0} : static_cast<T>(exact[i] - thresholds[i]);
      thresholds[i] = next_above(static_cast<T>(exact[i] + slack));
    }
    thresholds[i] = std::max(thresholds[i], thresholds[i - 1]);
  }
}

}  // namespace detail

namespace functions {

/// Boundaries in the type that rows are compared in.
template <class T, class Boundaries, bool WithSlack, detail::ties Ties>
struct prepare_buckets : row_function<checked<std::vector<T>>(Boundaries)> {
  static constexpr std::string_view name = WithSlack ? "thresholds_with_slack" : "thresholds";
  static constexpr attribute options[] = {{"ties_pass", 1}};
  static constexpr auto attributes =
      std::span(options).first(Ties == detail::ties::pass_one ? 1 : 0);
  static constexpr std::string_view failure = "the boundaries must ascend and hold no NaN";
  static checked<std::vector<T>> eval(Boundaries const& boundaries) {
    if (!detail::ascends(boundaries)) return {{}, false};
    std::vector<T> exact;
    exact.reserve(boundaries.size());
    for (auto const each : boundaries) exact.push_back(static_cast<T>(each));
    std::vector<T> thresholds = exact;
    if constexpr (WithSlack) detail::allow_for_rounding(thresholds);
    if constexpr (Ties == detail::ties::pass_one) detail::raise_repeats(thresholds, exact);
    return {std::move(thresholds), true};
  }
};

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
