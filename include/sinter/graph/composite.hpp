#pragma once

#include <sinter/graph/view.hpp>

#include <boost/mp11/algorithm.hpp>

#include <utility>

// Nodes that hold other operations. A table lists a composite's members by position; the member
// types are put together here, and only when someone asks.

namespace sinter {
namespace ops {

/// Several accumulates that one scan feeds. Member i has argument i and output port i.
template <class... Members>
struct packed_accumulate {
  static constexpr op_info info{.name = "packed accumulate", .kind = op_kind::accumulate};
};

/// Several merges that run as one parallel step.
template <class... Members>
struct packed_merge {
  static constexpr op_info info{.name = "packed merge", .kind = op_kind::merge};
};

/// In a fused tree: the fused node's input port `Index`.
template <int Index>
struct input {};

/// In a fused tree: `Op` applied to further calls and inputs.
template <class Op, class... Arguments>
struct call {};

/// A tree of row work that runs as one loop. Its members are the tree in prefix order.
template <class... Tree>
struct fused {
  static constexpr op_info info{.name = "fused", .kind = op_kind::row};
};

}  // namespace ops

namespace detail {

template <class Graph, int Position>
using op_at = boost::mp11::mp_at_c<typename Graph::ops, static_cast<std::size_t>(Position)>;

/// Where argument `argument` of the call at member `at` starts.
constexpr int argument_position(graph_view const& graph, int node, int at, int argument) {
  ++at;
  for (int unfinished = argument; unfinished > 0; ++at) {
    int const op = graph.member(node, at);
    unfinished += (op == no_op ? 0 : graph.ops[op].inputs.ports()) - 1;
  }
  return at;
}

constexpr int inputs_before(graph_view const& graph, int node, int at) {
  int count = 0;
  for (int i = 0; i < at; ++i) count += graph.member(node, i) == no_op ? 1 : 0;
  return count;
}

template <class Graph, int Node, int At, int Op = Graph::table.member(Node, At)>
struct fused_subtree {
  template <int... Argument>
  static auto with(std::integer_sequence<int, Argument...>)
      -> ops::call<op_at<Graph, Op>,
                   typename fused_subtree<
                       Graph, Node, argument_position(Graph::table, Node, At, Argument)>::type...>;

  using type =
      decltype(with(std::make_integer_sequence<int, Graph::table.ops[Op].inputs.ports()>{}));
};

template <class Graph, int Node, int At>
struct fused_subtree<Graph, Node, At, no_op> {
  using type = ops::input<inputs_before(Graph::table, Node, At)>;
};

/// `Op` is what the table lists, and `type` is that with its members filled in.
template <class Graph, int Node, class Op, int Members>
struct completed_op {
  using type = Op;
};

template <class Graph, int Node, template <class...> class Pack, int Members>
  requires(Members != 0 && !std::is_same_v<Pack<>, ops::fused<>>)
struct completed_op<Graph, Node, Pack<>, Members> {
  template <int... Member>
  static auto with(std::integer_sequence<int, Member...>)
      -> Pack<op_at<Graph, Graph::table.member(Node, Member)>...>;

  using type = decltype(with(std::make_integer_sequence<int, Members>{}));
};

template <class Graph, int Node, int Members>
struct completed_op<Graph, Node, ops::fused<>, Members> {
  using type = ops::fused<typename fused_subtree<Graph, Node, 0>::type>;
};

}  // namespace detail

/// The operation of a node, with its members: `ops::packed_merge<A, B>`.
template <has_graph X, int Node>
using op_t =
    typename detail::completed_op<graph_of<X>, Node,
                                  detail::op_at<graph_of<X>, graph_of<X>::table.nodes[Node].op>,
                                  graph_of<X>::table.nodes[Node].members>::type;

}  // namespace sinter
