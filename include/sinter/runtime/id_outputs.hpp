#pragma once

#include <sinter/graph/view.hpp>

#include <algorithm>

namespace sinter::detail {

/// Ordered by how much care they need.
enum class id_kind : std::uint8_t { none, known, maybe_unknown };

/// Whether ids that go into an operation come out of it.
constexpr bool passes_ids_on(op_info const& op) {
  return op.kind == op_kind::output || op.unknown != unknown_ids::as_inputs ||
         item_type(op.element) == element_type::int32;
}

constexpr bool is_negative_constant(op_info const& op) {
  if (op.kind != op_kind::constant || op.attributes.empty()) return false;
  attribute const& value = op.attributes[0];
  if (value.type == element_type::float64) return std::bit_cast<double>(value.bits) < 0;
  return value.type == element_type::int64 && std::bit_cast<std::int64_t>(value.bits) < 0;
}

/// For each node of a graph that has not been fused: whether its rows are ids.
constexpr growable<id_kind> find_ids(graph_view const& graph) {
  growable<id_kind> kinds(graph.node_count, id_kind::none);
  for (int node = 0; node < graph.node_count; ++node) {
    node_entry const& entry = graph.nodes[node];
    op_info const& op = graph.ops[entry.op];
    if (entry.kind != op_kind::row && entry.kind != op_kind::output) continue;
    if (op.unknown == unknown_ids::possible || op.unknown == unknown_ids::never) {
      kinds[node] = op.unknown == unknown_ids::possible ? id_kind::maybe_unknown : id_kind::known;
    } else if (passes_ids_on(op)) {
      bool has_floor = false;
      for (int i = 0; i < entry.regular; ++i) {
        int const input = graph.edges[entry.first_input + i].node;
        kinds[node] = std::max(kinds[node], kinds[input]);
        has_floor = has_floor || (op.unknown == unknown_ids::greatest &&
                                  kinds[input] != id_kind::maybe_unknown &&
                                  !is_negative_constant(graph.op(input)));
      }
      // `maximum(id, 0_k)` is how a user sends unknown tokens to a row of their choice.
      if (has_floor) kinds[node] = std::min(kinds[node], id_kind::known);
    }
  }
  return kinds;
}

template <class Pipeline>
[[gnu::visibility("hidden")]] inline constexpr auto ids_in = [] {
  std::array<id_kind, static_cast<std::size_t>(Pipeline::table.node_count)> kept{};
  growable<id_kind> const kinds = find_ids(Pipeline::table);
  std::copy(kinds.begin(), kinds.end(), kept.begin());
  return kept;
}();

}  // namespace sinter::detail
