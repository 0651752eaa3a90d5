#include "support.hpp"

#include <functional>
#include <string>
#include <string_view>

using namespace stream_test;
using namespace sinter::literals;
namespace ops = st::ops;
namespace passes = st::passes;

namespace {

/// The names of a stream's stages, from its source on.
template <class Stream>
std::string stages_of(Stream const& source) {
  sn::graph_view const graph = sn::view(source);
  std::string names;
  for (int node = 0; node < graph.size(); ++node) {
    if (graph.kind(node) == sn::op_kind::parameter) continue;
    names += sn::join({names.empty() ? "" : " ", graph.op(node).name});
  }
  return names;
}

/// The upstream tests' function f, with its one capture.
struct greeting {
  std::string capture = "hello";

  int64_t operator()(int64_t x) const { return x + std::ssize(capture); }
};

template <class Stream>
constexpr sn::graph_view graph = sn::graph_of<Stream>::table;

template <class Op>
constexpr int only(sn::graph_view const& in) {
  return in.find_all<Op>().size() == 1 ? in.find_all<Op>()[0] : sn::no_node;
}

constexpr int producer(sn::graph_view const& in, int node, int port) {
  return in.regular_fanin({node, port}).node;
}

/// Which of the stream's values feeds a port.
constexpr int slot(sn::graph_view const& in, int node, int port) {
  return in.nodes[producer(in, node, port)].slot;
}

template <class Map, int64_t Parallelism, class Stream>
void check_map_and_batch(Stream const& written, std::string_view expected) {
  auto const planned = sn::plan(written, passes::map_and_batch_fusion{});
  constexpr sn::graph_view before = graph<Stream>;
  constexpr sn::graph_view after = graph<decltype(planned)>;
  constexpr int map = only<Map>(before);
  constexpr int batch = only<ops::batch>(before);
  constexpr int fused = only<ops::map_and_batch>(after);

  static_assert(after.find_all<Map>().empty() && after.find_all<ops::batch>().empty());
  static_assert(
      std::same_as<typename sn::node_t<decltype(planned), fused>::op, ops::map_and_batch>);
  static_assert(after.fanin_count(fused, sn::controls::included) == 5);
  static_assert(after.is<ops::range>(producer(after, fused, 0)));
  static_assert(slot(after, fused, 1) == slot(before, map, 1));
  static_assert(slot(after, fused, 2) == slot(before, batch, 1));
  static_assert(after.is<ops::constant<Parallelism>>(producer(after, fused, 3)));
  static_assert(slot(after, fused, 4) == slot(before, batch, 2));
  static_assert(std::same_as<std::ranges::range_value_t<decltype(planned)>, numbers>);

  CHECK(boost::hana::at_c<slot(after, fused, 2)>(planned.values()) == 5);
  CHECK((*boost::hana::at_c<slot(after, fused, 1)>(planned.values()).function).capture == "hello");
  CHECK(show(planned) == expected);
}

template <class Stream>
constexpr bool never_drops_remainder() {
  constexpr sn::graph_view in = graph<decltype(sn::plan(std::declval<Stream>()))>;
  return in.is<ops::constant<false>>(producer(in, only<ops::map_and_batch>(in), 4));
}

/// Counts how often it is moved.
struct traveller {
  int moves = 0;

  traveller() = default;
  traveller(traveller&& other) noexcept : moves(other.moves + 1) {}
  traveller& operator=(traveller&& other) noexcept {
    moves = other.moves + 1;
    return *this;
  }
};

/// Removes filters, which no real pass may do.
struct drop_filters {
  static constexpr void rewrite(sn::graph_editor& editor) {
    for (int const filter : editor.find_all<ops::filter>()) {
      editor.redirect_fanouts(filter, producer(editor, filter, 0));
      editor.delete_node(filter);
    }
  }
};

/// Makes the last stage wait for the first map.
struct add_control_edge {
  static constexpr void rewrite(sn::graph_editor& editor) {
    editor.add_fanin(editor.size() - 1, {editor.find_all<ops::map>()[0], sn::control});
  }
};

}  // namespace

TEST_CASE("map_and_batch_fusion, case A: map, batch") {
  auto const written = st::range(0, 10, 1) | st::map(greeting{}) | st::batch(5);
  check_map_and_batch<ops::map, 1>(written, "[5,6,7,8,9] [10,11,12,13,14]");
  static_assert(never_drops_remainder<decltype(written)>());
}

