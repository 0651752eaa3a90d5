#pragma once

#include <sinter/graph/view.hpp>

#include <algorithm>

namespace sinter::detail {

/// Ordered by how much care they need.
enum class id_kind : std::uint8_t { none, known, maybe_unknown };

/// Whether ids that go into an operation come out of it.
constexpr bool passes_ids_on(op_info const& op) {
  constexpr std::string_view moving[] = {"output", "cast", "identity", "fill_missing", "where"};
  return item_type(op.element) == element_type::int32 ||
         std::find(std::begin(moving), std::end(moving), op.name) != std::end(moving);
}

/// For each node of a graph that has not been fused: whether its rows are ids.
constexpr growable<id_kind> find_ids(graph_view const& graph) {
  growable<id_kind> kinds(graph.node_count, id_kind::none);
  for (int node = 0; node < graph.node_count; ++node) {
    node_entry const& entry = graph.nodes[node];
    op_info const& op = graph.ops[entry.op];
    if (entry.kind != op_kind::row && entry.kind != op_kind::output) continue;
    if (op.unknown != unknown_ids::as_inputs) {
      kinds[node] = op.unknown == unknown_ids::possible ? id_kind::maybe_unknown : id_kind::known;
    } else if (passes_ids_on(op)) {
      for (int i = 0; i < entry.regular; ++i)
        kinds[node] = std::max(kinds[node], kinds[graph.edges[entry.first_input + i].node]);
      // That is how a user sends unknown tokens to a row of their choice.
      if (op.name == "maximum") kinds[node] = std::min(kinds[node], id_kind::known);
    }
  }
  return kinds;
}

template <class Pipeline>
inline constexpr auto ids_in = [] {
  std::array<id_kind, static_cast<std::size_t>(Pipeline::table.node_count)> kept{};
  growable<id_kind> const kinds = find_ids(Pipeline::table);
  std::copy(kinds.begin(), kinds.end(), kept.begin());
  return kept;
}();

}  // namespace sinter::detail
