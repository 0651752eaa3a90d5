#pragma once

#include <sinter/passes/builtin.hpp>
#include <sinter/passes/packing.hpp>

namespace sinter {
namespace detail {

/// Joins the merges of a phase that `Rule::packs` accepts into one node. The runtime finishes the
/// members of a pack in parallel, and lone merges one after another.
template <class Rule>
struct pack_merges_by : builtin_pass {
  using adds = op_list<ops::packed_merge<>>;

  static constexpr void rewrite(graph_editor& graph) {
    pack_by_phase<ops::packed_merge<>, Rule>(graph, phased_nodes(graph, op_kind::merge));
  }
};

/// tf.Transform packs merges only in a plan of one phase, and only behind a packed accumulate.
struct tft_merge_rule {
  static constexpr bool packs(graph_view const& graph, int node, int phases) {
    return phases == 1 && graph.is_pack(graph.regular_fanin({node, 0}).node);
  }
};

}  // namespace detail

namespace passes {

struct pack_merges : detail::pack_merges_by<detail::pack_everything> {};
struct tft_pack_merges : detail::pack_merges_by<detail::tft_merge_rule> {};

}  // namespace passes
}  // namespace sinter
