// The behaviour is that of Grappler's MutableGraphView, which does not look for cycles.

#include <support/hand_built.hpp>

#include <doctest/doctest.h>

#include <random>
#include <vector>

namespace {

using namespace support;
using sn::control;
using sn::controls;
using sn::fault_kind;
using sn::from;
using sn::graph_editor;
using sn::node;
using sn::port;

// clang-format off
constexpr auto start = sn::make_graph<
    node<"a", named_op<"Split", sn::widths{}, sn::widths{2}>>,
    node<"b", constant>,
    node<"c", square, from<0, 1>>,
    node<"d", add_n<3>, from<0>, from<2>, from<0>, sn::control_from<1>>>();
// clang-format on
constexpr int a = 0;
constexpr int b = 1;
constexpr int c = 2;
constexpr int d = 3;

/// Whether, after the edits, a node has just these inputs.
template <class Edits>
constexpr bool leaves(int target, std::initializer_list<port> inputs, Edits edits) {
  graph_editor graph(sn::view(start));
  edits(graph);
  return graph.fault().kind == fault_kind::none &&
         lists(graph.inputs(target, controls::included), inputs);
}

/// Whether the edits are refused, and change nothing.
template <class Edits>
constexpr bool refuses(fault_kind kind, Edits edits) {
  graph_editor graph(sn::view(start));
  edits(graph);
  return graph.fault().kind == kind && graph.has_node(a) && graph.has_node(c) &&
         graph.size() == 4 &&
         lists(graph.inputs(d, controls::included), {port{a, 0}, {c, 0}, {a, 0}, {b, control}});
}

TEST_CASE("adding fanins") {
  static_assert(leaves(d, {{a, 0}, {c, 0}, {a, 0}, {a, 1}, {b, control}},
                       [](auto& g) { g.add_fanin(d, {a, 1}); }));
  static_assert(leaves(d, {{a, 0}, {a, 1}, {c, 0}, {a, 0}, {b, control}},
                       [](auto& g) { g.insert_fanin({d, 1}, {a, 1}); }));
  static_assert(leaves(c, {{a, 1}, {b, 0}}, [](auto& g) { g.insert_fanin({c, 1}, {b, 0}); }));
  static_assert(leaves(c, {{a, 1}, {b, control}}, [](auto& g) {
    g.add_fanin(c, {b, control});
    g.add_fanin(c, {b, control});
  }));
  // A regular input makes a control input from the same node needless.
  static_assert(leaves(c, {{a, 1}}, [](auto& g) { g.add_fanin(c, {a, control}); }));
  CHECK(leaves(d, {{a, 0}, {c, 0}, {a, 0}, {b, 0}}, [](auto& g) { g.add_fanin(d, {b, 0}); }));
}

TEST_CASE("removing fanins") {
  static_assert(leaves(d, {{c, 0}, {b, control}}, [](auto& g) { g.remove_fanin(d, {a, 0}); }));
  static_assert(
      leaves(d, {{c, 0}, {a, 0}, {b, control}}, [](auto& g) { g.remove_fanin(port{d, 0}); }));
  static_assert(
      leaves(d, {{a, 0}, {c, 0}, {a, 0}}, [](auto& g) { g.remove_fanin(d, {b, control}); }));
  static_assert(leaves(c, {{a, 1}}, [](auto& g) { g.remove_fanin(c, {a, 0}); }));
  static_assert(leaves(d, {{b, control}}, [](auto& g) { g.remove_fanins(d, controls::ignored); }));
  CHECK(leaves(d, {}, [](auto& g) { g.remove_fanins(d, controls::included); }));
}

TEST_CASE("replacing fanins") {
  static_assert(leaves(d, {{a, 1}, {c, 0}, {a, 1}, {b, control}},
                       [](auto& g) { g.replace_fanin(d, {a, 0}, {a, 1}); }));
  static_assert(leaves(d, {{a, 0}, {a, 0}, {b, control}, {c, control}},
                       [](auto& g) { g.replace_fanin(d, {c, 0}, {c, control}); }));
  static_assert(leaves(d, {{a, 0}, {c, 0}, {a, 0}, {a, 1}},
                       [](auto& g) { g.replace_fanin(d, {b, control}, {a, 1}); }));
  static_assert(leaves(c, {{a, 1}}, [](auto& g) { g.replace_fanin(c, {b, 0}, {a, 0}); }));
  static_assert(
      leaves(d, {{a, 0}, {c, 0}, {b, 0}}, [](auto& g) { g.replace_fanin(port{d, 2}, {b, 0}); }));
  static_assert(
      leaves(d, {{c, 0}, {a, 0}, {a, 0}, {b, control}}, [](auto& g) { g.swap_fanins(d, 0, 1); }));
  CHECK(leaves(d, {{a, control}, {c, control}, {b, control}},
               [](auto& g) { g.make_fanins_controlling(d); }));
}

TEST_CASE("redirecting fanouts spares the target's own inputs") {
  constexpr auto a_to_c = [](auto& g) { g.redirect_fanouts(a, c); };
  static_assert(leaves(d, {{c, 0}, {c, 0}, {c, 0}, {b, control}}, a_to_c));
  static_assert(leaves(c, {{a, 1}}, a_to_c));
  static_assert(leaves(d, {{a, 0}, {c, 0}, {a, 0}}, [](auto& g) { g.redirect_fanouts(b, c); }));
  static_assert(leaves(d, {{a, 0}, {b, 0}, {a, 0}}, [](auto& g) { g.redirect_fanouts(c, b); }));
  CHECK(leaves(c, {{b, 0}}, [](auto& g) { g.redirect_fanouts(port{a, 1}, port{b, 0}); }));
}

TEST_CASE("bad edits are refused") {
  static_assert(refuses(fault_kind::dangling_edge, [](auto& g) { g.delete_node(c); }));
  static_assert(refuses(fault_kind::dangling_edge, [](auto& g) { g.delete_node(b); }));
  static_assert(refuses(fault_kind::dangling_edge, [](auto& g) { g.delete_nodes({a, c}); }));
  static_assert(refuses(fault_kind::cycle, [](auto& g) { g.add_fanin(d, {d, 0}); }));
  static_assert(refuses(fault_kind::unknown_node, [](auto& g) { g.add_fanin(d, {9, 0}); }));
  static_assert(
      refuses(fault_kind::unknown_node, [](auto& g) { g.remove_fanin(g.find("e"), {a, 0}); }));
  static_assert(refuses(fault_kind::unknown_port, [](auto& g) { g.insert_fanin({d, 4}, {a, 0}); }));
  static_assert(
      refuses(fault_kind::unknown_port, [](auto& g) { g.insert_fanin({d, 0}, {c, control}); }));
  static_assert(refuses(fault_kind::unknown_port, [](auto& g) { g.swap_fanins(d, 0, 3); }));
  static_assert(
      refuses(fault_kind::unknown_op, [](graph_editor& g) { g.add_node<root>({{a, 0}}); }));
  static_assert(
      refuses(fault_kind::repeated_name, [](graph_editor& g) { g.add_node<constant, "b">(); }));
  CHECK(refuses(fault_kind::repeated_name, [](graph_editor& g) { g.rename<"a">(c); }));
}

/// Puts a root after the square, drops the constant, and renames the sum.
struct reshape {
  using adds = sn::op_list<root>;

