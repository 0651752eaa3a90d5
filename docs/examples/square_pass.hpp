#pragma once

#include <sinter/sinter.hpp>

namespace example {

namespace sn = sinter;
using namespace sinter::literals;

/// Rewrites pow(x, 2) as x * x, which for doubles is vectorised where pow is not.
struct square_by_multiplying {
  // Operations hold types but no names, so any double column will do to name them.
  static constexpr auto x = sn::column<"x", double>;
  using power = sn::op_of<decltype(sn::pow(x, 2_k))>;
  using two = sn::op_of<decltype(2_k)>;
  using product = sn::op_of<decltype(x * x)>;

  using adds = sn::op_list<product>;

  static constexpr void rewrite(sn::graph_editor& graph) {
    for (int const node : graph.find_all<power>()) {
      sn::port const base = graph.regular_fanin({node, 0});
      sn::port const exponent = graph.regular_fanin({node, 1});
      if (!graph.is<two>(exponent.node)) continue;
      graph.redirect_fanouts(node, graph.add_node<product>({base, base}));
      graph.delete_node(node);
    }
  }
};

inline constexpr auto east = sn::column<"east", double>;
inline constexpr auto north = sn::column<"north", double>;
inline constexpr auto features = sn::pipeline(sn::output<"distance">(
    sn::scale_to_z_score(sn::sqrt(sn::pow(east, 2_k) + sn::pow(north, 2_k)))));

inline constexpr auto faster =
    sn::plan(features, sn::passes::of(square_by_multiplying{}, sn::passes::all));

}  // namespace example
