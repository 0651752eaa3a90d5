// The two cases of tf.Transform's combiner_packing_util_test.py. Its graphs are compared with ours
// after contracting the nodes that only select, key, flatten or bind values.

#include <support/hand_built.hpp>
#include <support/tables.hpp>

#include <random>

namespace {

namespace sn = sinter;
namespace passes = sinter::passes;
using sn::op_kind;
using sn::port;
using support::lists;

constexpr auto x = sn::column<"x", float>;
constexpr auto y = sn::column<"y", float>;
constexpr auto z = sn::column<"z", std::string_view>;
constexpr auto z_approx = sn::approximate_vocabulary<{.top_k = 10}>(z);
constexpr auto square_deviation = [](auto v) { return (v - sn::mean(v)) * (v - sn::mean(v)); };

constexpr auto one_phase =
    sn::pipeline(sn::output<"x">(x - sn::mean(x)), sn::output<"y">(y - sn::mean(y)),
                 sn::output<"z">(sn::apply_vocabulary(z, sn::vocabulary(z))),
                 sn::output<"z_approx">(sn::apply_vocabulary(z, z_approx)));
constexpr auto two_phases = sn::pipeline(sn::output<"x">(x / sn::mean(square_deviation(x))),
                                         sn::output<"y">(y / sn::mean(square_deviation(y))));

/// An accumulate or merge of one statistic, and where it is in a graph.
constexpr port step_of(sn::graph_view const& graph, auto statistic, op_kind kind) {
  int const extract = sn::detail::find_by_hash(graph, statistic.record.hash);
  port const merge = graph.regular_fanin({extract, 0});
  return kind == op_kind::merge ? merge : graph.regular_fanin(merge);
}

template <class Graph, auto Statistic, op_kind Kind>
using op_behind = sn::op_t<Graph, step_of(Graph::table, Statistic, Kind).node>;

template <auto Statistic>
using accumulate_of = typename decltype(Statistic)::accumulate;

template <auto Statistic>
using merge_of = typename decltype(Statistic)::merge;

/// The statistic has an accumulate and a merge of its own, in that phase.
template <class Graph, auto Statistic>
constexpr bool is_plain_chain(int phase) {
  return std::is_same_v<op_behind<Graph, Statistic, op_kind::accumulate>,
                        accumulate_of<Statistic>> &&
         std::is_same_v<op_behind<Graph, Statistic, op_kind::merge>, merge_of<Statistic>> &&
         Graph::table.phase(step_of(Graph::table, Statistic, op_kind::accumulate).node) == phase;
}

template <class Graph>
constexpr bool has_nodes(int phases, int accumulates, int merges) {
  return sn::phase_count(Graph{}) == phases &&
         Graph::table.find_all(op_kind::accumulate).size() == accumulates &&
         Graph::table.find_all(op_kind::merge).size() == merges;
}

TEST_CASE("one phase: the combiners are packed, merges too, and the vocabulary stays outside") {
  using before = decltype(sn::plan(one_phase, passes::none));
  static_assert(has_nodes<before>(1, 4, 4));
  static_assert(is_plain_chain<before, sn::mean(x)>(0) && is_plain_chain<before, sn::mean(y)>(0));
  static_assert(is_plain_chain<before, sn::vocabulary(z)>(0) &&
                is_plain_chain<before, z_approx>(0));

  using after = decltype(sn::plan(one_phase, passes::tft));
  constexpr sn::graph_view graph = after::table;
  static_assert(has_nodes<after>(1, 2, 2) && is_plain_chain<after, sn::vocabulary(z)>(0));
  static_assert(std::is_same_v<
                op_behind<after, z_approx, op_kind::accumulate>,
                sn::ops::packed_accumulate<accumulate_of<sn::mean(x)>, accumulate_of<sn::mean(y)>,
                                           accumulate_of<z_approx>>>);
  static_assert(
      std::is_same_v<
          op_behind<after, z_approx, op_kind::merge>,
          sn::ops::packed_merge<merge_of<sn::mean(x)>, merge_of<sn::mean(y)>, merge_of<z_approx>>>);

  constexpr int pack = step_of(graph, z_approx, op_kind::accumulate).node;
  constexpr int merges = step_of(graph, z_approx, op_kind::merge).node;
  static_assert(
      lists(graph.inputs(pack, sn::controls::included),
            {graph.output_port("x", 0), graph.output_port("y", 0), graph.output_port("z", 0)}));
  static_assert(
      lists(graph.inputs(merges, sn::controls::included), {port{pack, 0}, {pack, 1}, {pack, 2}}));
  static_assert(step_of(graph, sn::mean(x), op_kind::merge) == port{merges, 0});
  static_assert(step_of(graph, sn::mean(y), op_kind::merge) == port{merges, 1});
  CHECK(sn::to_dot(after{}) ==
        support::read_file(SINTER_TEST_DIR "/passes/expected/tft_one_phase.dot"));
}

TEST_CASE("two phases: each has a pack, and no merge is packed") {
  constexpr auto x_spread = sn::mean(square_deviation(x));
  constexpr auto y_spread = sn::mean(square_deviation(y));
  using before = decltype(sn::plan(two_phases, passes::none));
  static_assert(has_nodes<before>(2, 4, 4));
  static_assert(is_plain_chain<before, sn::mean(x)>(0) && is_plain_chain<before, sn::mean(y)>(0));
  static_assert(is_plain_chain<before, x_spread>(1) && is_plain_chain<before, y_spread>(1));

  using after = decltype(sn::plan(two_phases, passes::tft));
  constexpr sn::graph_view graph = after::table;
  constexpr int first = step_of(graph, sn::mean(x), op_kind::accumulate).node;
  constexpr int second = step_of(graph, x_spread, op_kind::accumulate).node;
  using two_means =
      sn::ops::packed_accumulate<accumulate_of<sn::mean(x)>, accumulate_of<sn::mean(y)>>;
  static_assert(has_nodes<after>(2, 2, 4) && graph.phase(first) == 0 && graph.phase(second) == 1);
  static_assert(std::is_same_v<sn::op_t<after, first>, two_means> &&
                std::is_same_v<sn::op_t<after, second>, two_means>);
  static_assert(step_of(graph, sn::mean(x), op_kind::accumulate) == port{first, 0} &&
                step_of(graph, sn::mean(y), op_kind::accumulate) == port{first, 1});
  static_assert(step_of(graph, x_spread, op_kind::accumulate) == port{second, 0} &&
                step_of(graph, y_spread, op_kind::accumulate) == port{second, 1});
  // Both merges of the first phase feed the second pack.
  static_assert(
      sn::reached_from(graph, {second}, {})[step_of(graph, sn::mean(x), op_kind::merge).node]);
  static_assert(
      sn::reached_from(graph, {second}, {})[step_of(graph, sn::mean(y), op_kind::merge).node]);
  CHECK(sn::to_dot(after{}) ==
        support::read_file(SINTER_TEST_DIR "/passes/expected/tft_two_phases.dot"));
}

TEST_CASE("a lone combiner keeps its chain beside a vocabulary") {
  using lone = decltype(sn::plan(sn::select<"x", "z">(one_phase), passes::tft));
  CHECK((is_plain_chain<lone, sn::mean(x)>(0) && is_plain_chain<lone, sn::vocabulary(z)>(0)));
}

TEST_CASE("all three plans give the same results, and packing leaves one scan for each phase") {
  std::mt19937 random(6);
  std::vector<float> xs;
  std::vector<float> ys;
  std::vector<std::string> zs;
  for (int row = 0; row < 40'000; ++row) {
    xs.push_back(std::normal_distribution<float>{}(random));
    ys.push_back(static_cast<float>(row));
    zs.push_back(std::to_string(random() % 30 * (random() % 30)));
  }
  auto const data = sn::columns(x = xs, y = ys, z = zs);
  auto const run = [&](auto plan, std::vector<std::string> const& scans) {
    support::counting_source const counted{data};
    auto const fitted = sn::fit(plan, counted);
    CHECK(counted.scans == scans);
    return support::bytes_of(fitted.transform(data));
  };

  std::string const one = run(sn::plan(one_phase, passes::none), {"x", "y", "z", "z"});
  CHECK((run(sn::plan(one_phase, passes::tft), {"x y z"}) == one));
  CHECK((run(one_phase, {"x y z"}) == one));

  std::string const two = run(sn::plan(two_phases, passes::none), {"x", "y", "x", "y"});
  CHECK((run(sn::plan(two_phases, passes::tft), {"x y", "x y"}) == two));
  CHECK((run(two_phases, {"x y", "x y"}) == two));
}

}  // namespace
