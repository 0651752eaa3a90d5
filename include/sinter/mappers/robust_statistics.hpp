#pragma once

#include <sinter/analyzers/quantiles.hpp>
#include <sinter/mappers/rounding.hpp>

// What `scale_robust` needs beyond the quartiles, from the same sketch. Version 1 files lack these,
// and hold the median in their place: see `added_beside`.

namespace sinter::combiners {

/// The distance between the quartiles, or if they coincide the deviation from the median. It is
/// infinite if it overflows.
template <class Sketching>
struct robust_spread : Sketching {
  static constexpr std::string_view name = "robust_spread";

  static double extract(typename Sketching::State const& sketch, fit_settings settings = {}) {
    using type = typename Sketching::value_type;
    auto const ranked = Sketching::ranked(sketch);
    auto const median = Sketching::quantile_in(ranked, 0.5);
    if (settings.version == 1) return median.value();
    double const origin = detail::needs_origin<type>(median.value()) ? median.value() : 0;
    double const range = Sketching::quantile_in(ranked, 0.75).value(origin) -
                         Sketching::quantile_in(ranked, 0.25).value(origin);
    if (detail::has_spread<type>(range, median.value())) return range;
    return detail::deviation_from(ranked, origin, median.value(origin));
  }
};

/// What the median loses as a double, for 64-bit integers.
template <class Sketching>
struct rest_of_median : Sketching {
  static constexpr std::string_view name = "rest_of_median";

  static double extract(typename Sketching::State const& sketch, fit_settings settings = {}) {
    auto const median = Sketching::quantile_in(Sketching::ranked(sketch), 0.5);
    bool const is_far = detail::needs_origin<typename Sketching::value_type>(median.value());
    return settings.version == 1 ? median.value() : is_far ? median.value(median.value()) : 0;
  }
};

}  // namespace sinter::combiners
