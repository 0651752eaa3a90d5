#pragma once

#include <sinter/expr/param.hpp>
#include <sinter/runtime/fitted.hpp>
#include <sinter/runtime/fitter.hpp>
#include <sinter/runtime/transform.hpp>

#include <boost/hana/for_each.hpp>

#include <tuple>
#include <utility>

namespace sinter {
namespace mistakes {

template <text Param>
struct param_not_given {
  static_assert(
      accepts<Param>,
      "sinter: this param has no value; pass sinter::params(name = value) after the source");
};

template <text Param>
struct unexpected_param {
  static_assert(accepts<Param>,
                "sinter: the pipeline has no param of this name and type, or it is given twice; "
                "remove it from params(...)");
};

}  // namespace mistakes

namespace detail {

/// In one phase, or in all.
constexpr int count_scans(graph_view const& graph, int phase = no_phase) {
  int scans = 0;
  growable<int> shared_phases;
  for (int const node : graph.find_all(op_kind::accumulate)) {
    if (phase != no_phase && graph.phase(node) != phase) continue;
    if (!graph.nodes[node].shares_scan) {
      ++scans;
    } else if (!shared_phases.contains(graph.phase(node))) {
      shared_phases.push_back(graph.phase(node));
    }
  }
  return scans + shared_phases.size();
}

/// The first parameter of the graph that is not among `given`, or `no_node`.
constexpr int find_unset(graph_view const& graph, growable<int> const& given) {
  for (int const node : graph.find_all(op_kind::parameter)) {
    if (!given.contains(node)) return node;
  }
  return no_node;
}

/// The position of the first that is `no_node` or a repeat, or -1.
constexpr int find_unexpected(growable<int> const& given) {
  growable<int> seen{no_node};
  for (int const node : given) {
    if (seen.contains(node)) return seen.size() - 1;
    seen.push_back(node);
  }
  return -1;
}

template <class Plan, class... Params>
constexpr auto find_param_mistake() {
  constexpr int unset = find_unset(Plan::table, {node_of<Plan, Params>...});
  constexpr int unexpected = find_unexpected({node_of<Plan, Params>...});
  if constexpr (unexpected >= 0) {
    return found<
        mistake<mistakes::unexpected_param<text_of<records_of<Params...>[unexpected] -> name>>>> {};
  } else if constexpr (unset != no_node) {
    return found<mistake<mistakes::param_not_given<text_of<Plan::table.nodes[unset].name>>>>{};
  } else {
    return no_mistake{};
  }
}

/// `basic_fitted<Features>`, or the mistake. With `AndTransform`, the source is read once more.
template <class Features, class Source, bool AndTransform, class... Params>
constexpr auto find_fit() {
  if constexpr (!features_like<Features>) {
    return found<features_mistake<Features>>{};
  } else {
    using plan = plan_for<Features>;
    using transformed = std::conditional_t<AndTransform, columns_by<plan, columns_to_transform>,
                                           columns_by<plan, columns_to_fit>>;
    constexpr int scans = count_scans(plan::table) + (AndTransform ? 1 : 0);
    using problem = first_mistake<source_mistake<Source, columns_by<plan, columns_to_fit>, scans>,
                                  source_mistake<Source, transformed, scans>,
                                  typename decltype(find_param_mistake<plan, Params...>())::type>;
    return found<unless<problem, basic_fitted<Features>>>{};
  }
}

template <class Features, class Source, bool AndTransform, class... Params>
using fit_result = typename decltype(find_fit<Features, Source, AndTransform, Params...>())::type;

template <class Plan>
[[gnu::visibility("hidden")]] inline constexpr fit_kernels fit_kernels_of{
    tile_kernels_of<Plan>::value, kernel_table<combiner_kernel, Plan>::kernels,
    witness_taker_for<Plan>()};

/// Fills in every statistic of `values`, which has its params.
template <class Plan, class Source>
void run_fit(statistics& values, Source const& source, run_options const& options,
             earlier_fit const& earlier = {}) {
  auto const& scanned = as_scannable(source);
  fit_whole(values, fit_kernels_of<Plan>, any_source::of<column_types_of<Plan>>(scanned), options,
            earlier);
}

template <class Plan, class... Params>
statistics with_params(param_list<Params...> const& params) {
  auto values = statistics::for_plan<Plan>();
  boost::hana::for_each(params.values, [&]<class Param>(param_value<Param> const& given) {
    values[node_of<Plan, Param>] = box::of_statistic(given.value);
  });
  return values;
}

template <class Plan, class Source, class... Params>
statistics fit_statistics(Source const& source, param_list<Params...> const& params,
                          run_options const& options) {
  statistics values = with_params<Plan>(params);
  run_fit<Plan>(values, source, options);
  return values;
}

}  // namespace detail

/// Computes every statistic of a pipeline, selection or plan. The source is read once for each
/// phase, and only for the columns that the phase needs.
template <class Features, class Source, class... Params>
[[nodiscard]] auto fit(Features const& /*features*/, Source const& source,
                       param_list<Params...> const& params, run_options const& options = {})
    -> detail::fit_result<Features, Source, false, Params...> {
  using fitted_type = detail::fit_result<Features, Source, false, Params...>;
  if constexpr (reported<fitted_type>) {
    return {};
  } else {
    return fitted_type(detail::fit_statistics<detail::plan_for<Features>>(source, params, options));
  }
}

template <class Features, class Source>
[[nodiscard]] auto fit(Features const& features, Source const& source,
                       run_options const& options = {})
    -> detail::fit_result<Features, Source, false> {
  return fit(features, source, param_list<>{}, options);
}

}  // namespace sinter
