// The expected values are those of TensorFlow's Grappler tests, except where noted.

#include <sinter/graph/reach.hpp>

#include <support/hand_built.hpp>

#include <doctest/doctest.h>

namespace {

using namespace support;
using sn::control;
using sn::controls;
using sn::from;
using sn::node;
using sn::port;

template <class Op>
constexpr bool maps_ports(std::initializer_list<int> inputs, std::initializer_list<int> outputs) {
  constexpr sn::graph_view graph = sn::view(sn::make_graph<node<"n", Op>>());
  bool same = graph.op(graph.find("n")).name == Op::info.name &&
              graph.input_argument({0, -1}) == -1 && graph.output_argument({0, -1}) == -1;
  int index = 0;
  for (int const argument : inputs) same = same && graph.input_argument({0, index++}) == argument;
  index = 0;
  for (int const argument : outputs) same = same && graph.output_argument({0, index++}) == argument;
  return same;
}

template <int N>
using sparse_split = named_op<"SparseSplit", sn::widths{1, 1, 1, 1}, sn::widths{N, N, N}>;

TEST_CASE("a port maps to the argument that covers it") {
  static_assert(maps_ports<constant>({-1}, {0, -1}));
  static_assert(maps_ports<named_op<"ShapeN", sn::widths{3}, sn::widths{3}>>({0, 0, 0, -1},
                                                                             {0, 0, 0, -1, -1}));
  static_assert(maps_ports<sparse_split<1>>({0, 1, 2, 3, -1}, {0, 1, 2, -1}));
  static_assert(maps_ports<sparse_split<2>>({0, 1, 2, 3, -1}, {0, 0, 1, 1, 2, 2, -1}));
  static_assert(maps_ports<named_op<"ParseSingleExample", sn::widths{}, sn::widths{2, 2, 2, 2}>>(
      {}, {0, 0, 1, 1, 2, 2, 3, 3, -1}));
  // Upstream lets an empty list claim the port at its offset, and answers 0.
  CHECK(maps_ports<named_op<"Lists", sn::widths{0, 0, 0, 2}>>({3, 3, -1}, {}));
}

// clang-format off
constexpr auto layers = sn::make_graph<
    node<"x", placeholder>,
    node<"Square", square, from<0>>,            node<"Square_1", square, from<0>>,
    node<"AddN", add_n<2>, from<1>, from<2>>,   node<"AddN_1", add_n<2>, from<1>, from<2>>,
    node<"AddN_2", add_n<2>, from<3>, from<4>>, node<"AddN_3", add_n<2>, from<3>, from<4>>,
    node<"AddN_4", add_n<2>, from<5>, from<6>>, node<"AddN_5", add_n<2>, from<5>, from<6>>,
    node<"y", add_n<2>, from<7>, from<8>>>();
// clang-format on

TEST_CASE("regular fanins and fanouts") {
  constexpr sn::graph_view g = sn::view(layers);
  static_assert(g.has_node("AddN") && g.find("AddN") == 3 && g.name(3) == "AddN");
  static_assert(!g.has_node("AddN_9") && g.find("AddN_9") == sn::no_node && !g.has_node(10));
  static_assert(g.input_port("AddN", 7) == port{3, 7} && g.output_port("Square", 0) == port{1, 0});

  static_assert(g.regular_fanin(g.input_port("AddN", 0)) == g.output_port("Square", 0));
  static_assert(g.regular_fanin(g.input_port("AddN", 1)) == g.output_port("Square_1", 0));
  static_assert(g.regular_fanin({3, 2}) == sn::no_port &&
                g.regular_fanin({3, control}) == sn::no_port);

  constexpr port second = g.input_port("AddN_2", 0);
  constexpr port third = g.input_port("AddN_3", 0);
  static_assert(holds(g.fanout(g.output_port("AddN", 0)), {second, third}));
  static_assert(holds(g.fanouts(g.find("AddN"), controls::ignored), {second, third}));
  static_assert(holds(g.fanins(g.find("AddN"), controls::ignored),
                      {g.output_port("Square", 0), g.output_port("Square_1", 0)}));
  static_assert(g.has_single_fanout({7, 0}) && g.has_single_fanout({9, 0}) &&
                !g.has_single_fanout({3, 0}));
  CHECK(g.size() == 10);  // the same table serves at run time
}

TEST_CASE("a control edge is port -1 at both ends") {
  constexpr sn::graph_view g = sn::view(
      sn::make_graph<node<"a", constant>, node<"b", square, from<0>>, node<"c", root, from<1>>,
                     node<"d", add_n<2>, from<1>, from<2>, sn::control_from<0>>>());
  enum : std::uint8_t { a, b, c, d };
  static_assert(holds(g.fanout({a, control}), {port{d, control}}));
  static_assert(holds(g.fanout({a, 0}), {port{b, 0}}));
  static_assert(holds(g.fanin({d, control}), {port{a, control}}));
  static_assert(holds(g.fanin({d, 0}), {port{b, 0}}));
  static_assert(holds(g.fanin({d, 1}), {port{c, 0}}));

  static_assert(holds(g.fanins(d, controls::ignored), {port{b, 0}, port{c, 0}}));
  static_assert(holds(g.fanins(d, controls::included), {port{b, 0}, port{c, 0}, port{a, control}}));
  static_assert(holds(g.fanouts(a, controls::included), {port{b, 0}, port{d, control}}));
  static_assert(g.fanin_count(d, controls::ignored) == 2 &&
                g.fanin_count(d, controls::included) == 3);
  static_assert(g.fanout_count(a, controls::ignored) == 1 &&
                g.fanout_count(a, controls::included) == 2);
  static_assert(g.has_fanin(d, {a, control}) && !g.has_fanin(d, {a, 0}));

  // Upstream gives the destination of an incoming control edge as its position in the list.
  constexpr sn::edge ordering{{a, control}, {d, control}};
  static_assert(g.fanin_edges(d, controls::included).contains(ordering));
  CHECK(g.fanout_edges(a, controls::included).contains(ordering));
}

TEST_CASE("counts are of edges, and fanins are of distinct ports") {
  constexpr sn::graph_view g =
      sn::view(sn::make_graph<node<"a", constant>, node<"sum", add_n<2>, from<0>, from<0>>>());
  static_assert(g.fanin_count(1, controls::included) == 2 &&
                g.fanins(1, controls::included).size() == 1);
  CHECK(g.fanout_count(0, controls::included) == 2);
}

TEST_CASE("the sources of an output") {
  using with_default = named_op<"PlaceholderWithDefault", sn::widths{1}>;
  using identity_n = named_op<"IdentityN", sn::widths{2}, sn::widths{2}>;
  // clang-format off
  constexpr sn::graph_view g = sn::view(sn::make_graph<
      node<"x", placeholder>, node<"y", placeholder>, node<"i", placeholder>, node<"v", placeholder>,
      node<"number", constant>,
      node<"y+1", add_n<2>, from<1>, from<4>>,
      node<"x*2", add_n<2>, from<0>, from<4>, sn::control_from<5>>,
      node<"default", with_default, from<4>>,
      node<"v+x", add_n<2>, from<3>, from<0>>,
      node<"both", identity_n, from<0>, from<1>>,
      node<"first", square, from<9, 0>>>());
  // clang-format on
  constexpr int x = 0;
  constexpr int y = 1;
  constexpr int i = 2;
  constexpr int v = 3;
  constexpr auto needs = [=](std::initializer_list<int> sinks, std::initializer_list<int> ignoring,
                             std::initializer_list<int> following) {
    return holds(sn::sources_of(g, sinks), ignoring) &&
           holds(sn::sources_of(g, sinks, {.follow = controls::included}), following);
  };
  static_assert(needs({g.find("x*2")}, {x}, {x, y}));
  static_assert(needs({x}, {x}, {x}));
  static_assert(needs({g.find("number")}, {}, {}));
  static_assert(needs({g.find("default")}, {}, {}));
  // A sparse output has three components: indices, values and a constant shape.
  static_assert(needs({i, g.find("v+x"), g.find("number")}, {i, v, x}, {i, v, x}));
  static_assert(needs({g.find("first")}, {x, y}, {x, y}));
  CHECK(needs({g.find("both")}, {x, y}, {x, y}));
}

TEST_CASE("every node is a type") {
  static_assert(
      std::is_same_v<sn::node_t<decltype(layers), 3>, node<"AddN", add_n<2>, from<1>, from<2>>>);
  static_assert(std::is_same_v<sn::op_t<decltype(layers), 0>, placeholder>);
  CHECK(std::is_same_v<sn::nodes_t<decltype(layers)> const, decltype(layers)>);
}

}  // namespace
