// Expected values are tf.data's, except where a test says that they differ.

#include "support.hpp"

#include <functional>
#include <utility>

using namespace stream_test;

namespace {

/// The element x becomes x copies of itself.
struct copies {
  numbers operator()(int64_t x) const {
    numbers all(static_cast<std::size_t>(x), x);
    return all;
  }
};

auto sequences(numbers lengths) { return st::from_range(std::move(lengths)) | st::map(copies{}); }

struct length_of {
  std::size_t operator()(numbers const& items) const { return items.size(); }
};

struct remainder_by {
  int64_t divisor;

  int64_t operator()(int64_t x) const { return x % divisor; }
};

}  // namespace

TEST_CASE("bad parameters fail at construction, and say which") {
  CHECK(failure_of([] { return st::batch(0); }) == "batch: the size must be at least 1, not 0");
  CHECK(failure_of([] { return st::shard(3, 3); }) == "shard: the index must be at most 2, not 3");
  CHECK_THROWS_AS(st::shard(0, 0), sn::error);
  CHECK_THROWS_AS(st::shard(3, -1), sn::error);
  CHECK_THROWS_AS(st::shuffle(0), sn::error);
  CHECK_THROWS_AS(st::prefetch(-1), sn::error);
  CHECK_THROWS_AS(st::prefetch(1'000'000'000), sn::error);
  CHECK_THROWS_AS(st::map(affine{}, {.threads = -1}), sn::error);
  CHECK_THROWS_AS(st::map(affine{}, {.threads = 100'000}), sn::error);
  CHECK_THROWS_AS(st::window(2, {.shift = 0}), sn::error);
  CHECK_THROWS_AS(st::padded_batch(0), sn::error);
  CHECK_THROWS_AS(st::interleave(copies{}, 0), sn::error);
  CHECK_THROWS_AS(st::group_by_window(remainder_by{2}, 0), sn::error);
  CHECK_THROWS_AS(st::bucket_by_sequence_length(length_of{}, {3}, {2}), sn::error);
  CHECK_THROWS_AS(st::bucket_by_sequence_length(length_of{}, {3, 3}, {2, 2, 2}), sn::error);
}

TEST_CASE("batch may end short, but never empty") {
  auto const batches = [](int64_t count, int64_t size, bool drop, call_count* calls = nullptr) {
    return upto(count, -1, calls) | st::batch(size, {.drop_remainder = drop});
  };
  CHECK(show(batches(5, 2, false)) == "[0,1] [2,3] [4]");
  CHECK(show(batches(4, 2, false)) == "[0,1] [2,3]");
  CHECK(show(batches(2, INT64_MAX, false)) == "[0,1]");
  CHECK(batches(5, 2, false).cardinality() == 3);
  CHECK(batches(5, 2, true).cardinality() == 2);

  call_count calls = 0;
  CHECK(show(batches(5, 2, true, &calls)) == "[0,1] [2,3]");
  CHECK(calls == 5);
  CHECK(show(batches(5, 3, false) | st::unbatch()) == "0 1 2 3 4");
}

TEST_CASE("a user may change or move away a batch whose memory is reused") {
  numbers firsts;
  for (numbers& batch : upto(9) | st::batch(2, {})) {
    firsts.push_back(batch.at(0));
    if (firsts.size() == 1) batch.resize(100);
    if (firsts.size() == 2) batch.clear();
    if (firsts.size() == 3) numbers const kept = std::move(batch);
  }
  CHECK(firsts == numbers{0, 2, 4, 6, 8});
}

TEST_CASE("filter then batch gives what a loop does, for regular and for random verdicts") {
  for (std::uint64_t const scramble : {0U, 1U}) {
    auto const keeps = [scramble](int64_t x) {
      auto const bits = static_cast<std::uint64_t>(x);
      return (scramble == 0 ? bits : sn::mix(scramble, bits)) % 3 != 0;
    };
    numbers expected;
    for (int64_t x = 0; x < 30000; ++x) {
      if (keeps(x)) expected.push_back(x);
    }
    for (std::size_t const size : {256U, 5000U}) {
      numbers all;
      for (numbers const& batch : st::range(30000) | st::filter(keeps) | st::batch(size)) {
        CHECK(batch.size() == std::min(size, expected.size() - all.size()));
        all.insert(all.end(), batch.begin(), batch.end());
      }
      CHECK(all == expected);
    }
  }
}

TEST_CASE("take never pulls the element after its last") {
  call_count calls = 0;
  CHECK(show(upto(9, -1, &calls) | st::take(3)) == "0 1 2");
  CHECK(calls == 3);
  CHECK(show(upto(9, -1, &calls) | st::take(3) | st::batch(2)) == "[0,1] [2]");
  CHECK(calls == 6);
  CHECK(show(upto(9, -1, &calls) | st::take(0)).empty());
  CHECK(calls == 6);
  CHECK(show(upto(2) | st::take(-1)) == "0 1");
  CHECK(show(upto(9, -1, &calls) | st::take_while(below{2}) | st::batch(2)) == "[0,1]");
  CHECK(calls == 9);
}

TEST_CASE("skip and shard compute what they drop") {
  call_count calls = 0;
  CHECK(show(upto(5, -1, &calls) | st::skip(3)) == "3 4");
  CHECK(show(upto(8, -1, &calls) | st::shard(3, 1)) == "1 4 7");
  CHECK(calls == 13);
  CHECK(show(upto(5) | st::skip(9)).empty());
  CHECK(show(upto(5) | st::skip(-1)).empty());
  CHECK(show(upto(7) | st::skip(2) | st::batch(2)) == "[2,3] [4,5] [6]");
}

TEST_CASE("repeat runs epochs together, and ends if there is nothing to repeat") {
  CHECK(show(upto(3) | st::repeat(2) | st::batch(2)) == "[0,1] [2,0] [1,2]");
  CHECK(show(upto(0) | st::repeat() | st::batch(2)).empty());
  CHECK(show(upto(2) | st::repeat() | st::take(5)) == "0 1 0 1 0");
  CHECK(show(upto(0) | st::repeat() | st::take(5)).empty());
  CHECK(show(upto(2) | st::repeat(0) | st::take(5)).empty());
}

TEST_CASE("zip ends with the shortest, and concatenate goes in order") {
  call_count left = 0;
  call_count right = 0;
  CHECK(show(st::zip(upto(5, -1, &left), upto(2, -1, &right))) == "(0,0) (1,1)");
  CHECK(left == 3);
  CHECK(right == 2);
  CHECK(show(st::concatenate(upto(2), upto(0), st::range(7, 9)) | st::batch(3)) == "[0,1,7] [8]");
}

TEST_CASE("a function may take the parts of a pair as its arguments") {
  CHECK(show(st::range(5, 8) | st::enumerate(1) | st::filter(std::not_equal_to<>{}) |
             st::map(std::multiplies<>{}) | st::batch(5)) == "[5,12,21]");
}

TEST_CASE("a view of an element's text is copied before the element goes") {
  auto const tails =
      st::from_range({std::string(40, 'a') + "end"}) |
      st::map([](std::string const& text) { return std::string_view(text).substr(40); });
  static_assert(std::same_as<decltype(tails)::element, std::string>);
  CHECK(*tails.begin() == "end");
}

TEST_CASE("flat_map and interleave expand each element to a stream or a range") {
  CHECK(show(st::range(4) | st::flat_map(copies{}) | st::batch(4)) == "[1,2,2,3] [3,3]");

  auto const inner = [](numbers const& items) { return st::from_range(items); };
  auto const mixed = [&](int64_t cycle, int64_t block) {
    return st::from_range(std::vector<numbers>{{10}, {20, 21, 22}, {30, 31}, {40, 41}}) |
           st::interleave(inner, cycle, {.block_length = block});
  };
  CHECK(show(mixed(2, 1)) == "10 20 21 30 22 31 40 41");
  CHECK(show(mixed(1, 1)) == "10 20 21 22 30 31 40 41");
  CHECK(show(mixed(9, 2)) == "10 20 21 30 31 40 41 22");
}

TEST_CASE("window has a size, a shift and a stride") {
  auto const windows = [](int64_t size, st::window_options options) {
    return show(upto(7) | st::window(size, options));
  };
  CHECK(windows(3, {}) == "[0,1,2] [3,4,5] [6]");
  CHECK(windows(3, {.shift = 2}) == "[0,1,2] [2,3,4] [4,5,6] [6]");
  CHECK(windows(3, {.shift = 1, .stride = 2, .drop_remainder = true}) == "[0,2,4] [1,3,5] [2,4,6]");
  CHECK(windows(2, {.shift = 3}) == "[0,1] [3,4] [6]");
}

TEST_CASE("group_by_window emits full groups at once, and the rest by ascending key") {
  auto const values = st::from_range(numbers{2, 1, 5, 3, 8, 4, 0});
  CHECK(show(values | st::group_by_window(remainder_by{3}, 2)) ==
        "(2,[2,5]) (1,[1,4]) (0,[3,0]) (2,[8])");
  auto const first = [](int64_t key, numbers const& window) { return numbers{key, window[0]}; };
  auto const size = [](int64_t key) { return key + 3; };
  CHECK(show(values | st::group_by_window(remainder_by{3}, first, size)) == "0 3 1 1 2 2");
}

TEST_CASE("padded_batch pads at the end, to the longest or to a fixed length") {
  auto const padded = [](st::padding_options options) {
    return show(sequences({1, 2, 0, 3, 1}) | st::padded_batch(2, options, -1));
  };
  CHECK(padded({}) == "[[1,-1],[2,2]] [[-1,-1,-1],[3,3,3]] [[1]]");
  CHECK(padded({.length = 3, .drop_remainder = true}) ==
        "[[1,-1,-1],[2,2,-1]] [[-1,-1,-1],[3,3,3]]");
  CHECK(padded({.length = 2}) == "[[1,-1],[2,2]] E");
}

TEST_CASE("padding reaches every vector in an element, each with its own value") {
  using example = std::tuple<std::vector<numbers>, std::vector<std::string>, int>;
  std::vector<example> batch{{{{1}, {2, 3}}, {"a"}, 7}, {{{4}}, {}, 8}};
  CHECK(show(st::from_range(batch) | st::padded_batch(2, {}, std::tuple(9, "pad", 0))) ==
        "[([[1,9],[2,3]],[a],7),([[4,9],[9,9]],[pad],8)]");
}

TEST_CASE("bucket_by_sequence_length sends a length on a boundary up") {
  auto const buckets = [](bool drop) {
    return show(sequences({1, 3, 2, 4, 1}) |
                st::bucket_by_sequence_length(length_of{}, {3}, {2, 2}, {.drop_remainder = drop}));
  };
  CHECK(buckets(false) == "[[1,0],[2,2]] [[3,3,3,0],[4,4,4,4]] [[1]]");
  CHECK(buckets(true) == "[[1,0],[2,2]] [[3,3,3,0],[4,4,4,4]]");
}

TEST_CASE("unique keeps first occurrences") {
  CHECK(show(st::from_range(numbers{3, 1, 3, 2, 1}) | st::unique()) == "3 1 2");
  CHECK(show(st::from_range(numbers{3, 1, 4, 2}) | st::unique(remainder_by{2})) == "3 4");
}

TEST_CASE("scan carries a state, and reduce of nothing is its initial value") {
  auto const running =
      st::scan(int64_t{10}, [](int64_t sum, int64_t x) { return std::pair(sum + x, sum); });
  CHECK(show(upto(5) | running | st::batch(2)) == "[10,10] [11,13] [16]");
  CHECK((upto(5) | st::reduce(int64_t{100}, std::plus<>{})) == 110);
  CHECK((upto(0) | st::reduce(int64_t{100}, std::plus<>{})) == 100);
}

TEST_CASE("cache keeps only a pass that was complete and without failure") {
  call_count calls = 0;
  auto const keep = st::cache();
  auto const cached = upto(3, -1, &calls) | keep;
  CHECK(*cached.begin() == 0);
  CHECK(calls == 1);
  CHECK(show(cached) == "0 1 2");
  CHECK(show(cached) == "0 1 2");
  CHECK(calls == 4);
  CHECK(show(upto(2) | keep) == "0 1");

  st::error_log const log;
  CHECK(show(upto(3, 1) | keep | st::ignore_errors(log) | st::repeat(2)) == "0 2 0 2");
  CHECK(log.count() == 2);
}

TEST_CASE("cardinality is known wherever the parameters decide it") {
  auto const ten = st::range(10);
  auto const some = ten | st::filter(below{5});
  auto const endless = ten | st::repeat();
  CHECK(some.cardinality() == st::unknown);
  CHECK(endless.cardinality() == st::infinite);
  CHECK((endless | st::take(25)).cardinality() == 25);
  CHECK((some | st::take(3)).cardinality() == st::unknown);
  CHECK((some | st::take(0)).cardinality() == 0);
  CHECK((some | st::repeat()).cardinality() == st::unknown);
  CHECK((ten | st::repeat(3)).cardinality() == 30);
  CHECK((ten | st::repeat(INT64_MAX)).cardinality() == st::unknown);
  CHECK((ten | st::skip(12)).cardinality() == 0);
  CHECK((ten | st::shard(4, 1)).cardinality() == 3);
  CHECK((ten | st::shard(4, 2)).cardinality() == 2);
  CHECK((ten | st::window(3, {.shift = 2, .drop_remainder = true})).cardinality() == 4);
  CHECK(st::zip(ten, endless).cardinality() == 10);
  CHECK(st::concatenate(ten, ten).cardinality() == 20);
  CHECK(st::concatenate(some, endless).cardinality() == st::infinite);
}

TEST_CASE("elements need not be copyable") {
  auto const boxes = st::range(6) | st::map(boxed{});
  auto const is_small = [](std::unique_ptr<int64_t> const& box) { return *box < 5; };
  auto const all = boxes | st::filter(is_small) |
                   st::shuffle<{.reshuffle_each_iteration = false}>(1) | st::batch(2) |
                   st::unbatch() | st::prefetch(2) | st::window(2) | st::flat_map(std::identity{}) |
                   st::skip(1);
  CHECK(show(st::zip(all, boxes)) == "(1,0) (2,1) (3,2) (4,3)");
  CHECK_THROWS_AS(boxes | st::window(2, {.shift = 1}), sn::error);
}
