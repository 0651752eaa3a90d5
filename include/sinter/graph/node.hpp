#pragma once

#include <sinter/graph/composite.hpp>
#include <sinter/graph/rewrite.hpp>

#include <boost/mp11/algorithm.hpp>

#include <utility>

// Graphs as lists of node types: to inspect any graph, and to write one by hand.

namespace sinter {

/// An input: port `Port` of the node at position `Node`.
template <int Node, int Port = 0>
struct from {
  static constexpr port value{Node, Port};
};

template <int Node>
using control_from = from<Node, control>;

/// One node. `Name` is empty for most nodes of a definition.
template <text Name, operation Op, class... Inputs>
struct node {
  using op = Op;
  using inputs = boost::mp11::mp_list<Inputs...>;
  static constexpr auto name = Name;

  static constexpr void add_to(graph_editor& editor) {
    if constexpr (Name.view().empty()) {
      editor.add_node<Op>({Inputs::value...});
    } else {
      editor.add_node<Op, Name>({Inputs::value...});
    }
  }
};

/// A graph written by hand: nodes in dependency order. Make one with `make_graph`.
template <class... Nodes>
struct node_list {
  struct recipe {
    using ops = boost::mp11::mp_unique<op_list<typename Nodes::op...>>;
    static constexpr graph_view start{};
    static constexpr detail::table_size capacity{sizeof...(Nodes), 4 * sizeof...(Nodes), 0};
    static constexpr void edit([[maybe_unused]] graph_editor& editor) {
      [[maybe_unused]] bool const in_order[] = {true, (Nodes::add_to(editor), true)...};
    }
  };

  using ops = typename recipe::ops;
  static constexpr detail::built_table built = detail::build<recipe>();
  static constexpr graph_view table = built.table;
};

template <class... Nodes>
constexpr auto make_graph()
    -> std::conditional_t<node_list<Nodes...>::built.fault.kind == fault_kind::none,
                          node_list<Nodes...>,
                          detail::fault_mistake<node_list<>, node_list<Nodes...>>> {
  return {};
}

namespace detail {

template <class Graph, int Node>
struct node_type {
  static constexpr node_entry entry = Graph::table.nodes[Node];
  static constexpr edge_entry const* inputs = Graph::table.edges + entry.first_input;

  template <int... Input>
  static auto with(std::integer_sequence<int, Input...>)
      -> node<text_of<entry.name>, op_t<Graph, Node>,
              from<inputs[Input].node, inputs[Input].port>...>;

  using type = decltype(with(std::make_integer_sequence<int, entry.regular + entry.controls>{}));
};

template <class Graph, int... Node>
auto node_types(std::integer_sequence<int, Node...>)
    -> node_list<typename node_type<Graph, Node>::type...>;

}  // namespace detail

/// The type of one node of any graph.
template <has_graph X, int Node>
using node_t = typename detail::node_type<graph_of<X>, Node>::type;

/// The types of all its nodes, as a `node_list`.
template <has_graph X>
using nodes_t = decltype(detail::node_types<graph_of<X>>(
    std::make_integer_sequence<int, graph_of<X>::table.node_count>{}));

}  // namespace sinter
