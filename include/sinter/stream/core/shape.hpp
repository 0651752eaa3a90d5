#pragma once

#include <sinter/graph/composite.hpp>
#include <sinter/graph/rewrite.hpp>
#include <sinter/stream/core/op.hpp>

#include <boost/mp11/algorithm.hpp>

// A stream as its user wrote it, and the graph that this makes. A shape leaves out the types of
// elements and functions, so streams that look alike share one table and one run of the passes.
//
// Every shape has `all_ops`, an upper bound `nodes`, and `add_to`, which returns its last node.
// Values take their slots from left to right.

namespace sinter::stream::detail {

template <class Op>
struct leaf {
  using all_ops = op_list<Op>;
  static constexpr int nodes = 1;

  static constexpr int add_to(graph_editor& graph, label const& name, int& next_slot) {
    bool const shows_itself = requires { Op::value; };
    int const node =
        graph.add_node(graph.find_op(info_of<Op>.id), shows_itself ? no_label : name, {});
    graph.set_slot(node, next_slot++);
    return node;
  }
};

template <class Op, class... Arguments>
struct branch {
  using all_ops = boost::mp11::mp_append<op_list<Op>, typename Arguments::all_ops...>;
  static constexpr int nodes = (1 + ... + Arguments::nodes);

  static constexpr int add_to(graph_editor& graph, label const& /*name*/, int& next_slot) {
    growable<port> inputs;
    (inputs.push_back({Arguments::add_to(graph, Op::label_of_port(inputs.size()), next_slot), 0}),
     ...);
    return graph.add_node<Op>(inputs);
  }
};

/// The node whose elements the stream yields.
constexpr int last_stage(graph_view const& graph) {
  int node = graph.size() - 1;
  while (graph.kind(node) == op_kind::parameter) --node;
  return node;
}

/// The result of `plan`: a graph that runs as it stands, and the number of values that it has.
template <graph_type Graph, int Slots>
struct planned {
  using all_ops = typename Graph::ops;
  static constexpr int nodes = Graph::table.node_count;

  /// For stages added after planning.
  static constexpr int add_to(graph_editor& graph, label const& /*name*/, int& next_slot) {
    graph_view const own = Graph::table;
    auto const same_op = [&](int op) { return graph.find_op(own.ops[op].id); };
    int const first = graph.size();
    for (int node = 0; node < own.size(); ++node) {
      node_entry const& entry = own.nodes[node];
      growable<port> inputs = own.inputs(node, controls::included);
      for (port& each : inputs) each.node += first;
      int const copy = graph.add_node(same_op(entry.op), *entry.name, inputs);
      if (entry.slot != no_slot) graph.set_slot(copy, next_slot + entry.slot);
      growable<int> members;
      for (int i = 0; i < entry.members; ++i) members.push_back(same_op(own.member(node, i)));
      graph.set_members(copy, members);
    }
    next_slot += Slots;
    return first + last_stage(own);
  }
};

template <class Shape>
struct written_graph {
  struct recipe {
    using ops = boost::mp11::mp_unique<typename Shape::all_ops>;
    static constexpr graph_view start{};
    static constexpr sinter::detail::table_size capacity{Shape::nodes, Shape::nodes, 0};
    static constexpr void edit(graph_editor& graph) {
      int next_slot = 0;
      Shape::add_to(graph, no_label, next_slot);
    }
  };

  using ops = typename recipe::ops;
  [[gnu::visibility("hidden")]] static constexpr graph_view table =
      sinter::detail::build<recipe>().table;
};

template <class Shape>
struct graph_of_shape : found<written_graph<Shape>> {};

template <class Graph, int Slots>
struct graph_of_shape<planned<Graph, Slots>> : found<Graph> {};

}  // namespace sinter::stream::detail
