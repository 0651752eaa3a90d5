#pragma once

#include <sinter/core/growable.hpp>
#include <sinter/graph/table.hpp>

#include <string_view>

namespace sinter {

/// Whether a query follows control edges.
enum class controls : bool { ignored, included };

/// Queries on a graph's table, at compile time or at run time. Lists come in no promised order,
/// except where one is stated.
class graph_view : public graph_table {
 public:
  /// Nodes are numbered from 0, in dependency order.
  [[nodiscard]] constexpr int size() const { return node_count; }

  [[nodiscard]] constexpr bool has_node(int node) const {
    return node >= 0 && node < node_count && !nodes[node].deleted;
  }
  [[nodiscard]] constexpr bool has_node(std::string_view wanted) const {
    return find(wanted) != no_node;
  }

  /// The first node of that name, or `no_node`.
  [[nodiscard]] constexpr int find(std::string_view wanted) const {
    fingerprint const hash = fingerprint_of(wanted);
    for (int i = 0; i < node_count; ++i) {
      if (nodes[i].name->hash == hash && !nodes[i].deleted) return i;
    }
    return no_node;
  }
  /// An output may have the name of a column; this tells them apart.
  [[nodiscard]] constexpr int find(op_kind wanted_kind, std::string_view wanted) const {
    fingerprint const hash = fingerprint_of(wanted);
    for (int i = 0; i < node_count; ++i) {
      if (nodes[i].kind == wanted_kind && nodes[i].name->hash == hash && !nodes[i].deleted) {
        return i;
      }
    }
    return no_node;
  }
  /// In dependency order.
  [[nodiscard]] constexpr growable<int> find_all(op_kind wanted) const {
    growable<int> matches;
    for (int i = 0; i < node_count; ++i) {
      if (nodes[i].kind == wanted && !nodes[i].deleted) matches.push_back(i);
    }
    return matches;
  }
  template <operation Op>
  [[nodiscard]] constexpr growable<int> find_all() const {
    growable<int> matches;
    int const wanted = find_op(info_of<Op>.id);
    for (int i = 0; i < node_count; ++i) {
      if (nodes[i].op == wanted && !nodes[i].deleted) matches.push_back(i);
    }
    return matches;
  }

  /// The position of an operation in the graph's `op_list`, or `no_op`.
  [[nodiscard]] constexpr int find_op(fingerprint id) const {
    for (int i = 0; i < op_count; ++i) {
      if (ops[i].id == id) return i;
    }
    return no_op;
  }

  [[nodiscard]] constexpr op_info const& op(int node) const { return ops[nodes[node].op]; }
  [[nodiscard]] constexpr op_kind kind(int node) const { return nodes[node].kind; }
  [[nodiscard]] constexpr std::string_view name(int node) const { return nodes[node].name->text; }
  [[nodiscard]] constexpr int phase(int node) const { return nodes[node].phase; }
  template <operation Op>
  [[nodiscard]] constexpr bool is(int node) const {
    return op(node).id == info_of<Op>.id;
  }

  /// A pack has one argument and one output port for each of its members.
  [[nodiscard]] constexpr bool is_pack(int node) const {
    return nodes[node].members != 0 &&
           (nodes[node].kind == op_kind::accumulate || nodes[node].kind == op_kind::merge);
  }
  [[nodiscard]] constexpr int member_total(int node) const { return nodes[node].members; }
  /// A position in the `op_list`.
  [[nodiscard]] constexpr int member(int node, int index) const {
    return members[nodes[node].first_member + index];
  }
  /// Whether the node's operation, or one of its members, has a property such as `can_fail`.
  [[nodiscard]] constexpr bool has_property(int node, bool op_info::* property) const {
    for (int i = 0; i < nodes[node].members; ++i) {
      if (member(node, i) != no_op && ops[member(node, i)].*property) return true;
    }
    return op(node).*property;
  }
  /// Whether any operation in the `op_list` has it, in use or not.
  [[nodiscard]] constexpr bool any_op(bool op_info::* property) const {
    for (int i = 0; i < op_count; ++i) {
      if (ops[i].*property) return true;
    }
    return false;
  }
  /// The operation whose result leaves by `output`: the node's own, or one of its members.
  [[nodiscard]] constexpr int producing_op(port output) const {
    return nodes[output.node].members == 0 ? nodes[output.node].op
                                           : member(output.node, output.index);
  }

  // Ports. The first two do not check that the port exists.

  [[nodiscard]] constexpr port input_port(std::string_view node, int index) const {
    return {find(node), index};
  }
  [[nodiscard]] constexpr port output_port(std::string_view node, int index) const {
    return {find(node), index};
  }
  [[nodiscard]] constexpr int output_count(int node) const {
    return is_pack(node) ? nodes[node].members : op(node).outputs.ports();
  }
  /// The argument that covers an input port, or -1.
  [[nodiscard]] constexpr int input_argument(port input) const {
    if (nodes[input.node].members == 0) return op(input.node).inputs.argument_of(input.index);
    if (input.index < 0 || input.index >= nodes[input.node].regular) return -1;
    if (!is_pack(input.node)) return input.index;
    int argument = -1;
    for (int covered = 0; covered <= input.index;) {
      covered += ops[member(input.node, ++argument)].inputs.ports();
    }
    return argument;
  }
  [[nodiscard]] constexpr int output_argument(port output) const {
    if (!is_pack(output.node)) return op(output.node).outputs.argument_of(output.index);
    return output.index >= 0 && output.index < nodes[output.node].members ? output.index : -1;
  }

