#pragma once

#include <sinter/analyzers/keyed_scope.hpp>
#include <sinter/mappers/buckets.hpp>
#include <sinter/mappers/scale.hpp>

// Scalers and buckets fitted on the rows of each key. A list may have one key, or one for each
// item. A key that was not seen gets the statistics of all rows, one with no spread the
// spread of all rows, and a missing key a missing result.

namespace sinter {

template <statistic_options Options = statistic_options{}, class X, class Key, class... Weights>
constexpr auto scale_to_z_score_per_key(X /*x*/, Key /*key*/, Weights... /*weights*/) {
  return detail::scoped<"scale_to_z_score_per_key", detail::z_score_of,
                        detail::keyed_scope<Options.elementwise, Key>, X, Weights...>{};
}

template <min_max_options Options = min_max_options{}, class X, class Key>
constexpr auto scale_by_min_max_per_key(X /*x*/, Key /*key*/) {
  return detail::scoped<"scale_by_min_max_per_key",
                        detail::min_max_of<Options.output_min, Options.output_max>,
                        detail::keyed_scope<Options.elementwise, Key>, X>{};
}

template <statistic_options Options = statistic_options{}, class X, class Key>
constexpr auto scale_to_0_1_per_key(X /*x*/, Key /*key*/) {
  return detail::scoped<"scale_to_0_1_per_key", detail::min_max_of<0.0, 1.0>,
                        detail::keyed_scope<Options.elementwise, Key>, X>{};
}

template <rank_options Options = rank_options{}, class X, class Key, class... Weights>
constexpr auto scale_robust_per_key(X /*x*/, Key /*key*/, Weights... /*weights*/) {
  return detail::scoped<"scale_robust_per_key", detail::robust_of<Options.epsilon>,
                        detail::keyed_scope<Options.elementwise, Key>, X, Weights...>{};
}

/// A value that equals several boundaries passes only the first of them, so a key with one value
/// gives it bucket 1.
template <quantile_options Options = quantile_options{}, class X, class Key, class... Weights>
constexpr auto bucketize_per_key(X /*x*/, Key /*key*/, Weights... /*weights*/) {
  using builder =
      detail::buckets_of<Options.buckets, Options.resolved_epsilon(), detail::ties::pass_one>;
  return detail::scoped<"bucketize_per_key", builder, detail::keyed_scope<Options.elementwise, Key>,
                        X, Weights...>{};
}

}  // namespace sinter
