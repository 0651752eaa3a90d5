#pragma once

#include <sinter/runtime/fit.hpp>
#include <sinter/runtime/kept/kept_source.hpp>

namespace sinter {
namespace detail {

inline bool feeds_codes_to_kernel(graph_view const& graph, tile_kernels const& kernels,
                                  int column) {
  for (edge const& each : graph.fanout_edges(column, controls::ignored)) {
    int const reader = each.to.node;
    if (graph.kind(reader) == op_kind::row && kernels.find(graph, reader).takes_codes) return true;
  }
  return false;
}

/// The columns that passes after the first would gain from finding in memory.
[[gnu::noinline]] inline growable<column_spec> worth_keeping(graph_view const& graph,
                                                             tile_kernels const& kernels,
                                                             any_source source) {
  growable<column_spec> specs;
  if (count_phases(graph) == 0) return specs;
  if (source.is_in_memory && source.rows_in_memory() < 4 * chunk_rows) return specs;
  growable<int> later = output_nodes(graph);
  for (int const node : graph.find_all(op_kind::accumulate)) {
    if (graph.phase(node) > 0) later.push_back(node);
  }
  for (int const node :
       sources_of(graph, later, {.follow = controls::included, .through_statistics = false})) {
    if (!source.is_in_memory || feeds_codes_to_kernel(graph, kernels, node))
      specs.push_back(spec_of(graph, node));
  }
  return specs;
}

template <class Plan>
constexpr code_function coder_for() {
  if constexpr ((column_types_of<Plan> & set_of(element_type::string)) != 0)
    return &text_coder::code_with;
  return nullptr;
}

/// `fit_transform` without its types. `values` has its params.
[[gnu::noinline]] inline void fit_and_transform(statistics& values, fit_kernels const& kernels,
                                                code_function code, any_source source,
                                                table_data& table, run_options const& options) {
  growable<column_spec> const specs = worth_keeping(values.graph(), kernels.rows, source);
  kept_source kept(source, specs, code, options.kept_bytes);
  if (!specs.empty() && options.kept_bytes != 0) source = kept.erased();
  fit_whole(values, kernels, source, options);
  kept.expect_last_pass();
  transform_into(values, kernels.rows, source, table, options, batch_origin::kind::just_fitted);
}

template <class Fitted>
struct with_table : found<std::pair<Fitted, invalid>> {};

template <class Features>
struct with_table<basic_fitted<Features>>
    : found<std::pair<basic_fitted<Features>, basic_table<Features>>> {};

}  // namespace detail

/// `fit`, then `transform` of the same source: `auto [fitted, table] = fit_transform(...)`.
/// It reads a file only once if the parsed columns fit in `options.kept_bytes`.
template <class Features, class Source, class... Params>
[[nodiscard]] auto fit_transform(Features const& /*features*/, Source const& source,
                                 param_list<Params...> const& params,
                                 run_options const& options = {}) ->
    typename detail::with_table<detail::fit_result<Features, Source, true, Params...>>::type {
  if constexpr (reported<detail::fit_result<Features, Source, true, Params...>>) {
    return {};
  } else {
    using plan = detail::plan_for<Features>;
    detail::statistics values = detail::with_params<plan>(params);
    basic_table<Features> outputs;
    auto const& scanned = detail::as_scannable(source);
    detail::fit_and_transform(values, detail::fit_kernels_of<plan>, detail::coder_for<plan>(),
                              detail::any_source::of<detail::column_types_of<plan>>(scanned),
                              outputs.data(), options);
    return {basic_fitted<Features>(std::move(values)), std::move(outputs)};
  }
}

template <class Features, class Source>
[[nodiscard]] auto fit_transform(Features const& features, Source const& source,
                                 run_options const& options = {}) ->
    typename detail::with_table<detail::fit_result<Features, Source, true>>::type {
  return fit_transform(features, source, param_list<>{}, options);
}

}  // namespace sinter