  // Fanins: the output ports that feed a node.

  /// The producer, or `no_port` for the control port or one out of range.
  [[nodiscard]] constexpr port regular_fanin(port input) const {
    if (input.index < 0 || input.index >= nodes[input.node].regular) return no_port;
    edge_entry const& entry = edges[nodes[input.node].first_input + input.index];
    return {entry.node, entry.port};
  }
  /// The producer as a list; for the control port, every controlling node.
  [[nodiscard]] constexpr growable<port> fanin(port input) const {
    growable<port> producers;
    for (edge const each : fanin_edges(input.node, controls::included)) {
      if (each.to == input) producers.push_back(each.from);
    }
    return producers;
  }
  /// Every input in order, repeats included.
  [[nodiscard]] constexpr growable<port> inputs(int node, controls follow) const {
    growable<port> producers;
    edge_entry const* const first = edges + nodes[node].first_input;
    int const count = fanin_count(node, follow);
    for (int i = 0; i < count; ++i) producers.push_back({first[i].node, first[i].port});
    return producers;
  }
  /// Each producing port once.
  [[nodiscard]] constexpr growable<port> fanins(int node, controls follow) const {
    growable<port> distinct;
    for (port const producer : inputs(node, follow)) {
      if (!distinct.contains(producer)) distinct.push_back(producer);
    }
    return distinct;
  }
  [[nodiscard]] constexpr growable<edge> fanin_edges(int node, controls follow) const {
    growable<edge> all;
    int const count = fanin_count(node, follow);
    for (int i = 0; i < count; ++i) all.push_back(edge_at(nodes[node].first_input + i));
    return all;
  }
  /// Counts edges, so `a + a` has two.
  [[nodiscard]] constexpr int fanin_count(int node, controls follow) const {
    return nodes[node].regular + (follow == controls::included ? nodes[node].controls : 0);
  }
  [[nodiscard]] constexpr bool has_fanin(int node, port producer) const {
    return inputs(node, controls::included).contains(producer);
  }
  /// Whether two nodes have the same regular inputs in order, and the same control inputs.
  [[nodiscard]] constexpr bool same_inputs(int left, int right) const {
    node_entry const& a = nodes[left];
    node_entry const& b = nodes[right];
    if (a.regular != b.regular || a.controls != b.controls) return false;
    for (int i = 0; i < a.regular; ++i) {
      edge_entry const& x = edges[a.first_input + i];
      edge_entry const& y = edges[b.first_input + i];
      if (x.node != y.node || x.port != y.port) return false;
    }
    for (int i = 0; i < a.controls; ++i) {
      if (!has_fanin(right, {edges[a.first_input + a.regular + i].node, control})) return false;
    }
    return true;
  }

  // Fanouts: the input ports that a node feeds.

  [[nodiscard]] constexpr growable<port> fanout(port output) const {
    growable<port> consumers;
    for (int at = nodes[output.node].first_use; at != no_edge; at = edges[at].next_use) {
      if (edges[at].port == output.index) consumers.push_back(edge_at(at).to);
    }
    return consumers;
  }
  [[nodiscard]] constexpr growable<port> fanouts(int node, controls follow) const {
    growable<port> consumers;
    for (edge const each : fanout_edges(node, follow)) consumers.push_back(each.to);
    return consumers;
  }
  [[nodiscard]] constexpr growable<edge> fanout_edges(int node, controls follow) const {
    growable<edge> all;
    for (int at = nodes[node].first_use; at != no_edge; at = edges[at].next_use) {
      if (edges[at].port != control || follow == controls::included) all.push_back(edge_at(at));
    }
    return all;
  }
  [[nodiscard]] constexpr int fanout_count(int node, controls follow) const {
    return fanout_edges(node, follow).size();
  }
  /// At most one consuming port, so true for none.
  [[nodiscard]] constexpr bool has_single_fanout(port output) const {
    return fanout(output).size() <= 1;
  }
  /// The consumer, if exactly one edge leaves the node and it is regular; else `no_node`.
  [[nodiscard]] constexpr int sole_consumer(int node) const {
    int const use = nodes[node].first_use;
    bool const sole =
        use != no_edge && edges[use].next_use == no_edge && edges[use].port != control;
    return sole ? edges[use].consumer : no_node;
  }

  /// The node's name, or else its operation's.
  [[nodiscard]] constexpr std::string_view title(int node) const {
    return name(node).empty() ? op(node).name : name(node);
  }

 private:
  [[nodiscard]] constexpr edge edge_at(int at) const {
    edge_entry const& entry = edges[at];
    int const input = entry.port == control ? control : at - nodes[entry.consumer].first_input;
    return {{entry.node, entry.port}, {entry.consumer, input}};
  }
};

/// A graph is a type with an `op_list` and a table that refers to it.
template <class Graph>
concept graph_type = requires {
  typename Graph::ops;
  { Graph::table } -> std::convertible_to<graph_view>;
};

/// The graph of anything that has one. Specialise it for a type that is not its own graph.
template <class X>
struct graph_for {};

template <graph_type Graph>
struct graph_for<Graph> {
  using type = Graph;
};

template <class X>
using graph_of = typename graph_for<std::remove_cvref_t<X>>::type;

/// An expression, pipeline, plan, stream or hand-built graph.
template <class X>
concept has_graph = requires { typename graph_of<X>; };

}  // namespace sinter
