// Failures and threads.

#include "support.hpp"

#include <latch>
#include <stdexcept>
#include <thread>

using namespace stream_test;

namespace {

auto threaded(int64_t count, affine function, st::map_options options) {
  return st::range(count) | st::map(function, options);
}

/// Waits until `calls` has reached `expected`, and gives it a chance to pass it.
int settled(call_count const& calls, int expected) {
  while (calls < expected) std::this_thread::yield();
  for (int i = 0; i < 100; ++i) std::this_thread::yield();
  return calls;
}

}  // namespace

TEST_CASE("a failure arrives after every earlier complete element or batch, and is the end") {
  auto const parallel = threaded(9, {.bad = 4}, {.threads = 3});
  CHECK(show(parallel) == "0 1 2 3 E");
  CHECK(show(upto(9, 4) | st::prefetch(8)) == "0 1 2 3 E");
  CHECK(show(upto(9, 4) | st::batch(3)) == "[0,1,2] E");
  CHECK(show(parallel | st::batch(3)) == "[0,1,2] E");
  CHECK(show(sn::plan(parallel | st::batch(3), st::passes::none)) == "[0,1,2] E");

  auto at = threaded(9, {.bad = 0}, {.threads = 3}).begin();
  CHECK(failure_of([&] { return *at; }) == "bad 0");
  CHECK(at == std::default_sentinel);
  CHECK_THROWS_AS(static_cast<void>(at.save()), sn::error);
}

TEST_CASE("a failure that was read ahead but never reached is not reported") {
  call_count calls = 0;
  auto at = (upto(8, 2, &calls) | st::prefetch(8)).begin();
  CHECK(*at == 0);
  CHECK(settled(calls, 8) == 8);
}

TEST_CASE("an exception keeps its type across threads, and only a std::exception is skipped") {
  auto const throws = [](int64_t x) -> int64_t {
    if (x == 0) throw std::out_of_range("far");
    throw x;
  };
  st::error_log const log;
  auto const stream = st::range(2) | st::map(throws, {.threads = 2});
  CHECK_THROWS_AS(*stream.begin(), std::out_of_range);
  CHECK_THROWS_AS(*(stream | st::ignore_errors(log)).begin(), int64_t);
  CHECK(log.count() == 1);
  CHECK(log.first_message() == "far");
}

// tf.data differs here: it loses the rest of a batch, starts skipping over, and changes shard.
TEST_CASE("a skipped failure costs its own element and no other, and keeps its position") {
  st::error_log const log;
  auto const ignore = st::ignore_errors(log);
  auto const six = upto(6, 1);
  CHECK(show(six | ignore | st::batch(3)) == "[0,2,3] [4,5]");
  CHECK(show(six | st::batch(3) | ignore) == "[0,2,3] [4,5]");
  CHECK(show(six | st::take(3) | ignore) == "0 2");
  CHECK(show(six | st::skip(3) | ignore) == "3 4 5");
  CHECK(show(six | st::shard(2, 0) | ignore) == "0 2 4");
  CHECK(show(six | st::enumerate() | st::take(4) | st::batch(2) | ignore) ==
        "[(0,0),(2,2)] [(3,3)]");
  CHECK(show(st::zip(six, upto(4, 2)) | ignore) == "(0,0) (3,3)");
  CHECK(log.count() == 8);
  CHECK(show(upto(1, 0) | st::repeat() | ignore).empty());
}

/// A batch has its elements pushed, and an iterator pulls them. `make(calls)` gives the stream.
template <class Make>
void check_pushing_equals_pulling(Make make) {
  call_count pulled_calls = 0;
  call_count pushed_calls = 0;
  st::error_log const pulled_log;
  st::error_log const pushed_log;
  numbers pulled;
  for (int64_t const each : make(&pulled_calls) | st::ignore_errors(pulled_log)) {
    pulled.push_back(each);
    if (pulled.size() == 12) break;
  }
  auto const batches = make(&pushed_calls) | st::ignore_errors(pushed_log) | st::batch(4);
  CHECK((batches | st::take(3) | st::unbatch() | st::to_vector()) == pulled);
  CHECK(pushed_calls == pulled_calls);
  CHECK(pushed_log.count() == pulled_log.count());
}

