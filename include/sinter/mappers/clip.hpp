#pragma once

#include <sinter/analyzers/quantiles.hpp>
#include <sinter/expr/math.hpp>

namespace sinter {

struct clip_options {
  /// Shares of the values, from 0 to 1.
  double lower = 0.01;
  double upper = 0.99;
  double epsilon = 0.001;
  bool elementwise = false;
};

namespace mistakes {

template <text Column>
struct crossed_bounds {
  static_assert(accepts<Column>, "sinter: the lower bound is above the upper one; swap them");
};

}  // namespace mistakes

/// x, but no less than `low` and no more than `high`. NaN stays NaN.
template <class X, class Low, class High>
constexpr auto clip(X x, Low low, High high) {
  if constexpr (!numeric_expression<X> || !numeric_expression<Low> || !numeric_expression<High>) {
    return detail::operand_mistake<"clip", detail::need::numbers, X, Low, High>{};
  } else if constexpr (requires {
                         requires static_cast<long double>(Low::known) >
                                      static_cast<long double>(High::known);
                       }) {
    return mistake<mistakes::crossed_bounds<detail::subject_of<X>>>{};
  } else {
    return minimum(maximum(x, low), high);
  }
}

/// `clip` to two fitted quantiles of x.
template <clip_options Options = clip_options{}, class X, class... Weights>
constexpr auto clip_to_quantiles(X x, Weights... /*weights*/) {
  using scope = detail::whole_scope<Options.elementwise>;
  using low =
      detail::scoped<"clip_to_quantiles", detail::quantile_of<Options.lower, Options.epsilon>,
                     scope, X, Weights...>;
  using high =
      detail::scoped<"clip_to_quantiles", detail::quantile_of<Options.upper, Options.epsilon>,
                     scope, X, Weights...>;
  if constexpr (reported<low> || reported<high>) {
    return std::conditional_t<reported<low>, low, high>{};
  } else if constexpr (Options.lower > Options.upper) {
    return mistake<mistakes::crossed_bounds<detail::subject_of<X>>>{};
  } else {
    return clip(x, low{}, high{});
  }
}

}  // namespace sinter
