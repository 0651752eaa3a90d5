#pragma once

#include <sinter/analyzers/quantiles.hpp>
#include <sinter/core/tile.hpp>
#include <sinter/expr/call.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

namespace sinter {
namespace detail {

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

}  // namespace detail

namespace functions {

/// Boundaries in the type that rows are compared in.
template <class T, class Boundaries, bool WithSlack>
struct prepare_buckets : row_function<checked<std::vector<T>>(Boundaries)> {
  static constexpr std::string_view name = WithSlack ? "thresholds_with_slack" : "thresholds";
  static constexpr std::string_view failure = "the boundaries must ascend and hold no NaN";
  static checked<std::vector<T>> eval(Boundaries const& boundaries) {
    if (!detail::ascends(boundaries)) return {{}, false};
    std::vector<T> thresholds;
    thresholds.reserve(boundaries.size());
    for (auto const each : boundaries) thresholds.push_back(static_cast<T>(each));
    if constexpr (WithSlack) detail::allow_for_rounding(thresholds);
    return {std::move(thresholds), true};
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

  static std::int32_t eval(T x, std::vector<T> const& thresholds) {
    std::int32_t index = 0;
    search<1>(&x, thresholds, &index);
    return index;
  }

  template <class Given>
  static void eval_tile(std::span<Given const> rows, std::vector<T> const& thresholds,
                        std::int32_t* indices) {
    for (std::size_t first = 0; first < rows.size(); first += block_rows) {
      search<block_rows>(&rows[first], thresholds, indices + first);
    }
  }

 private:
  /// A binary search without branches. All rows take each step together, so their loads overlap.
  template <std::size_t Rows, class Given>
  [[gnu::always_inline]] static void search(Given const* rows, std::vector<T> const& thresholds,
                                            std::int32_t* indices) {
    T const* const sorted = thresholds.data();
    std::int32_t passed[Rows]{};
    for (auto left = static_cast<std::int32_t>(thresholds.size()); left > 0; left /= 2) {
      std::int32_t const step = left - left / 2;
      for (std::size_t i = 0; i < Rows; ++i) {
        passed[i] += -std::int32_t{sorted[passed[i] + step - 1] <= static_cast<T>(rows[i])} & step;
      }
    }
    for (std::size_t i = 0; i < Rows; ++i) indices[i] = detail::is_nan(rows[i]) ? -1 : passed[i];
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

template <class X, class Boundaries>
constexpr auto find_buckets() {
  using type = bucket_type<value_t<X>, typename value_t<Boundaries>::value_type>;
  constexpr bool is_fitted = Boundaries::op::info.kind == op_kind::extract;
  using prepare = functions::prepare_buckets<type, value_t<Boundaries>,
                                             real<type> && is_fitted && !X::record.exact>;
  return found<call<functions::bucket<type, real<value_t<X>>>, X, call<prepare, Boundaries>>>{};
}

}  // namespace detail

/// How many boundaries are at most x, as an int32: a value on a boundary goes up. NaN gives -1.
template <class X, class Boundaries>
constexpr auto apply_buckets(X /*x*/, Boundaries /*boundaries*/) {
  if constexpr (!numeric_expression<X>) {
    return detail::operand_mistake<"apply_buckets", detail::need::numbers, X>{};
  } else if constexpr (reported<Boundaries>) {
    return invalid{};
  } else if constexpr (!boundaries_expression<Boundaries>) {
    return mistake<mistakes::not_boundaries<detail::subject_of<X>>>{};
  } else if constexpr (requires { requires !detail::ascends(Boundaries::known); }) {
    return mistake<mistakes::unsorted_boundaries<detail::subject_of<X>>>{};
  } else {
    return typename decltype(detail::find_buckets<X, Boundaries>())::type{};
  }
}

/// `apply_buckets` with the quantiles of x.
template <quantile_options Options = quantile_options{}, class X>
constexpr auto bucketize(X x) {
  using boundaries = typename decltype(detail::find_quantiles<"bucketize", Options, X>())::type;
  if constexpr (reported<boundaries>) {
    return boundaries{};
  } else {
    return apply_buckets(x, boundaries{});
  }
}

}  // namespace sinter
