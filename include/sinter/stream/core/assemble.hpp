#pragma once

#include <sinter/core/fingerprint.hpp>
#include <sinter/graph/composite.hpp>
#include <sinter/stream/core/shape.hpp>
#include <sinter/stream/core/step.hpp>

#include <boost/hana/at.hpp>
#include <boost/hana/basic_tuple.hpp>

#include <utility>

// From a graph's table and a stream's values to the stages that run. Nothing else decides what an
// iterator does, so whatever a pass does to the table is what is executed.

namespace sinter::stream::detail {

template <class Graph, int Node>
struct assembler {
  using op = sinter::detail::op_at<Graph, Graph::table.nodes[Node].op>;
  static constexpr node_entry entry = Graph::table.nodes[Node];

  template <int Port>
  using argument = assembler<Graph, Graph::table.edges[entry.first_input + Port].node>;

  /// The node's constant, value or stage.
  template <class Values>
  static auto make([[maybe_unused]] Values const& values) {
    if constexpr (requires { op::value; }) {
      return op::value;
    } else if constexpr (entry.slot != no_slot) {
      return boost::hana::at_c<static_cast<std::size_t>(entry.slot)>(values);
    } else if constexpr (entry.members == 0) {
      return bind(values, std::make_integer_sequence<int, entry.regular>{});
    } else {
      return bind_fused(values, std::make_integer_sequence<int, entry.members>{},
                        std::make_integer_sequence<int, entry.regular - entry.members - 1>{});
    }
  }

  template <class Values, int... Port>
  static auto bind(Values const& values, std::integer_sequence<int, Port...> /*ports*/) {
    return op::bind(argument<Port>::make(values)...);
  }

  /// After its input, a fused node has one step for each member. They become one argument.
  template <class Values, int... Step, int... Rest>
  static auto bind_fused(Values const& values, std::integer_sequence<int, Step...> /*steps*/,
                         std::integer_sequence<int, Rest...> /*rest*/) {
    return op::bind(argument<0>::make(values), detail::chained(argument<1 + Step>::make(values)...),
                    argument<1 + entry.members + Rest>::make(values)...);
  }
};

/// The last stage of a graph, which holds all the others.
template <graph_type Graph, class Values>
auto assemble(Values const& values) {
  return assembler<Graph, last_stage(Graph::table)>::make(values);
}

/// Tells a saved position which graph it belongs to.
constexpr fingerprint structure_of(graph_view const& graph) {
  fingerprint hash = 0;
  for (int node = 0; node < graph.size(); ++node) hash = mix(hash, graph.op(node).definition);
  return hash;
}

}  // namespace sinter::stream::detail
