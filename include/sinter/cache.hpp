#pragma once

// Fitting through a folder that keeps each file's accumulators from one run to the next.

#include <sinter/parts.hpp>
#include <sinter/runtime/parts/cached_fit.hpp>

#include <concepts>
#include <string>
#include <utility>
#include <vector>

namespace sinter {

/// A source whose `identity()` changes whenever what it would read does.
template <class Source>
concept identified_source = scannable<Source> && requires(Source const& source) {
  { source.identity() } -> std::convertible_to<std::string>;
};

/// A source whose `parts()` are such sources: `csv(...)` has one for each file.
template <class Source>
concept source_in_parts =
    identified_source<typename decltype(std::declval<Source const&>().parts())::value_type>;

/// The result of `fit_cached`: `auto [fitted, report] = ...`.
template <class Fitted>
struct cached_fit {
  Fitted fitted;
  cache_report report;
};

namespace mistakes {

template <class Source>
struct source_without_parts {
  static_assert(accepts_type<Source>,
                "sinter: the cache cannot tell when this source changes; pass files, as in "
                "csv(paths), or give it parts() that each have an identity()");
};

}  // namespace mistakes

namespace detail {

/// `Problem` is a mistake if a fit without the cache would report one.
template <class Features, class Source, class Problem>
constexpr auto find_cached_fit() {
  if constexpr (reported<Problem>) {
    return found<cached_fit<Problem>>{};
  } else if constexpr (!source_in_parts<Source>) {
    return found<cached_fit<mistake<mistakes::source_without_parts<Source>>>>{};
  } else {
    return found<cached_fit<basic_fitted<Features>>>{};
  }
}

template <class Features, class Source, class... Params>
using cached_fit_result =
    typename decltype(find_cached_fit<Features, Source,
                                      fit_result<Features, Source, false, Params...>>())::type;

template <class Features, class Source>
using cached_refit_result =
    typename decltype(find_cached_fit<
                      Features, Source,
                      source_mistake<Source, columns_by<plan_for<Features>, columns_to_fit>,
                                     1>>())::type;

template <identified_source Part>
std::string identity_of(Part const& part, [[maybe_unused]] std::span<column_spec const> columns) {
  if constexpr (requires { part.identity(columns); }) {
    return part.identity(columns);
  } else {
    return part.identity();
  }
}

template <source_in_parts Source>
cached_fit<statistics> fit_through(std::string const& folder, partial_fit known,
                                   Source const& source, run_options const& options,
                                   earlier_fit const& earlier = {}) {
  auto const parts = source.parts();
  std::vector<identified_part> erased;
  erased.reserve(parts.size());
  growable<column_spec> const specs = source_specs(known.graph());
  std::span<column_spec const> const columns(specs.begin(), specs.end());
  for (auto const& part : parts)
    erased.push_back(
        {any_source::of(part), [&part, columns] { return identity_of(part, columns); }});
  cached_fitter run(std::move(known), erased, folder, options);
  return {run.fit(earlier), run.report()};
}

template <class Features>
cached_fit<basic_fitted<Features>> with_type(cached_fit<statistics> result) {
  return {basic_fitted<Features>(std::move(result.fitted)), std::move(result.report)};
}

}  // namespace detail

/// `fit`, reading only the files and columns whose accumulators `folder` does not hold yet. Any
/// number of pipelines and processes may share the folder, which is made if need be.
template <class Features, class Source, class... Params>
[[nodiscard]] auto fit_cached(Features const& /*features*/, Source const& source,
                              std::string const& folder, param_list<Params...> const& params,
                              run_options const& options = {})
    -> detail::cached_fit_result<Features, Source, Params...> {
  if constexpr (reported<
                    decltype(detail::cached_fit_result<Features, Source, Params...>::fitted)>) {
    return {};
  } else {
    return detail::with_type<Features>(
        detail::fit_through(folder, detail::begin_fit<Features>(params), source, options));
  }
}

template <class Features, class Source>
[[nodiscard]] auto fit_cached(Features const& features, Source const& source,
                              std::string const& folder, run_options const& options = {})
    -> detail::cached_fit_result<Features, Source> {
  return fit_cached(features, source, folder, param_list<>{}, options);
}

/// `refit` through the cache: the params are those of `earlier`, and every token keeps its id.
template <class Features, class Source>
[[nodiscard]] auto refit_cached(basic_fitted<Features> const& earlier, Source const& source,
                                std::string const& folder, run_options const& options = {})
    -> detail::cached_refit_result<Features, Source> {
  if constexpr (reported<decltype(detail::cached_refit_result<Features, Source>::fitted)>) {
    return {};
  } else {
    detail::parts_plan const& plan = detail::parts_plan_for<Features>;
    using plan_type = detail::plan_for<Features>;
    detail::statistics values = detail::start_of_refit<plan_type>(earlier.statistics());
    return detail::with_type<Features>(
        detail::fit_through(folder, {plan, std::move(values)}, source, options,
                            detail::earlier_fit::of<plan_type>(earlier.statistics())));
  }
}

}  // namespace sinter
