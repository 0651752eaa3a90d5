#pragma once

#include <sinter/core/schema.hpp>
#include <sinter/expr/row.hpp>
#include <sinter/graph/reach.hpp>
#include <sinter/graph/rewrite.hpp>

#include <algorithm>
#include <array>

// The columns that a graph reads and writes.

namespace sinter {
namespace detail {

constexpr column_spec spec_of(graph_view const& graph, int node) {
  op_info const& op = graph.ops[graph.nodes[node].op];
  return {graph.nodes[node].name->text, op.element, op.optional};
}

/// Every column that fitting or transforming reads.
constexpr growable<column_spec> source_specs(graph_view const& graph) {
  growable<column_spec> specs;
  for (int const node : graph.find_all(op_kind::source)) specs.push_back(spec_of(graph, node));
  return specs;
}

constexpr growable<int> output_nodes(graph_view const& graph) {
  return graph.find_all(op_kind::output);
}

constexpr growable<int> columns_to_fit(graph_view const& graph) {
  return sources_of(graph, graph.find_all(op_kind::accumulate), {.follow = controls::included});
}

constexpr growable<int> columns_to_transform(graph_view const& graph) {
  return sources_of(graph, output_nodes(graph),
                    {.follow = controls::included, .through_statistics = false});
}

/// Whether no node looks at the items of a column of lists.
constexpr bool only_sizes_are_read(graph_view const& graph, int column) {
  if (!is_sequence(graph.op(column).element)) return false;
  for (edge const each : graph.fanout_edges(column, controls::ignored)) {
    int const reader = each.to.node;
    if (graph.member_total(reader) != 0 || !graph.op(reader).reads_only_size) return false;
  }
  return true;
}

constexpr type_set column_types_in(graph_view const& graph) {
  type_set types = 0;
  for (int const node : graph.find_all(op_kind::source))
    types |= set_of(graph.ops[graph.nodes[node].op].element);
  return types;
}

template <class Plan>
inline constexpr type_set column_types_of = column_types_in(Plan::table);

template <int Capacity>
struct node_numbers {
  int node[Capacity + 1];
  int count;
};

/// The result of a query, kept as a constant.
template <class Graph, growable<int> (*Query)(graph_view const&)>
[[gnu::visibility("hidden")]] inline constexpr auto nodes_by = [] {
  node_numbers<Graph::table.node_count> kept{};
  for (int const node : Query(Graph::table)) kept.node[kept.count++] = node;
  return kept;
}();

/// Some columns or outputs of a graph, as a schema.
template <class Graph, growable<int> (*Query)(graph_view const&)>
struct columns_by {
  static constexpr auto const& nodes = nodes_by<Graph, Query>;
  [[gnu::visibility("hidden")]] static constexpr auto schema = [] {
    std::array<column_spec, static_cast<std::size_t>(nodes.count)> specs{};
    column_spec* const first = specs.data();
    for (int i = 0; i < nodes.count; ++i) first[i] = spec_of(Graph::table, nodes.node[i]);
    return specs;
  }();
};

template <class Graph>
using outputs_in = columns_by<Graph, output_nodes>;

constexpr bool comes_before(std::string_view const& a, std::string_view const& b) {
  char const* const x = a.data();
  char const* const y = b.data();
  std::size_t const shared = a.size() < b.size() ? a.size() : b.size();
  std::size_t i = 0;
  while (i < shared && x[i] == y[i]) ++i;
  return i < shared ? static_cast<unsigned char>(x[i]) < static_cast<unsigned char>(y[i])
                    : a.size() < b.size();
}

template <class Graph, growable<int> (*Query)(graph_view const&)>
[[gnu::visibility("hidden")]] inline constexpr auto sorted_names = [] {
  constexpr auto const& nodes = nodes_by<Graph, Query>;
  std::array<std::string_view, static_cast<std::size_t>(nodes.count)> names{};
  for (int i = 0; i < nodes.count; ++i) names.data()[i] = Graph::table.name(nodes.node[i]);
  std::sort(names.begin(), names.end(), comes_before);
  return names;
}();

template <controls Follow, text... Names>
constexpr growable<int> columns_behind(graph_view const& graph) {
  growable<int> sinks{graph.find(op_kind::output, Names.view())...};
  if (sinks.empty()) sinks = output_nodes(graph);
  return sources_of(graph, sinks, {.follow = Follow, .through_statistics = false});
}

template <class X, text... Names>
constexpr auto find_output_mistake() {
  if constexpr (!has_graph<X>) {
    return found<graph_mistake<X>>{};
  } else {
    return found<first_mistake<mistake_if<(column_position<outputs_in<graph_of<X>>, Names> < 0),
                                          mistakes::unknown_output<Names>>...>>{};
  }
}

/// Whether X has a graph with these outputs.
template <class X, text... Names>
using output_mistake = typename decltype(find_output_mistake<X, Names...>())::type;

}  // namespace detail

/// The columns that some outputs need once fitted, or that all do if none is named: a sorted array
/// of names. Control edges count only in `inputs_of<"a", controls::included>`.
template <text Name, controls Follow, class X>
constexpr auto inputs_of(X const& /*features*/) {
  if constexpr (std::is_void_v<detail::output_mistake<X, Name>>) {
    return detail::sorted_names<graph_of<X>, detail::columns_behind<Follow, Name>>;
  } else {
    return detail::output_mistake<X, Name>{};
  }
}

template <text... Names, class X>
constexpr auto inputs_of(X const& /*features*/) {
  if constexpr (std::is_void_v<detail::output_mistake<X, Names...>>) {
    return detail::sorted_names<graph_of<X>, detail::columns_behind<controls::ignored, Names...>>;
  } else {
    return detail::output_mistake<X, Names...>{};
  }
}

/// The columns that `fit` reads, those of its checks included.
template <class X>
constexpr auto fit_inputs_of(X const& /*features*/) {
  if constexpr (has_graph<X>) {
    return detail::sorted_names<graph_of<X>, detail::columns_to_fit>;
  } else {
    return detail::graph_mistake<X>{};
  }
}

}  // namespace sinter
