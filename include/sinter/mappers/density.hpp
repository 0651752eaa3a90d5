#pragma once

#include <sinter/analyzers/histogram.hpp>

namespace sinter {
namespace functions {

/// For each result of `bucket`, from NaN's -1 on. `Edges` has the digits that the histogram's lack.
template <class... Edges>
struct prepare_densities : row_function<checked<std::vector<float>>(histogram_result, Edges...)> {
  static constexpr std::string_view name = "densities";
  static constexpr std::string_view failure = "there are no values to fit";

  static checked<std::vector<float>> eval(histogram_result const& bins, Edges const&... edges) {
    auto const total = static_cast<double>(bins.total());
    std::vector<float> densities{std::numeric_limits<float>::quiet_NaN(), 0};
    for (std::size_t i = 0; i < bins.counts.size(); ++i) {
      double const share = static_cast<double>(bins.counts[i]) / total;
      densities.push_back(static_cast<float>(share / detail::width_at(edges..., i)));
    }
    densities.push_back(0);
    return {std::move(densities), total != 0};
  }
};

struct bin_density : row_function<float(std::int32_t, std::vector<float>), evaluation::guarded> {
  static constexpr std::string_view name = "density";
  static float eval(std::int32_t bin, std::vector<float> const& densities) {
    return densities.data()[bin + 1];
  }
};

template <class Key>
struct prepare_shares : row_function<by_key<Key, float>(by_key<Key, std::int64_t>)> {
  static constexpr std::string_view name = "shares";
  static by_key<Key, float> eval(by_key<Key, std::int64_t> const& counts) {
    double total = 0;
    for (std::size_t i = 0; i < counts.size(); ++i) total += static_cast<double>(counts.value(i));
    return {counts.keys(), 0, [&](std::size_t i) {
              return static_cast<float>(static_cast<double>(counts.value(i)) / total);
            }};
  }
};

template <class Key>
struct key_share : row_function<float(Key, by_key<Key, float>), evaluation::guarded> {
  static constexpr std::string_view name = "share";
  static constexpr bool uses_settings = true;
  static float eval(call_site const& at, Key key, by_key<Key, float> const& shares) {
    return shares.look_up(key, at.settings);
  }
};

}  // namespace functions

/// A float: the share of the values in x's bin, divided by the bin's width; 0 outside the edges.
/// With `.categorical`, the share of x's own value. It takes what `histogram` takes.
template <histogram_options Options = histogram_options{}, class X, class... Edges>
  requires(sizeof...(Edges) <= 1)
constexpr auto estimated_probability_density(X /*x*/, Edges... /*edges*/) {
  constexpr text name = "estimated_probability_density";
  if constexpr (Options.categorical && sizeof...(Edges) == 0) {
    if constexpr (key_expression<X>) {
      using shares = call<functions::prepare_shares<value_t<X>>, decltype(count_per_key(X{}))>;
      return call<functions::key_share<value_t<X>>, X, shares>{};
    } else {
      return detail::key_mistake<name, X>{};
    }
  } else {
    using edges = detail::edges_for<name, Options, X, Edges...>;
    if constexpr (reported<edges>) {
      return edges{};
    } else {
      using bins = detail::histogram_of<X, edges>;
      using densities =
          detail::call_saved_as<call<functions::prepare_densities<>, bins>,
                                functions::prepare_densities<cell_t<edges>>, bins, edges>;
      return call<functions::bin_density, detail::bin_of<X, edges>, densities>{};
    }
  }
}

}  // namespace sinter
