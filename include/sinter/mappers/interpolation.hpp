#pragma once

#include <sinter/mappers/buckets.hpp>

namespace sinter {
namespace functions {

template <real T, class Boundaries>
struct finite_boundaries : row_function<checked<std::vector<T>>(Boundaries)> {
  static constexpr std::string_view name = "finite_boundaries";
  static constexpr std::string_view failure = "the boundaries must ascend, and one must be finite";

  static checked<std::vector<T>> eval(Boundaries const& boundaries) {
    std::vector<T> finite;
    for (auto const each : boundaries) {
      if (std::isfinite(static_cast<T>(each))) finite.push_back(static_cast<T>(each));
    }
    bool const ok = !finite.empty() && detail::ascends(finite);
    return {std::move(finite), ok};
  }
};

template <real T, real Result>
struct interpolate : row_function<Result(T, std::vector<T>), evaluation::guarded> {
  static constexpr std::string_view name = "interpolate";

  static Result eval(T x, std::vector<T> const& boundaries) {
    if (std::isnan(x)) return static_cast<Result>(x);
    auto const passed = static_cast<std::size_t>(bucket<T, false>::eval(x, boundaries));
    if (passed == 0) return 0;
    if (passed == boundaries.size()) return 1;
    double const low = boundaries[passed - 1];
    double const within = (x - low) / (boundaries[passed] - low);
    return static_cast<Result>((static_cast<double>(passed - 1) + within) /
                               static_cast<double>(boundaries.size() - 1));
  }
};

}  // namespace functions

/// From 0 to 1: boundary i of m maps to i / (m - 1), and values between two linearly. Of equal
/// boundaries the last counts, and those that are not finite are left out. NaN stays NaN.
template <class X, class Boundaries>
constexpr auto apply_buckets_with_interpolation(X /*x*/, Boundaries /*boundaries*/) {
  if constexpr (!numeric_expression<X>) {
    return detail::operand_mistake<"apply_buckets_with_interpolation", detail::need::numbers, X>{};
  } else if constexpr (!std::is_void_v<detail::boundaries_mistake<X, Boundaries, false>>) {
    return detail::boundaries_mistake<X, Boundaries, false>{};
  } else {
    using type = detail::real_for<value_t<X>>;
    using finite = call<functions::finite_boundaries<type, value_t<Boundaries>>, Boundaries>;
    return call<functions::interpolate<type, detail::scaled_type<X>>, X, finite>{};
  }
}

}  // namespace sinter
