#pragma once

#include <sinter/graph/count.hpp>
#include <sinter/graph/editor.hpp>
#include <sinter/passes/builtin.hpp>

namespace sinter::passes {

/// Gives every node the earliest phase it can have. The runtime works phase by phase, so `plan`
/// ends with this pass whatever its list says.
struct assign_phases : detail::builtin_pass {
  static constexpr void rewrite(graph_editor& graph) {
    growable<int> const all = phases_of(graph);
    int const* const phases = all.data();
    for (int node = 0; node < graph.node_count; ++node)
      if (graph.nodes[node].phase != phases[node]) graph.set_phase(node, phases[node]);
  }
};

}  // namespace sinter::passes
