#pragma once

#include <sinter/expr/operand.hpp>

// Further inputs of an analyzer, named so that they cannot be swapped by accident.

namespace sinter {

template <class W>
struct weights_t {
  using expression = W;
};

template <class Y>
struct labels_t {
  using expression = Y;
};

/// How much each value counts: one number for each row, or one for each item of a list.
template <class W>
constexpr auto weights(W /*w*/) {
  using problem = detail::analyzer_mistake<"weights", detail::need::numbers, W>;
  return detail::unless<problem, weights_t<W>>{};
}

/// The class of each row.
template <class Y>
constexpr auto labels(Y /*y*/) {
  using problem = detail::analyzer_mistake<"labels", detail::need::elements, Y>;
  return detail::unless<problem, labels_t<Y>>{};
}

namespace mistakes {

template <text Function, class Given>
struct not_weights {
  static_assert(accepts_type<Given>,
                "sinter: the only further input here is sinter::weights(w), given once; options go "
                "in the template argument, as in bucketize<{.buckets = 10}>(x)");
};

}  // namespace mistakes

namespace detail {

template <text Function, class... Extra>
struct find_weights_mistake : no_mistake {};

template <text Function, class First, class... Rest>
struct find_weights_mistake<Function, First, Rest...>
    : found<std::conditional_t<reported<First>, invalid,
                               mistake<mistakes::not_weights<Function, First>>>> {};

template <text Function, class W>
struct find_weights_mistake<Function, weights_t<W>> : no_mistake {};

/// Void if `Extra` is nothing, or one `weights(w)`.
template <text Function, class... Extra>
using weights_mistake = typename find_weights_mistake<Function, Extra...>::type;

}  // namespace detail
}  // namespace sinter