TEST_CASE("map_and_batch_fusion, case B: the batch's own drop_remainder") {
  for (int const stop : {10, 12}) {
    check_map_and_batch<ops::map, 1>(
        st::range(0, stop, 1) | st::map(greeting{}) | st::batch(5, {.drop_remainder = true}),
        "[5,6,7,8,9] [10,11,12,13,14]");
  }
}

TEST_CASE("map_and_batch_fusion, case C: the map's parallelism, as an int64") {
  auto const two = std::integral_constant<std::int32_t, 2>{};
  auto const written = st::range(0, 10, 1) | st::map(greeting{}, two) | st::batch(5);
  check_map_and_batch<ops::parallel_map, 2>(written, "[5,6,7,8,9] [10,11,12,13,14]");
  static_assert(never_drops_remainder<decltype(written)>());
}

TEST_CASE("map_and_batch_fusion, case D: a graph with no such pair is unchanged") {
  auto const written = st::range(0, 10, 1) | st::batch(5);
  auto const planned = sn::plan(written, passes::map_and_batch_fusion{});
  static_assert(std::same_as<sn::nodes_t<decltype(planned)>, sn::nodes_t<decltype(written)>>);
  CHECK(show(planned) == "[0,1,2,3,4] [5,6,7,8,9]");
}

TEST_CASE("map_and_batch_fusion moves the batch's consumers, and needs direct neighbours") {
  auto const map = st::map(affine{});
  CHECK(stages_of(sn::plan(upto(9) | st::batch(2) | st::take(1))) == "range map_and_batch take");
  CHECK(stages_of(sn::plan(upto(9) | st::take(sn::constant<-1>) | st::batch(2))) ==
        "range map_and_batch");
  CHECK(stages_of(sn::plan(upto(9) | st::prefetch(1) | st::batch(2))) ==
        "range map prefetch batch");
  auto const controlled = sn::plan(upto(9) | map | st::batch(2), add_control_edge{});
  CHECK(stages_of(sn::plan(controlled, passes::all)) == "range map map batch");
}

TEST_CASE("the workers of a fused map write each result straight into the batch") {
  auto const batches =
      st::range(8) | st::map([](int64_t) { return traveller{}; }, {.threads = 2}) | st::batch(4);
  for (auto const& batch : batches) CHECK(batch.at(3).moves == 1);
  CHECK(sn::plan(batches, passes::none).begin()->at(3).moves > 1);
}

TEST_CASE("noop_elimination removes what a constant shows to do nothing") {
  auto const idle = st::range(3) | st::take(-1_k) | st::skip(0_k) | st::repeat(1_k) |
                    st::prefetch(0_k) | st::shard(1_k, 0) | st::map(std::identity{});
  auto const planned = sn::plan(idle, passes::noop_elimination{});
  static_assert(std::same_as<sn::nodes_t<decltype(planned)>, sn::nodes_t<decltype(st::range(3))>>);
  CHECK(sn::op_count(idle) == 6);
  CHECK(show(idle) == "0 1 2");

  auto const busy = st::range(3) | st::take(-1) | st::take(0_k) | st::skip(-1_k) | st::repeat(2_k) |
                    st::prefetch(1_k) | st::allow_overlap() | st::shard(2_k, 0) | st::shuffle(1_k);
  CHECK(stages_of(sn::plan(busy)) == stages_of(busy));
}

TEST_CASE("maps and filters fuse in whole chains, in order") {
  auto const chain = upto(8) | st::map(affine{2, 1}) | st::map(affine{3, 0}) |
                     st::filter(not_multiple_of{9}) | st::filter(below{40});
  CHECK(stages_of(sn::plan(chain, passes::map_fusion{})) == "range map filter filter");
  CHECK(stages_of(sn::plan(chain, passes::filter_fusion{})) == "range map map map filter");
  CHECK(stages_of(sn::plan(chain, passes::map_and_filter_fusion{})) ==
        "range map map map_and_filter filter");
  CHECK(sn::op_count(sn::plan(chain)) == 1);
  CHECK(show(chain) == "3 15 21 33 39");  // (2x + 1) * 3, by hand

  std::string const picture = sn::to_dot(sn::plan(chain));
  CHECK(picture.find("<b>map_and_filter</b><br/>map, map, map, filter, filter") !=
        std::string::npos);
}

