// Streams against the loops that they replace, and against std::views and range-v3. stream.py
// makes the tables.

#include "support/batches.hpp"

#include <range/v3/view/cache1.hpp>
#include <range/v3/view/chunk.hpp>
#include <range/v3/view/filter.hpp>
#include <range/v3/view/iota.hpp>
#include <range/v3/view/transform.hpp>

#include <ranges>

namespace bench {
namespace {

template <class Range>
std::uint64_t batches_of(Range&& values) {
  return in_batches([&](auto add) {
    for (int64_t const value : values) add(value);
  });
}

template <class Chunks>
std::uint64_t consume_chunks(Chunks&& chunks) {
  std::vector<int64_t> batch(batch_size);
  std::uint64_t digest = 0;
  for (auto&& chunk : chunks) {
    std::size_t filled = 0;
    for (int64_t const value : chunk) batch[filled++] = value;
    digest = consume<int64_t>(digest, {batch.data(), filled});
  }
  return digest;
}

template <class Function, class Predicate>
void map_filter_batch(std::string const& title, int64_t count, Function function, Predicate keeps) {
  namespace v3 = ranges::views;
  auto const loop = [=] {
    return in_batches([&](auto add) {
      for (int64_t i = 0; i < count; ++i) {
        if (int64_t const value = function(i); keeps(value)) add(value);
      }
    });
  };
  auto const streams = [=] {
    return consume_all(st::range(count) | st::map(function) | st::filter(keeps) |
                       st::batch(batch_size));
  };
  // C++20 has no views::chunk.
  auto const standard = [=] {
    return batches_of(std::views::iota(int64_t{0}, count) | std::views::transform(function) |
                      std::views::filter(keeps));
  };
  auto const range_v3 = [=] {
    return consume_chunks(v3::iota(int64_t{0}, count) | v3::transform(function) | v3::cache1 |
                          v3::filter(keeps) | v3::chunk(batch_size));
  };
  auto const range_v3_by_hand = [=] {
    return batches_of(v3::iota(int64_t{0}, count) | v3::transform(function) | v3::filter(keeps));
  };
  race(title,
       {digesting("sinter", streams), digesting("loop", loop), digesting("std::views", standard),
        digesting("range-v3", range_v3), digesting("range-v3, batched by hand", range_v3_by_hand)},
       1);
}

/// Computes for some tens of microseconds.
[[gnu::noinline]] int64_t grind(int64_t value) {
  for (int step = 0; step < 8000; ++step) value = scramble(value);
  return value;
}

void parallel_map() {
  constexpr int64_t count = 4096;
  auto const parallel = st::range(count) | st::map(&grind, {.threads = 2});
  auto const batched = parallel | st::batch(batch_size);
  auto const unfused = sinter::plan(batched, st::passes::none);
  race("parallel",
       {digesting("one thread", [] { return batches_of(st::range(count) | st::map(&grind)); }),
        digesting("map", [&] { return batches_of(parallel); }),
        digesting("map, batch(256)", [&] { return consume_all(batched); }),
        digesting("map, batch(256), no passes", [&] { return consume_all(unfused); })},
       2);
}

void race_all(int64_t count) {
  map_filter_batch(
      "keeps 7 of 8 in a pattern", count, [](int64_t x) { return 3 * x + 1; },
      [](int64_t x) { return x % 8 != 0; });
  map_filter_batch(
      "drops multiples of 3", count, [](int64_t x) { return x * x; },
      [](int64_t x) { return x % 3 != 0; });
  map_filter_batch("keeps a random two thirds", count, scramble,
                   [](int64_t x) { return x % 3 != 0; });
  parallel_map();
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  bench::race_all(std::stoll(argv[1]));
}
