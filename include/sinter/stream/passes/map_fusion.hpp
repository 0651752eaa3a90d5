#pragma once

#include <sinter/stream/passes/edits.hpp>
#include <sinter/stream/stages/map.hpp>

namespace sinter::stream::passes {

/// Makes one map of neighbours that are both sequential, or that both use `all_cores`. Other
/// parallel maps stay apart, since their user gave each its own threads.
struct map_fusion {
  static constexpr void rewrite(graph_editor& graph) {
    detail::fuse_steps<ops::map, ops::map, ops::map>(graph);
    detail::for_each_pair<ops::parallel_map, ops::parallel_map>(
        graph, [&](detail::stage_pair pair) {
          if (!uses_all_cores(graph, pair.first) || !uses_all_cores(graph, pair.second)) return;
          detail::fusion fused(graph, pair);
          fused.add_steps_of(pair.first);
          fused.add_steps_of(pair.second);
          fused.add_input(detail::after_steps(graph, pair.first));
          fused.replace_pair_with<ops::parallel_map>();
        });
  }

 private:
  static constexpr bool uses_all_cores(graph_view const& graph, int map) {
    return graph.is<ops::constant<all_cores()>>(detail::after_steps(graph, map).node);
  }
};

}  // namespace sinter::stream::passes
