// Streams against the loops that they replace, and against std::views and range-v3.

#include <sinter/stream.hpp>

#include <range/v3/view/cache1.hpp>
#include <range/v3/view/chunk.hpp>
#include <range/v3/view/filter.hpp>
#include <range/v3/view/iota.hpp>
#include <range/v3/view/transform.hpp>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <limits>
#include <ranges>
#include <span>
#include <unordered_set>
#include <utility>
#include <vector>

namespace st = sinter::stream;
using std::int64_t;

namespace {

/// Does some work on that many elements, and returns a digest of its results.
using contender = std::function<std::uint64_t(int64_t)>;

/// The best nanoseconds per element of each. They take turns, so that drift hits all alike.
std::vector<double> race(int64_t count, int runs, std::vector<contender> const& contenders) {
  std::uint64_t const expected = contenders.front()(count);
  std::vector<double> best(contenders.size(), std::numeric_limits<double>::max());
  for (int run = 0; run < runs; ++run) {
    for (std::size_t i = 0; i < contenders.size(); ++i) {
      auto const start = std::chrono::steady_clock::now();
      std::uint64_t const digest = contenders[i](count);
      std::chrono::duration<double, std::nano> const took =
          std::chrono::steady_clock::now() - start;
      if (digest != expected) {
        std::printf("contender %zu gives another result\n", i);
        std::exit(1);
      }
      best[i] = std::min(best[i], took.count() / static_cast<double>(count));
    }
  }
  return best;
}

enum class bound : bool { at_most, at_least };

void report(char const* what, double ours, double peer, bound side, double target) {
  double const ratio = side == bound::at_most ? ours / peer : peer / ours;
  bool const met = side == bound::at_most ? ratio <= target : ratio >= target;
  std::printf("  %-34s %9.2f ns against %9.2f  %5.2fx  target %s %.1fx  %s\n", what, ours, peer,
              ratio, side == bound::at_most ? "<=" : ">=", target, met ? "met" : "MISSED");
}

/// Stands for the training step. It is out of line, so that every contender must really fill
/// batches, and it depends on where they are cut.
[[gnu::noinline]] std::uint64_t consume(std::uint64_t digest, std::span<int64_t const> batch) {
  std::uint64_t sum = 0;
  for (int64_t const value : batch) sum += static_cast<std::uint64_t>(value);
  return digest * 31 + sum;
}

constexpr std::size_t batch_size = 256;

/// Batches by hand: `each(add)` calls `add` with every value.
template <class Each>
std::uint64_t in_batches(Each each) {
  std::vector<int64_t> batch(batch_size);
  std::size_t filled = 0;
  std::uint64_t digest = 0;
  each([&](int64_t value) {
    batch[filled++] = value;
    if (filled == batch_size) digest = consume(digest, {batch.data(), std::exchange(filled, 0)});
  });
  return filled == 0 ? digest : consume(digest, {batch.data(), filled});
}

template <class Range>
std::uint64_t batches_of(Range&& values) {
  return in_batches([&](auto add) {
    for (int64_t const value : values) add(value);
  });
}

template <class Stream>
std::uint64_t consume_all(Stream const& batches) {
  std::uint64_t digest = 0;
  for (auto const& batch : batches) digest = consume(digest, batch);
  return digest;
}

template <class Chunks>
std::uint64_t consume_chunks(Chunks&& chunks) {
  std::vector<int64_t> batch(batch_size);
  std::uint64_t digest = 0;
  for (auto&& chunk : chunks) {
    std::size_t filled = 0;
    for (int64_t const value : chunk) batch[filled++] = value;
    digest = consume(digest, {batch.data(), filled});
  }
  return digest;
}

template <class Function, class Predicate>
void map_filter_batch(char const* title, Function function, Predicate keeps) {
  namespace v3 = ranges::views;
  auto const loop = [=](int64_t count) {
    return in_batches([&](auto add) {
      for (int64_t i = 0; i < count; ++i) {
        if (int64_t const value = function(i); keeps(value)) add(value);
      }
    });
  };
  auto const streams = [=](int64_t count) {
    return consume_all(st::range(count) | st::map(function) | st::filter(keeps) |
                       st::batch(batch_size));
  };
  // C++20 has no views::chunk.
  auto const standard = [=](int64_t count) {
    return batches_of(std::views::iota(int64_t{0}, count) | std::views::transform(function) |
                      std::views::filter(keeps));
  };
  auto const range_v3 = [=](int64_t count) {
    return consume_chunks(v3::iota(int64_t{0}, count) | v3::transform(function) | v3::cache1 |
                          v3::filter(keeps) | v3::chunk(batch_size));
  };
  auto const range_v3_by_hand = [=](int64_t count) {
    return batches_of(v3::iota(int64_t{0}, count) | v3::transform(function) | v3::filter(keeps));
  };

  auto const best = race(2'000'000, 100, {loop, streams, standard, range_v3, range_v3_by_hand});
  std::printf("range, map, filter, batch(256): %s\n", title);
  report("a plain loop", best[1], best[0], bound::at_most, 1.1);
  report("std::views", best[1], best[2], bound::at_most, 1.0);
  report("range-v3, its faster form", best[1], std::min(best[3], best[4]), bound::at_most, 1.0);
}

constexpr auto scramble = [](int64_t value) {
  return static_cast<int64_t>(sinter::mix(1, static_cast<std::uint64_t>(value)) >> 1U);
};

/// Computes for a time that grows with `steps`.
[[gnu::noinline]] int64_t grind(int64_t value, int64_t steps) {
  for (int64_t i = 0; i < steps; ++i) value = scramble(value);
  return value;
}

void parallel_map() {
  auto const one_step = [](int64_t count) { return static_cast<std::uint64_t>(grind(1, count)); };
  auto const steps = static_cast<int64_t>(20'000 / race(1'000'000, 10, {one_step})[0]);
  auto const slow = [steps](int64_t value) { return grind(value, steps); };

  auto const sequential = [=](int64_t count) {
    return batches_of(st::range(count) | st::map(slow));
  };
  auto const parallel = [=](int64_t count) {
    return batches_of(st::range(count) | st::map(slow, {.threads = 2}));
  };
  auto const batched = [=](int64_t count) {
    return st::range(count) | st::map(slow, {.threads = 2}) | st::batch(batch_size);
  };
  auto const fused = [=](int64_t count) { return consume_all(batched(count)); };
  auto const unfused = [=](int64_t count) {
    return consume_all(sinter::plan(batched(count), st::passes::none));
  };

  auto const best = race(4096, 20, {sequential, parallel, fused, unfused});
  std::printf("a function of 20 us on two threads, against one\n");
  report("map", best[1], best[0], bound::at_least, 1.8);
  report("map, batch(256)", best[2], best[0], bound::at_least, 1.8);
  report("map, batch(256), no passes", best[3], best[0], bound::at_least, 1.8);
}

constexpr int64_t stage_elements = 500'000;

/// One stage against a loop with the same meaning.
template <class MakeStream, class Loop>
void stage(char const* name, MakeStream make_stream, Loop loop) {
  auto const by_hand = [=](int64_t count) {
    return in_batches([&](auto add) { loop(count, add); });
  };
  auto const streams = [=](int64_t count) {
    return consume_all(make_stream(count) | st::batch(batch_size));
  };
  auto const best = race(stage_elements, 30, {by_hand, streams});
  report(name, best[1], best[0], bound::at_most, 1.3);
}

auto values(int64_t count) { return st::range(count) | st::map(scramble); }

void selecting_stages() {
  std::vector<int64_t> const stored = values(stage_elements) | st::to_vector();
  stage(
      "from_range", [&](int64_t) { return st::from_range(stored) | st::map(scramble); },
      [&](int64_t, auto add) {
        for (int64_t const value : stored) add(scramble(value));
      });
  stage(
      "take", [](int64_t count) { return values(2 * count) | st::take(count); },
      [](int64_t count, auto add) {
        for (int64_t i = 0; i < count; ++i) add(scramble(i));
      });
  stage(
      "skip", [](int64_t count) { return values(count) | st::skip(10); },
      [](int64_t count, auto add) {
        for (int64_t i = 10; i < count; ++i) add(scramble(i));
      });
  stage(
      "repeat", [](int64_t count) { return values(count / 10) | st::repeat(10); },
      [](int64_t count, auto add) {
        for (int round = 0; round < 10; ++round) {
          for (int64_t i = 0; i < count / 10; ++i) add(scramble(i));
        }
      });
  stage(
      "unique",
      [](int64_t count) { return values(count) | st::unique([](int64_t x) { return x % 4096; }); },
      [](int64_t count, auto add) {
        std::unordered_set<int64_t> seen;
        for (int64_t i = 0; i < count; ++i) {
          if (seen.insert(scramble(i) % 4096).second) add(scramble(i));
        }
      });
}

void combining_stages() {
  stage(
      "zip",
      [](int64_t count) {
        return st::zip(values(count), st::counter()) | st::map(std::bit_xor<int64_t>{});
      },
      [](int64_t count, auto add) {
        for (int64_t i = 0; i < count; ++i) add(scramble(i) ^ i);
      });
  stage(
      "enumerate",
      [](int64_t count) {
        return values(count) | st::enumerate() | st::map(std::bit_xor<int64_t>{});
      },
      [](int64_t count, auto add) {
        for (int64_t i = 0; i < count; ++i) add(scramble(i) ^ i);
      });
  stage(
      "concatenate", [](int64_t count) { return st::concatenate(values(count - 9), values(9)); },
      [](int64_t count, auto add) {
        for (int64_t i = 0; i < count - 9; ++i) add(scramble(i));
        for (int64_t i = 0; i < 9; ++i) add(scramble(i));
      });
  stage(
      "flat_map of 100",
      [](int64_t count) {
        return st::range(0, count, 100) |
               st::flat_map([](int64_t i) { return st::range(i, i + 100) | st::map(scramble); });
      },
      [](int64_t count, auto add) {
        for (int64_t i = 0; i < count; i += 100) {
          for (int64_t j = i; j < i + 100; ++j) add(scramble(j));
        }
      });
}

void stateful_stages() {
  stage(
      "scan",
      [](int64_t count) {
        return values(count) |
               st::scan(int64_t{0}, [](int64_t all, int64_t x) { return std::pair(all ^ x, all); });
      },
      [](int64_t count, auto add) {
        for (int64_t i = 0, all = 0; i < count; ++i) add(std::exchange(all, all ^ scramble(i)));
      });
  stage(
      "shuffle(1000)", [](int64_t count) { return values(count) | st::shuffle(1000); },
      [](int64_t count, auto add) {
        auto random = st::detail::draws_for(st::detail::purpose::shuffle, 0, 0);
        std::vector<int64_t> buffer;
        for (int64_t i = 0; i < count || !buffer.empty();) {
          while (i < count && buffer.size() < 1000) buffer.push_back(scramble(i++));
          add(std::exchange(buffer[random.below(buffer.size())], buffer.back()));
          buffer.pop_back();
        }
      });
}

}  // namespace

int main() {
  map_filter_batch(
      "3x + 1, keeping 7 of 8 in a pattern", [](int64_t x) { return 3 * x + 1; },
      [](int64_t x) { return x % 8 != 0; });
  map_filter_batch(
      "x * x, dropping multiples of 3", [](int64_t x) { return x * x; },
      [](int64_t x) { return x % 3 != 0; });
  map_filter_batch("a hash, keeping a random two thirds", scramble,
                   [](int64_t x) { return x % 3 != 0; });
  parallel_map();
  std::printf("one stage between a map and batch(256), against a plain loop\n");
  selecting_stages();
  combining_stages();
  stateful_stages();
}
