#pragma once

#include <sinter/stream/passes/edits.hpp>
#include <sinter/stream/stages/filter.hpp>
#include <sinter/stream/stages/map.hpp>

namespace sinter::stream {
namespace ops {

struct map_and_filter : detail::stage_op<"map_and_filter", 1, "function", "predicate">,
                        detail::binds<detail::step_stage> {};

}  // namespace ops

namespace passes {

/// Makes one stage of a sequential map and the filter after it. The function still runs once for
/// each element, and only results that are kept are stored.
struct map_and_filter_fusion {
  using adds = op_list<ops::map_and_filter>;

  static constexpr void rewrite(graph_editor& graph) {
    detail::fuse_steps<ops::map, ops::filter, ops::map_and_filter>(graph);
  }
};

}  // namespace passes
}  // namespace sinter::stream
