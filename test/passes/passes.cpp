#include <support/hand_built.hpp>
#include <support/tables.hpp>

namespace {

namespace sn = sinter;
namespace passes = sinter::passes;
using namespace sinter::literals;
using sn::from;
using sn::node;
using sn::op_kind;

constexpr auto x = sn::column<"x", float>;
constexpr auto y = sn::column<"y", float>;
constexpr auto word = sn::column<"word", std::string_view>;

constexpr int count(auto graph, op_kind kind) { return sn::view(graph).find_all(kind).size(); }

template <class Graph, op_kind Kind, int Index = 0>
using op_of_kind = sn::op_t<Graph, sn::view(Graph{}).find_all(Kind)[Index]>;

struct random_number {
  static constexpr sn::op_info info{.name = "Random", .effectful = true};
};

TEST_CASE("merge_duplicates reaches a fixed point, and spares effects and distinct sources") {
  using namespace support;
  // clang-format off
  constexpr auto graph = sn::make_graph<
      node<"p", placeholder>,          node<"q", placeholder>,
      node<"a", square, from<0>>,      node<"b", square, from<0>>,
      node<"c", root, from<2>>,        node<"d", root, from<3>>,
      node<"r", random_number>,        node<"s", random_number>,
      node<"e", square, from<0>, sn::control_from<6>, sn::control_from<7>>,
      node<"f", square, from<0>, sn::control_from<7>, sn::control_from<6>>,
      node<"g", add_n<2>, from<4>, from<1>>, node<"h", add_n<2>, from<1>, from<5>>>();
  // clang-format on
  constexpr sn::graph_view merged = sn::view(sn::rewrite(graph, passes::merge_duplicates{}));
  static_assert(!merged.has_node("b") && !merged.has_node("d") && !merged.has_node("f"));
  static_assert(merged.has_node("q") && merged.has_node("s") && merged.has_node("e") &&
                merged.has_node("h"));
  CHECK(merged.size() == 9);
}

TEST_CASE("prune keeps what results and effects reach, by control edges too") {
  using namespace support;
  using result = named_op<"Fetch", sn::widths{1}, sn::widths{}, op_kind::output>;
  constexpr auto graph =
      sn::make_graph<node<"p", placeholder>, node<"first", constant>, node<"effect", random_number>,
                     node<"out", result, from<0>, sn::control_from<1>>,
                     node<"dead", square, from<0>>, node<"also dead", root, from<4>>>();
  constexpr sn::graph_view pruned = sn::view(sn::rewrite(graph, passes::prune{}));
  static_assert(pruned.has_node("first") && pruned.has_node("effect") && pruned.size() == 4);
  CHECK(sn::op_count(sn::rewrite(sn::mean(x) + x, passes::prune{})) == 4);
}

TEST_CASE("each statistic gets the earliest phase") {
  static_assert(sn::phase_count(x * 2_k) == 0);
  static_assert(sn::phase_count(sn::sqrt(sn::var(x)) / sn::mean(y) + x) == 1,
                "work on results alone is no phase");
  static_assert(sn::phase_count(sn::scale_to_z_score(sn::fill_missing(x, sn::mean(x)))) == 2);
  static_assert(sn::phase_count(sn::max(sn::compute_and_apply_vocabulary(word) -
                                        sn::mean(x - sn::min(x)))) == 3);

  constexpr sn::graph_view graph =
      sn::view(sn::rewrite(sn::max(x - sn::mean(x)) + sn::sum(y), passes::assign_phases{}));
  constexpr auto phase_of = [=](int nth) {
    return graph.phase(graph.find_all(op_kind::accumulate)[nth]);
  };
  CHECK((phase_of(0) == 0 && phase_of(1) == 1 && phase_of(2) == 0));
}

TEST_CASE("share_combiners gives kin on the same rows one accumulator") {
  constexpr auto features =
      sn::pipeline(sn::keep(sn::mean(x), sn::var(x), sn::size(x), sn::max(x), sn::sum(x),
                            sn::mean(y), sn::vocabulary(word), sn::vocabulary<{.top_k = 5}>(word)));
  constexpr auto shared = sn::rewrite(features, passes::share_combiners{});
  static_assert(count(features, op_kind::accumulate) == 8 &&
                count(shared, op_kind::accumulate) == 4);
  static_assert(count(shared, op_kind::merge) == 4 && count(shared, op_kind::extract) == 8);
  static_assert(std::is_same_v<op_of_kind<decltype(shared), op_kind::merge>::combiner,
                               sn::combiners::moments<float, true, true>>);
  CHECK(std::is_same_v<op_of_kind<decltype(shared), op_kind::merge, 2>::combiner,
                       sn::combiners::mean<float>>);
}

TEST_CASE("by default everything in a phase is packed, merges too") {
  constexpr auto centred = x - sn::mean(x);
  constexpr auto plan =
      sn::plan(sn::pipeline(sn::keep(sn::vocabulary(word), sn::sum(centred), sn::max(centred))));
  static_assert(count(plan, op_kind::accumulate) == 2 && count(plan, op_kind::merge) == 2 &&
                sn::phase_count(plan) == 2);
  using sum_and_max =
      sn::ops::packed_merge<decltype(sn::sum(centred))::merge, decltype(sn::max(centred))::merge>;
  CHECK(std::is_same_v<op_of_kind<decltype(plan), op_kind::merge, 1>, sum_and_max>);
}

TEST_CASE("fuse_rows makes one node of a tree, and stops at a shared value") {
  using sn::op_of;
  using sn::ops::call;
  using sn::ops::input;
  constexpr auto chain = sn::rewrite(sn::sqrt(x * 2_k) + y, passes::fuse_rows{});
  using expected =
      call<op_of<decltype(x + y)>,
           call<op_of<decltype(sn::sqrt(x))>, call<op_of<decltype(x * 2_k)>, input<0>, input<1>>>,
           input<2>>;
  static_assert(std::is_same_v<sn::node_t<decltype(chain), 3>,
                               node<"", sn::ops::fused<expected>, from<0>, from<1>, from<2>>>);

  constexpr auto shared = sn::sqrt(x * 2_k);
  static_assert(count(sn::rewrite(-shared + shared, passes::fuse_rows{}), op_kind::row) == 2);

  constexpr auto wide = sn::plan(sn::pipeline(
      sn::each(sn::numbered_group<float, "f{}", 20>(), [](auto f) { return sn::log1p(f) * 2_k; })));
  CHECK(std::size(sn::detail::tile_kernels_of<std::remove_const_t<decltype(wide)>>::fused) - 1 ==
        1);  // one kernel for all
}

TEST_CASE("passes can be dropped, reordered and repeated") {
  constexpr auto features = sn::pipeline(sn::output<"x">(sn::scale_to_z_score(x) * 2_k),
                                         sn::output<"y">(sn::scale_to_z_score(y)));
  static_assert(sn::op_count(features) == 18 &&
                sn::op_count(sn::plan(features, passes::none)) == 18);
  static_assert(sn::op_count(sn::plan(features)) == 11 &&
                sn::op_count(sn::plan(sn::plan(features))) == 11);
  static_assert(sn::op_count(sn::plan(features, passes::without<passes::fuse_rows>(passes::all))) ==
                12);
  // Packing first hides the accumulates from sharing.
  constexpr sn::graph_view early =
      sn::view(sn::plan(features, passes::of(passes::pack_accumulates{}, passes::all)));
  CHECK(early.member_total(early.find_all(op_kind::accumulate)[0]) == 4);
}

}  // namespace