  static constexpr void rewrite(graph_editor& graph) {
    graph.redirect_fanouts(c, graph.add_node<root, "e">({{c, 0}}));
    graph.remove_fanin(d, {b, control});
    graph.delete_nodes({b, 999});
    graph.rename<"sum">(d);
  }
};

/// More nodes than the first guess at a table's size has room for.
struct lengthen {
  static constexpr void rewrite(graph_editor& graph) {
    for (int last = d, added = 0; added < 100; ++added) last = graph.add_node<square>({{last, 0}});
  }
};

TEST_CASE("a pass makes a new graph type, in dependency order and without gaps") {
  using expected =
      sn::node_list<sn::node_t<decltype(start), a>, node<"c", square, from<0, 1>>,
                    node<"e", root, from<1>>, node<"sum", add_n<3>, from<0>, from<2>, from<0>>>;
  static_assert(std::is_same_v<sn::nodes_t<decltype(sn::rewrite(start, reshape{}))>, expected>);
  CHECK(sn::op_count(sn::rewrite(start, sn::pass_list<lengthen, reshape>{})) == 104);
}

TEST_CASE("fanouts mirror fanins after any edits") {
  std::mt19937 random(7);
  for (int trial = 0; trial < 100; ++trial) {
    graph_editor graph(sn::view(start));
    auto const any_node = [&] {
      return static_cast<int>(random() % static_cast<unsigned>(graph.size()));
    };
    auto const any_port = [&] { return port{any_node(), static_cast<int>(random() % 3) - 1}; };
    for (int edit = 0; edit < 40; ++edit) {
      switch (random() % 6) {
        case 0:
          graph.add_node<square>({any_port(), any_port()});
          break;
        case 1:
          graph.add_fanin(any_node(), any_port());
          break;
        case 2:
          graph.remove_fanin(any_node(), any_port());
          break;
        case 3:
          graph.replace_fanin(any_node(), any_port(), any_port());
          break;
        case 4:
          graph.redirect_fanouts(any_node(), any_node());
          break;
        default:
          graph.delete_node(any_node());
      }
    }

    int incoming = 0;
    int outgoing = 0;
    for (int each = 0; each < graph.size(); ++each) {
      for (sn::edge const edge : graph.fanin_edges(each, controls::included)) {
        REQUIRE(graph.has_node(edge.from.node));
        REQUIRE(graph.fanout_edges(edge.from.node, controls::included).contains(edge));
        ++incoming;
      }
      outgoing += graph.fanout_count(each, controls::included);
    }
    CHECK(incoming == outgoing);
  }
}

}  // namespace
