#pragma once

#include <sinter/graph/view.hpp>

// The runtime passes values between nodes as untyped pointers, so a graph that a user has edited is
// checked before it can run.

namespace sinter::detail {

/// What each input port of a node must carry; 0 where anything will do.
constexpr growable<fingerprint> expected_inputs(graph_view const& graph, int node) {
  growable<fingerprint> expected;
  auto const type_of_port = [](op_info const& op, int index) {
    return op.input_types.empty() ? 0 : op.input_types[static_cast<std::size_t>(index)];
  };
  int const members = graph.member_total(node);

  if (members == 0 || graph.is_pack(node)) {
    for (int member = 0; member < members || member == 0; ++member) {
      op_info const& op = graph.ops[graph.producing_op({node, member})];
      for (int i = 0, ports = op.inputs.ports(); i < ports; ++i)
        expected.push_back(type_of_port(op, i));
    }
    return expected;
  }

  // A fused tree: each member fills the next open argument.
  growable<fingerprint> open_arguments{0};
  for (int member = 0; member < members; ++member) {
    fingerprint const argument = open_arguments.pop_back();
    int const op = graph.member(node, member);
    if (op == no_op) {
      expected.push_back(argument);
      continue;
    }
    for (int i = graph.ops[op].inputs.ports() - 1; i >= 0; --i) {
      open_arguments.push_back(type_of_port(graph.ops[op], i));
    }
  }
  return expected;
}

/// The first node whose inputs do not suit its operation, or `no_node`.
constexpr int find_ill_typed(graph_view const& graph) {
  growable<int> output_counts;
  for (int op = 0; op < graph.op_count; ++op)
    output_counts.push_back(graph.ops[op].outputs.ports());

  for (int node = 0; node < graph.node_count; ++node) {
    node_entry const& entry = graph.nodes[node];
    op_info const& op = graph.ops[entry.op];
    // Most nodes can be checked against their operation's own list, which saves making one.
    bool const plain = entry.members == 0 && !op.input_types.empty();
    growable<fingerprint> made;
    if (!plain) made = expected_inputs(graph, node);
    fingerprint const* const expected = plain ? op.input_types.data() : made.data();
    if (entry.regular != (plain ? op.inputs.arguments : made.size())) return node;

    for (int i = 0; i < entry.regular; ++i) {
      edge_entry const& input = graph.edges[entry.first_input + i];
      node_entry const& producer = graph.nodes[input.node];
      bool const packed = producer.members != 0 && graph.is_pack(input.node);
      if (input.port >= (packed ? producer.members : output_counts[producer.op])) return node;
      int const source = producer.members == 0 ? producer.op : graph.member(input.node, input.port);
      if (expected[i] != 0 && expected[i] != graph.ops[source].result_type) return node;
    }
  }
  return no_node;
}

}  // namespace sinter::detail
