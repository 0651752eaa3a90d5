#pragma once

#include <sinter/stream/passes/edits.hpp>
#include <sinter/stream/stages/filter.hpp>

namespace sinter::stream::passes {

/// Makes one filter of neighbours. A predicate still sees only what those before it kept.
struct filter_fusion {
  static constexpr void rewrite(graph_editor& graph) {
    detail::fuse_steps<ops::filter, ops::filter, ops::filter>(graph);
  }
};

}  // namespace sinter::stream::passes
