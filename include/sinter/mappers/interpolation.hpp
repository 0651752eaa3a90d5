#pragma once

#include <sinter/mappers/buckets.hpp>

namespace sinter {
namespace detail {

/// Finite boundaries, each as `(boundary - origin) * prescale`.
template <real T>
struct knots {
  std::vector<T> values;
  /// 0 unless the rows are large integers.
  double origin = 0;
  /// 1 unless two boundaries are further apart than the greatest double.
  T prescale = 1;
  /// The result for a value that equals the last boundary.
  double at_last = 1;
};

template <real T>
inline constexpr fingerprint portable_type<knots<T>> = portable_type<std::vector<T>>;

}  // namespace detail

namespace functions {

template <class Row, class Boundaries, bool IsFitted, real T = detail::real_for<Row>>
struct finite_boundaries : row_function<checked<detail::knots<T>>(Boundaries)> {
  static constexpr std::string_view name = "finite_boundaries";
  static constexpr std::string_view failure = "the boundaries must ascend, and one must be finite";
  static constexpr bool uses_settings = true;
  static constexpr bool follows_version = true;

  static checked<detail::knots<T>> eval(call_site const& at, Boundaries const& boundaries) {
    bool const is_new = at.settings.version != 1;
    detail::knots<T> made;
    std::vector<T>& values = made.values;
    for (auto const each : boundaries) {
      if (!std::isfinite(static_cast<T>(each))) continue;
      if (is_new && values.empty() && is_among_large_integers(each, boundaries))
        made.origin = static_cast<double>(each);
      values.push_back(static_cast<T>(detail::distance_from(each, made.origin)));
    }
    if (values.empty() || !detail::ascends(values)) return {{}, false};

    if (is_new && std::isinf(double{values.back()} - values.front())) made.prescale = T{0.5};
    for (T& each : values) each *= made.prescale;
    // Greater values get 1, so one that fills the last several quantiles takes the first of them.
    auto const first = std::lower_bound(values.begin(), values.end(), values.back());
    if (is_new && IsFitted && values.size() > 1) {
      made.at_last =
          static_cast<double>(first - values.begin()) / static_cast<double>(values.size() - 1);
    }
    return {std::move(made), true};
  }

 private:
  static bool is_among_large_integers(auto first, Boundaries const& boundaries) {
    auto const start = static_cast<double>(first);
    auto const end = static_cast<double>(boundaries[boundaries.size() - 1]);
    return detail::needs_origin<Row>(start) && std::abs(end - start) < std::abs(start);
  }
};

template <class Row, real Result, real T = detail::real_for<Row>,
          class Given = std::conditional_t<detail::wide_integer<Row>, Row, T>>
struct interpolate : row_function<Result(Given, detail::knots<T>), evaluation::guarded> {
  static constexpr std::string_view name = "interpolate";

  static Result eval(Given given, detail::knots<T> const& knots) {
    T x{};
    if constexpr (detail::wide_integer<Row>) {
      x = detail::distance_from(given, knots.origin) * knots.prescale;
    } else {
      x = given * knots.prescale;
    }
    if (std::isnan(x)) return static_cast<Result>(x);
    std::vector<T> const& boundaries = knots.values;
    auto const passed = static_cast<std::size_t>(detail::count_at_most<T>(boundaries, x));
    if (passed == 0) return 0;
    if (passed == boundaries.size())
      return static_cast<Result>(x == boundaries.back() ? knots.at_last : 1);
    double const low = boundaries[passed - 1];
    double const within = (x - low) / (boundaries[passed] - low);
    return static_cast<Result>((static_cast<double>(passed - 1) + within) /
                               static_cast<double>(boundaries.size() - 1));
  }
};

}  // namespace functions

/// From 0 to 1: boundary i of m maps to i / (m - 1), and values between two linearly. Of equal
/// boundaries the last counts, unless they are the last quantiles. Those that are not finite are
/// left out. NaN stays NaN.
template <class X, class Boundaries>
constexpr auto apply_buckets_with_interpolation(X /*x*/, Boundaries /*boundaries*/) {
  if constexpr (!numeric_expression<X>) {
    return detail::operand_mistake<"apply_buckets_with_interpolation", detail::need::numbers, X>{};
  } else if constexpr (!std::is_void_v<detail::boundaries_mistake<X, Boundaries, false>>) {
    return detail::boundaries_mistake<X, Boundaries, false>{};
  } else {
    constexpr bool is_fitted = Boundaries::op::info.kind == op_kind::extract;
    using finite =
        call<functions::finite_boundaries<value_t<X>, value_t<Boundaries>, is_fitted>, Boundaries>;
    return call<functions::interpolate<value_t<X>, detail::scaled_type<X>>, X, finite>{};
  }
}

}  // namespace sinter
