// Looks into a graph, and runs a pass of the user's own.

#include "square_pass.hpp"

using namespace example;

constexpr sn::graph_view graph = sn::view(features);
constexpr int column = graph.find("east");
static_assert(graph.op(graph.sole_consumer(column)).name == "pow");
static_assert(std::is_same_v<sn::node_t<decltype(features), column>,
                             sn::node<"east", sn::op_of<decltype(east)>>>);

struct square {
  static constexpr sn::op_info info{.name = "Square", .inputs = {1}};
};
struct input {
  static constexpr sn::op_info info{.name = "Input", .kind = sn::op_kind::source};
};
inline constexpr auto by_hand =
    sn::make_graph<sn::node<"a", input>, sn::node<"b", square, sn::from<0>>>();

static_assert(sn::op_count(by_hand) == 1);
static_assert(sn::view(faster).find_all<square_by_multiplying::power>().empty());

int main() {
  std::vector<float> const easts{3, 6};
  std::vector<float> const norths{4, 8};
  auto const source = sn::columns(east = easts, north = norths);
  auto const [fitted, table] = sn::fit_transform(faster, source);

  // A pass changes how a result is computed, not what it is, so the plain pipeline loads the file.
  fitted.save("distance.sinter");
  auto const served = sn::load(features, "distance.sinter");
  bool const same = sn::get<"distance">(served(sn::row(east = 6.0F, north = 8.0F))) == 1;
  return same && sn::get<"distance">(table)[0] == -1 ? 0 : 1;
}