TEST_CASE("parallel maps fuse only if both use all cores, and no pass adds threads") {
  auto const all = st::map(affine{2, 1}, st::all_cores);
  auto const two = st::map(affine{}, {.threads = 2});
  CHECK(stages_of(sn::plan(st::range(3) | all | all)) == "range parallel_map");
  CHECK(show(st::range(3) | all | all) == "3 7 11");
  CHECK(stages_of(sn::plan(upto(3) | all | two | two)) ==
        "range map parallel_map parallel_map parallel_map");
}

TEST_CASE("two stages of one type keep their own values") {
  auto const pairs = st::zip(upto(3) | st::map(affine{2, 0}), upto(3) | st::map(affine{3, 0}));
  CHECK(stages_of(sn::plan(pairs)) == "range range map map zip");
  CHECK(sn::view(sn::tree(pairs)).size() == sn::view(pairs).size());
  CHECK(show(pairs) == "(0,0) (2,3) (4,6)");
}

TEST_CASE("iteration executes the rewritten graph, also once more stages follow") {
  auto const rewritten = sn::plan(upto(4) | st::filter(below{1}), drop_filters{});
  CHECK(show(rewritten) == "0 1 2 3");
  auto const fused = sn::plan(upto(2) | st::map(affine{1, 5}));
  CHECK(show(st::concatenate(rewritten, fused | st::map(affine{2, 0}))) == "0 1 2 3 10 12");
}

namespace {

/// A random choice of parameters, and the calls that each function receives.
struct experiment {
  explicit experiment(std::uint64_t seed) : random(seed) {}

  int64_t pick(int64_t least, int64_t most) {
    return least + static_cast<int64_t>(random.below(static_cast<std::uint64_t>(most - least + 1)));
  }
  /// One in three fails somewhere, if it may.
  affine function(bool may_fail = true) {
    return {pick(1, 3), pick(0, 5), may_fail && pick(0, 2) == 0 ? pick(0, 40) : -1, &calls[used++]};
  }
  not_multiple_of predicate() { return {pick(2, 5), &calls[used++]}; }
  auto batch() {
    int64_t const size = pick(1, 6);
    return st::batch(size, {.drop_remainder = pick(0, 1) == 1});
  }

  template <class Stream>
  std::string outcome(Stream const& source) {
    std::string seen = show(source);
    for (call_count const& each : calls) seen += " #" + std::to_string(each);
    return seen;
  }

  st::random_draws random;
  call_count calls[6]{};
  int used = 0;
};

template <class Build>
void check_passes_change_nothing(std::string_view planned_stages, Build build) {
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    CAPTURE(seed);
    experiment first(seed);
    experiment second(seed);
    auto const rewritten = sn::plan(build(first));
    CHECK(first.outcome(rewritten) == second.outcome(sn::plan(build(second), passes::none)));
    if (seed == 0) CHECK(stages_of(rewritten) == planned_stages);
  }
}

}  // namespace

TEST_CASE("rewritten and unrewritten streams give equal elements, failures and call counts") {
  check_passes_change_nothing("range map_and_filter map_and_batch take", [](experiment& with) {
    return st::range(with.pick(0, 40)) | st::map(with.function()) | st::skip(0_k) |
           st::map(with.function()) | st::filter(with.predicate()) | st::filter(with.predicate()) |
           st::map(with.function()) | st::map(with.function()) | with.batch() |
           st::take(with.pick(-1, 6));
  });
  check_passes_change_nothing("range map shuffle_and_repeat filter take", [](experiment& with) {
    return st::range(with.pick(1, 12)) | st::map(with.function()) |
           st::shuffle(with.pick(1, 9), 5) | st::repeat(with.pick(0, 3)) |
           st::filter(with.predicate()) | st::filter(with.predicate()) | st::take(with.pick(0, 30));
  });
}

TEST_CASE("so do threaded ones, whether failures are skipped or not") {
  auto const batches = [](experiment& with, bool may_fail) {
    return st::range(with.pick(0, 40)) |
           st::map(with.function(may_fail), {.threads = with.pick(1, 3)}) | with.batch();
  };
  check_passes_change_nothing("range map_and_batch take", [&](experiment& with) {
    return batches(with, false) | st::take(with.pick(-1, 6));
  });
  check_passes_change_nothing("range map_and_batch ignore_errors", [&](experiment& with) {
    return batches(with, true) | st::ignore_errors({});
  });
}