TEST_CASE("pushing gives the elements, calls and failures that pulling does") {
  for (int64_t bad = 0; bad < 12; ++bad) {
    CAPTURE(bad);
    int64_t const count = bad % 2 == 0 ? 13 : 99;
    auto const input = [&](call_count* calls) { return upto(count, bad, calls); };
    check_pushing_equals_pulling([&](call_count* calls) { return input(calls) | st::shard(3, 1); });
    check_pushing_equals_pulling([&](call_count* calls) { return input(calls) | st::skip(4); });
    check_pushing_equals_pulling(
        [&](call_count* calls) { return st::split(input(calls), 0.3).train | st::cache(); });
    check_pushing_equals_pulling([&](call_count* calls) {
      auto const inner = [=](int64_t size) { return upto(size, bad, calls); };
      return st::range(count / 2) | st::interleave(inner, 3);
    });
  }
}

TEST_CASE("ignore_errors leaves the failures of later stages alone") {
  st::error_log const log;
  CHECK(show(upto(6) | st::ignore_errors(log) | st::map(affine{.bad = 3}) | st::batch(2)) ==
        "[0,1] E");
  CHECK(log.count() == 0);
}

TEST_CASE("a parallel map runs its function on several threads at once") {
  std::latch all_inside(3);
  auto const meet = [&](int64_t x) {
    all_inside.arrive_and_wait();
    return x;
  };
  CHECK(show(st::range(3) | st::map(meet, {.threads = 3})) == "0 1 2");
}

TEST_CASE("workers start at the first pull, and stay within their buffer") {
  call_count calls = 0;
  auto prefetched = (upto(1000, -1, &calls) | st::prefetch(3)).begin();
  CHECK(settled(calls, 0) == 0);
  CHECK(*prefetched == 0);
  CHECK(settled(calls, 4) == 4);

  call_count mapped = 0;
  auto const at = threaded(1000, {.calls = &mapped}, {.threads = 3, .buffer = 4}).begin();
  CHECK(*at == 0);
  CHECK(settled(mapped, 5) == 5);
  CHECK(show(upto(3) | st::prefetch(0)) == "0 1 2");
}

TEST_CASE("take stops threaded stages from reading past its last element") {
  call_count calls = 0;
  auto const stream = threaded(10, {.calls = &calls}, {.threads = 3}) | st::repeat() |
                      st::allow_overlap() | st::skip(1) | st::batch(4) | st::prefetch(8) |
                      st::take(3);
  auto at = stream.begin();
  CHECK(stream_test::advance(at) == "[1,2,3,4] [5,6,7,8] [9,0,1,2] ");
  CHECK(settled(calls, 13) == 13);
}

TEST_CASE("dropping an iterator stops and joins workers, even those that search in vain") {
  call_count calls = 0;
  {
    auto const stream = st::counter() | st::map(affine{.calls = &calls}) | st::filter(below{1}) |
                        st::ignore_errors({}) | st::prefetch(2) | st::prefetch(2);
    auto const at = stream.begin();
    CHECK(*at == 0);
    settled(calls, 100);
  }
  int const at_exit = calls;
  CHECK(settled(calls, 0) == at_exit);
}

TEST_CASE("threaded stages keep order under stress, with saves and early exits") {
  st::random_draws random(7);
  auto const pick = [&](std::uint64_t most) {
    return static_cast<int64_t>(random.below(most)) + 1;
  };
  for (int round = 0; round < 150; ++round) {
    CAPTURE(round);
    int64_t const bad = pick(400);
    auto const build = [&, size = pick(9)] {
      return st::range(300) | st::prefetch(pick(20)) |
             st::map(affine{.bad = bad}, {.threads = pick(4), .buffer = pick(30)}) |
             st::batch(size) | st::prefetch(pick(3)) | st::unbatch() | st::ignore_errors({});
    };
    auto at = build().begin();
    int64_t expected = 0;
    for (int64_t const stop = pick(330); expected < stop && at != std::default_sentinel;) {
      expected += expected == bad ? 1 : 0;
      REQUIRE(*at == expected++);
      ++at;
      if (pick(60) == 1) at = build().resume(at.save());  // with other threads and buffers
    }
    if (at == std::default_sentinel) CHECK(expected == (bad == 299 ? 299 : 300));
  }
}

TEST_CASE("one stream can be iterated from several threads") {
  auto const shared = upto(500) | st::cache();
  std::string const expected = show(upto(500));
  std::string seen[3];
  {
    std::jthread const readers[] = {std::jthread([&] { seen[0] = show(shared); }),
                                    std::jthread([&] { seen[1] = show(shared); })};
    seen[2] = show(shared);
  }
  for (std::string const& each : seen) CHECK(each == expected);
}
