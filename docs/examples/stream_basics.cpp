// The short examples of docs/streams.md.

#include <sinter/stream.hpp>

#include <cstdint>
#include <cstdio>
#include <functional>
#include <string>
#include <vector>

namespace st = sinter::stream;

namespace {

bool first_stream() {
  auto const squares =
      st::range(0, 10) | st::map([](std::int64_t x) { return x * x; }) | st::batch(4);

  for (std::vector<std::int64_t> const& batch : squares) {
    std::printf("%zu values\n", batch.size());  // 4, 4 and 2
  }

  auto const planned = sinter::plan(squares);  // range, map_and_batch
  std::puts(sinter::to_dot(planned).c_str());
  auto const as_written = sinter::plan(squares, st::passes::none);
  return sinter::op_count(planned) == 1 && sinter::op_count(as_written) == 2;
}

bool random_map() {
  auto const add_noise = [](double x, st::random_draws random) { return x + random.normal(); };
  auto const noisy = st::from_range({1.0, 2.0, 3.0}) | st::with_random(/*seed=*/7) |
                     st::map(add_noise, {.threads = 2});
  return *noisy.begin(0) == *noisy.begin(0) && *noisy.begin(0) != *noisy.begin(1);
}

bool skipping_failures() {
  st::error_log const skipped;
  int const sum = st::from_range(std::vector<std::string>{"1", "two", "3"}) |
                  st::map([](std::string const& text) { return std::stoi(text); }) |
                  st::ignore_errors(skipped) | st::reduce(0, std::plus<>{});
  // sum is 4, and skipped.count() is 1.
  return sum == 4 && skipped.count() == 1;
}

}  // namespace

int main() { return first_stream() && random_map() && skipping_failures() ? 0 : 1; }
