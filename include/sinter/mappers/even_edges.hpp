#pragma once

#include <sinter/mappers/thresholds.hpp>

#include <algorithm>
#include <cmath>
#include <optional>

// Cuts a range into intervals of one width.

namespace sinter {
namespace detail {

/// The range from `low / unit` to `high / unit`. All three are whole numbers.
struct decimal_range {
  double low;
  double high;
  double unit;
};

/// The short decimals that the ends of a range stand for, if there are any. An edge is then one
/// division of exact numbers, so that a value that is written as the edge is equals it.
template <real T>
std::optional<decimal_range> as_decimals(double min, double max, int count) {
  double const size = std::max(std::abs(min), std::abs(max));
  double const slack = std::min(rounding_near<T>(size) / 4, (max - min) / count / 16);
  for (double unit = 1; std::max(size, 1.0) * unit * count < 0x1p53; unit *= 10) {
    decimal_range const tried{std::nearbyint(min * unit), std::nearbyint(max * unit), unit};
    if (std::abs(tried.low / unit - min) <= slack && std::abs(tried.high / unit - max) <= slack)
      return tried;
  }
  return std::nullopt;
}

/// `count + 1` edges from `origin + low` to `origin + high`.
inline fine_edges cut_evenly(double origin, double low, double high, int count) {
  // Only a range near the greatest double needs this factor.
  double const factor = std::isfinite((high - low) * count) ? 1 : 0x1p-22;
  double const range = high * factor - low * factor;
  fine_edges edges;
  for (int i = 0; i <= count; ++i) {
    double const offset = i == count ? high : (low * factor + range * i / count) / factor;
    edges.push_back(origin + offset);
    if (origin != 0) edges.rests.push_back((origin - edges.back()) + offset);
  }
  return edges;
}

/// For values of type `T`. Those with no spread get a range of 1 around them, or as much more as
/// their size needs.
template <class T, class Given>
fine_edges edges_between(Given least, Given greatest, int count) {
  auto const min = static_cast<double>(least);
  auto const max = static_cast<double>(greatest);
  double const range = distance_between(least, greatest);
  bool const is_constant = !has_spread<T>(range, min) && range < 1;
  double const margin = is_constant ? std::max(0.5, rounding_near<T>(min) * count) : 0;
  if (needs_origin<T>(min) || needs_origin<T>(max)) {
    fine_edges edges = cut_evenly(min, rounding_error(least) - margin,
                                  distance_from(greatest, min) + margin, count);
    edges.back() = max;
    edges.rests.resize(edges.size());
    edges.rests.back() = rounding_error(greatest) + margin;
    return edges;
  }
  if (is_constant) {
    fine_edges edges = cut_evenly(min, -margin, margin, count);
    edges.rests.clear();
    return edges;
  }
  fine_edges edges = cut_evenly(0, min, max, count);
  if constexpr (real<T>) {
    if (auto const decimals = as_decimals<T>(min, max, count)) {
      auto const [low, high, unit] = *decimals;
      for (int i = 1; i < count; ++i)
        edges[static_cast<std::size_t>(i)] = (low * (count - i) + high * i) / (unit * count);
    }
  }
  return edges;
}

}  // namespace detail

namespace functions {

/// The edges of `Count` intervals between a column's minimum and maximum, with or without the ends.
template <class Source, int Count, bool WithEnds,
          class Given = std::conditional_t<detail::wide_integer<Source>, Source, double>>
struct even_edges : row_function<checked<detail::fine_edges>(Given, Given)> {
  static constexpr std::string_view name = WithEnds ? "even_edges" : "even_boundaries";
  static constexpr attribute attributes[] = {{"count", Count}};
  static constexpr std::string_view failure = "the range of the values is infinite";
  static constexpr bool uses_settings = true;
  static constexpr bool follows_version = true;

  static checked<detail::fine_edges> eval(call_site const& at, Given least, Given greatest) {
    auto const min = static_cast<double>(least);
    auto const max = static_cast<double>(greatest);
    if (!std::isfinite(min) || !std::isfinite(max)) return {{}, false};
    double const margin = min == max ? 0.5 : 0;
    detail::fine_edges edges = at.settings.version == 1
                                   ? detail::cut_evenly(0, min - margin, max + margin, Count)
                                   : detail::edges_between<Source>(least, greatest, Count);
    if constexpr (!WithEnds) {
      for (std::vector<double>* const each :
           {static_cast<std::vector<double>*>(&edges), &edges.rests}) {
        if (!each->empty()) *each = {each->begin() + 1, each->end() - 1};
      }
    }
    return {std::move(edges), true};
  }
};

}  // namespace functions
}  // namespace sinter
