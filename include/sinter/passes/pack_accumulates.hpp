#pragma once

#include <sinter/passes/builtin.hpp>
#include <sinter/passes/packing.hpp>

namespace sinter {
namespace detail {

/// Makes one scan feed all accumulates of a phase, and joins those that `Rule::packs` accepts into
/// one node.
template <class Rule>
struct pack_accumulates_by : builtin_pass {
  using adds = op_list<ops::packed_accumulate<>>;

  static constexpr void rewrite(graph_editor& graph) {
    growable<int> const nodes = phased_nodes(graph, op_kind::accumulate);
    for (int const node : pack_by_phase<ops::packed_accumulate<>, Rule>(graph, nodes)) {
      graph.share_scan(node);
    }
  }
};

/// tf.Transform leaves vocabularies outside the pack, though they share its scan.
struct tft_accumulate_rule {
  static constexpr bool packs(graph_view const& graph, int node, int /*phases*/) {
    return graph.op(node).packed_by_tft;
  }
};

}  // namespace detail

namespace passes {

struct pack_accumulates : detail::pack_accumulates_by<detail::pack_everything> {};
struct tft_pack_accumulates : detail::pack_accumulates_by<detail::tft_accumulate_rule> {};

}  // namespace passes
}  // namespace sinter
