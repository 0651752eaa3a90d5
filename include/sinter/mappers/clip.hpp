#pragma once

#include <sinter/analyzers/quantiles.hpp>
#include <sinter/expr/math.hpp>
#include <sinter/expr/saved_as.hpp>

namespace sinter {

struct clip_options {
  /// Shares of the values, from 0 to 1.
  double lower = 0.01;
  double upper = 0.99;
  double epsilon = 0.001;
  bool elementwise = false;
};

namespace functions {

struct clip : row_function<double(double, double, double)> {
  static constexpr std::string_view name = "clip";
  [[gnu::always_inline]] static double eval(double x, double low, double high) {
    double const raised = detail::choose((int{x > low} | int{detail::is_nan(x)}) != 0, x, low);
    return detail::choose((int{raised < high} | int{detail::is_nan(raised)}) != 0, raised, high);
  }
  static double invert(double y, double /*low*/, double /*high*/) { return y; }
};

}  // namespace functions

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
  } else if constexpr (requires {
                         requires detail::beyond_doubles<X> && real<value_t<Low>>;
                         requires std::same_as<value_t<decltype(minimum(maximum(x, low), high))>,
                                               double>;
                       }) {
    // In one step, since a large integer that `high` replaces need not be exact on the way.
    return detail::call_saved_as<decltype(minimum(maximum(x, low), high)),
                                 detail::hand_on<functions::clip, X, Low, High>, X, Low, High>{};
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
