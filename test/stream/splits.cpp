#include "support.hpp"

#include <sched.h>

#include <algorithm>
#include <chrono>
#include <mutex>
#include <optional>
#include <set>
#include <thread>

using namespace stream_test;

namespace {

struct first_draw {
  int64_t operator()(int64_t /*x*/, st::random_draws random) const {
    return static_cast<int64_t>(random() >> 1U);
  }
};

auto const to_draws = st::with_random(7) | st::map(first_draw{});

bool all_distinct(std::initializer_list<numbers> lists) {
  std::set<int64_t> seen;
  return std::ranges::all_of(lists, [&](numbers const& list) {
    return !list.empty() &&
           std::ranges::all_of(list, [&](int64_t each) { return seen.insert(each).second; });
  });
}

struct tens {
  int64_t operator()(int64_t x) const { return x / 10; }
};

struct rarely {
  double chance;
  bool operator()(int64_t /*x*/, st::random_draws random) const {
    return random.uniform() < chance;
  }
};

TEST_CASE("a split by key is complete, and survives added, dropped, repeated and shuffled rows") {
  auto const split = [](numbers values, std::uint64_t seed) {
    return st::split_by_key(st::from_range(std::move(values)) | st::shuffle(50) | st::repeat(2),
                            tens{}, 0.2, seed);
  };
  auto const keys_of = [](auto const& part) {
    numbers const keys = part | st::map(tens{}) | st::to_vector();
    return std::set(keys.begin(), keys.end());
  };
  std::set const held_out = keys_of(split(st::range(10'000) | st::to_vector(), 1).validation);
  CHECK(std::abs(std::ssize(held_out) - 200) < 51);  // 4 sigma
  CHECK(keys_of(split(st::range(10'000) | st::to_vector(), 2).validation) != held_out);

  st::random_draws random(5);
  for (int trial = 0; trial < 5; ++trial) {
    numbers some(300);
    for (int64_t& each : some) each = static_cast<int64_t>(random.below(10'000));
    auto const [train, validation] = split(some, 1);
    for (int64_t const key : keys_of(train)) CHECK(!held_out.contains(key));
    for (int64_t const key : keys_of(validation)) CHECK(held_out.contains(key));
    CHECK(std::ranges::distance(train) + std::ranges::distance(validation) == 600);
  }

  // A second split with the same seed takes its share of what is left.
  auto const rest = st::split_by_key(st::range(10'000), tens{}, 0.2).train;
  CHECK(std::abs(std::ssize(keys_of(st::split_by_key(rest, tens{}, 0.2).validation)) - 160) < 47);
  check_resumes([] { return st::split_by_key(st::range(0, 200, 10), tens{}, 0.5).train; });
}

TEST_CASE("the side of a key is fixed for ever, and does not depend on its type") {
  // From a model of the hash in Python's integers.
  CHECK(show(st::split_by_key(st::range(30), std::identity{}, 0.2, 3).validation) ==
        "4 12 17 25 27");
  std::vector<std::string> const names{"ann", "bo", "cy", "dee", "ed", "flo", "gus", "hé"};
  CHECK(show(st::split_by_key(st::from_range(names), std::identity{}, 0.5).validation) ==
        "ann dee gus");

  using st::detail::stable_hash;
  CHECK(stable_hash(-7) == stable_hash(std::optional(-7.0F)));
  CHECK(stable_hash(0U) == stable_hash(-0.0));
  CHECK(stable_hash(std::string("ab")) == stable_hash("ab"));
  CHECK(stable_hash(std::pair("a", "b")) != stable_hash(std::pair("ab", "")));
  using namespace std::chrono_literals;
  CHECK(stable_hash(std::chrono::sys_seconds(2s)) ==
        stable_hash(std::chrono::sys_seconds(1s) + 1000ms));
}

TEST_CASE("split refuses elements that come twice, unless that is allowed") {
  auto const all = st::range(20);
  auto const oversampled = st::concatenate(all, all | st::filter(below{5}));
  CHECK(failure_of([&] {
          return st::split(oversampled, 0.2);
        }).starts_with("split: concatenate reads one source twice"));
  CHECK(std::ranges::distance(st::split(oversampled | st::allow_overlap(), 0).train) == 25);
  CHECK(std::ranges::distance(st::split(st::concatenate(all, st::range(20, 25)), 0).train) == 25);

  CHECK(failure_of([&] {
          return st::split(all | st::window(3, {.shift = 2}), 0.2);
        }).starts_with("split: the windows overlap"));
  CHECK(std::ranges::distance(st::split(all | st::window(3), 0).train) == 7);
}

TEST_CASE("no two shards, parts, stages, branches or epochs share their draws") {
  auto const shard = [](int64_t index) { return st::range(60) | st::shard(3, index); };
  auto const drawn = [](auto const& stream) { return stream | to_draws | st::to_vector(); };
  auto const [train, validation] = st::split(st::range(60), 0.5);
  CHECK(all_distinct({drawn(shard(0)), drawn(shard(1)), drawn(shard(2)), drawn(train),
                      drawn(validation), drawn(st::range(60) | st::skip(30)), drawn(st::range(60)),
                      drawn(st::range(60) | to_draws)}));
  CHECK(drawn(st::range(60) | st::shard(1, 0) | st::skip(0)) == drawn(st::range(60)));

  auto const inner = st::flat_map([](int64_t) { return st::range(3) | to_draws; });
  CHECK(all_distinct({shard(0) | inner | st::to_vector(), shard(1) | inner | st::to_vector()}));

  auto const some = st::range(3) | to_draws;
  CHECK(all_distinct({st::concatenate(some | st::repeat(2), some) | st::to_vector()}));
  auto const endless = some | st::repeat() | st::take(4) | st::repeat() | st::take(9);
  CHECK(all_distinct({endless | st::to_vector(), endless | st::to_vector()}));

  auto const order = [&](int64_t index) {
    return shard(index) | st::shuffle(20) | st::map(affine{1, -index}) | st::to_vector();
  };
  CHECK(order(0) != order(1));
  // The same swap twice would always undo itself.
  auto const twice = st::range(2) | st::shuffle(2) | st::shuffle(2);
  std::set<std::string> orders;
  for (int epoch = 0; epoch < 20; ++epoch) orders.insert(show(twice));
  CHECK(orders.size() == 2);
}

TEST_CASE("streams that are zipped still shuffle alike after skip or the same shard") {
  auto const mixed = st::shard(2, 1) | st::shuffle(9, 4);
  for (auto const& [x, y] : st::zip(st::range(30) | mixed, st::range(100, 130) | mixed))
    CHECK(y == x + 100);
  auto const early = st::range(30) | st::take(29) | st::shuffle(9);
  for (auto const& [x, y] : st::zip(early, st::range(30) | st::skip(1) | st::shuffle(9)))
    CHECK(y == x + 1);
}

TEST_CASE("repeat goes on past rounds that a random filter empties, and ends if all are") {
  auto const sampled = [](int64_t count, double chance) {
    return st::range(count) | st::with_random(1) | st::filter(rarely{chance}) | st::repeat() |
           st::map(first_draw{});
  };
  CHECK((sampled(5, 0.5) | st::take(100'000) | st::to_vector()).size() == 100'000);
  CHECK(std::ranges::distance(sampled(1, 0.001) | st::take(20)) == 20);
  CHECK(show(sampled(0, 0.5)).empty());
  CHECK(show(sampled(1, 0)).empty());
  check_resumes([&] { return sampled(2, 0.2) | st::take(5); });

  // A filter with a state of its own shows, by passing something, that rounds differ.
  int calls = 0;
  auto const moody = st::range(2) | st::filter([&](int64_t) { return calls++ % 7 == 0; });
  CHECK(show(moody | st::repeat() | st::take(4)) == "0 1 0 1");
  call_count tests = 0;
  CHECK(show(st::range(3) | st::filter(not_multiple_of{1, &tests}) | st::repeat()).empty());
  CHECK(tests == 3);
}

TEST_CASE("all_cores means the cores that the caller may use") {
  std::set<std::thread::id> workers;
  std::thread([&] {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(static_cast<std::size_t>(::sched_getcpu()), &one);
    REQUIRE(::sched_setaffinity(0, sizeof one, &one) == 0);
    std::mutex mutex;
    auto const note = [&](int64_t x) {
      std::this_thread::yield();
      std::scoped_lock const lock(mutex);
      workers.insert(std::this_thread::get_id());
      return x;
    };
    show(st::range(100) | st::map(note, st::all_cores));
  }).join();
  CHECK(workers.size() == 1);
}

}  // namespace
