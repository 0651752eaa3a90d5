#pragma once

#include <sinter/graph/describe.hpp>

namespace sinter::detail {

/// An accumulate node, or one member of a packed one.
struct accumulator {
  port output;
  port_range inputs;
  int op;
};

/// In the order of the nodes, and of each node's members.
[[gnu::noinline]] inline growable<accumulator> accumulators_in(graph_view const& graph, int phase) {
  growable<accumulator> all;
  for (int const node : graph.find_all(op_kind::accumulate)) {
    port_range inputs{0, 0};
    for (int member = 0; graph.phase(node) == phase && member < graph.output_count(node);
         ++member) {
      int const op = graph.producing_op({node, member});
      inputs = {inputs.first + inputs.count, graph.ops[op].inputs.ports()};
      all.push_back({{node, member}, inputs, op});
    }
  }
  return all;
}

/// The one whose state an extract node reads.
inline accumulator accumulator_behind(graph_view const& graph, int extract) {
  port const filled = graph.regular_fanin(graph.regular_fanin({extract, 0}));
  growable<accumulator> const all = accumulators_in(graph, graph.phase(filled.node));
  int position = 0;
  while (all[position].output != filled) ++position;
  return all[position];
}

}  // namespace sinter::detail
