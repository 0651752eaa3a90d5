#pragma once

#include <sinter/analyzers/moments.hpp>
#include <sinter/analyzers/quantiles.hpp>
#include <sinter/core/choose.hpp>
#include <sinter/core/tile.hpp>
#include <sinter/expr/call.hpp>
#include <sinter/mappers/even_edges.hpp>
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

namespace combiners {

/// The least value if there may be a greater one, else nothing. With a single boundary, only this
/// shows that no value would be below it.
template <class Sketching>
struct least_of_several : Sketching {
  static constexpr std::string_view name = "least_of_several";
  using values = std::vector<typename Sketching::value_type>;

  static values extract(typename Sketching::State const& sketch, fit_settings settings = {}) {
    if (settings.version == 1)
      return quantiles<Sketching, std::integral_constant<int, 2>>::extract(sketch);
    auto const ranked = Sketching::ranked(sketch);
    bool const is_constant =
        sketch.has_every_value() && ranked.front().value == ranked.back().value;
    return is_constant ? values{} : values{ranked.front().value};
  }
};

}  // namespace combiners

namespace functions {

/// Only a real number can be NaN, which has no bucket.
template <class Thresholds, bool FromReal, class T = typename Thresholds::value_type>
struct bucket : row_function<std::int32_t(T, Thresholds), evaluation::whole_tile> {
  static constexpr std::string_view name = "bucket";
  static constexpr bool may_be_unknown = FromReal;

  static std::int64_t cardinality(Thresholds const& thresholds) {
    return std::ssize(thresholds.values) + thresholds.unreachable + 1;
  }

  [[gnu::always_inline]] static std::int32_t eval(T x, Thresholds const& thresholds) {
    return detail::is_nan(x) ? -1 : detail::count_at_most<T>(thresholds.values, x);
  }

  template <class Given>
  static void eval_tile(std::span<Given const> rows, Thresholds const& thresholds,
                        std::int32_t* indices) {
    for (std::size_t first = 0; first < rows.size(); first += block_rows) {
      T block[block_rows];
      for (std::size_t i = 0; i < block_rows; ++i) block[i] = static_cast<T>(rows[first + i]);
      std::int32_t passed[block_rows];
      detail::count_at_most<T>(thresholds.values, block, passed);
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

/// Floats meet their boundaries in their own type, and integers exactly or as doubles.
template <class Row, class Boundary>
using bucket_type = std::conditional_t<
    real<Row> || std::is_same_v<Row, Boundary>, Row,
    std::conditional_t<real<Boundary>, double,
                       std::conditional_t<std::is_same_v<Row, std::uint64_t> ||
                                              std::is_same_v<Boundary, std::uint64_t>,
                                          long double, std::int64_t>>>;

/// A double would round 64-bit integers, so their boundaries become integers instead.
template <class Row, class Common>
using thresholds_for =
    thresholds<std::conditional_t<wide_integer<Row> && real<Common>, Row, Common>, Common>;

/// The bucket of X among boundaries that are a `Range` for each part of the scope.
template <class Scope, class X, class Range, ties Ties>
struct bucketing {
  using common = bucket_type<value_t<X>, typename Range::value_type>;
  using terms = thresholds_for<value_t<X>, common>;
  static constexpr bool has_slack = real<common> && Ties != ties::pass_all && !X::record.exact;

  template <class... Lowest>
  using prepare = functions::prepare_buckets<terms, Range, has_slack, Ties, Lowest...>;

  template <class Terms>
  using by = typename Scope::template apply<functions::bucket<terms, real<value_t<X>>>, X, Terms>;

  template <class Boundaries>
  using among = by<typename Scope::template derive<prepare<>, Boundaries>>;

  template <class Boundary, class Lowest>
  using around = by<derive_saved_as<typename Scope::template derive<prepare<>, Boundary>, Scope,
                                    prepare<Range>, Boundary, added_beside<Lowest, Boundary>>>;
};

template <int Buckets, double Epsilon, ties Ties>
struct buckets_of : quantiles_of<Buckets, Epsilon> {
  template <class Scope, class X, class... Weights>
  static constexpr auto find_buckets() {
    using boundaries = typename quantiles_of<Buckets, Epsilon>::template type<Scope, X, Weights...>;
    using rows = ranked_input<X>;
    using buckets = bucketing<Scope, rows, std::vector<value_t<rows>>, Ties>;
    if constexpr (Buckets == 2) {
      using lowest = typename Scope::template statistic<
          combiners::least_of_several<sketching<X, Epsilon, Weights...>>, rows,
          weight_input<Weights>...>;
      return typename buckets::template around<boundaries, lowest>{};
    } else {
      return typename buckets::template among<boundaries>{};
    }
  }

  template <class Scope, class X, class... Weights>
  using type = decltype(find_buckets<Scope, X, Weights...>());
};

template <int Count, bool WithEnds>
struct even_edges {
  static constexpr bool valid = Count >= (WithEnds ? 1 : 2) && Count <= 1'000'000;

  template <class X>
  using bad_options = mistakes::bad_interval_count<subject_of<X>, Count>;

  template <class Scope, class X>
  using type = typename Scope::template derive<functions::even_edges<value_t<X>, Count, WithEnds>,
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
/// Of several equal quantiles it passes only the first, so that greater values get a higher bucket.
template <class X, class Boundaries>
constexpr auto apply_buckets(X /*x*/, Boundaries /*boundaries*/) {
  if constexpr (!numeric_expression<X>) {
    return detail::operand_mistake<"apply_buckets", detail::need::numbers, X>{};
  } else if constexpr (!std::is_void_v<detail::boundaries_mistake<X, Boundaries>>) {
    return detail::boundaries_mistake<X, Boundaries>{};
  } else {
    constexpr bool is_fitted = Boundaries::op::info.kind == op_kind::extract;
    constexpr auto rule = is_fitted ? detail::ties::pass_one_if_new : detail::ties::pass_all;
    using buckets = detail::bucketing<detail::whole_scope<false>, X, value_t<Boundaries>, rule>;
    return typename buckets::template among<Boundaries>{};
  }
}

/// `apply_buckets` with the quantiles of x. Of two buckets, the least value always gets the first.
template <quantile_options Options = quantile_options{}, class X, class... Weights>
constexpr auto bucketize(X /*x*/, Weights... /*weights*/) {
  using builder = detail::buckets_of<Options.buckets, Options.resolved_epsilon(),
                                     detail::ties::pass_one_if_new>;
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
