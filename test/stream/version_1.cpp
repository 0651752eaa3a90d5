#include "files.hpp"
#include "released.hpp"

#include <sinter/io/csv.hpp>
#include <sinter/sinter.hpp>

#include <list>

using namespace stream_test;

namespace {

struct jitter {
  int64_t operator()(int64_t x, st::random_draws random) const {
    return 1000 * x + static_cast<int64_t>(random.below(1000));
  }
};

TEST_CASE("version 1 positions keep the draws that their streams had") {
  auto const noisy = st::with_random(7) | st::map(jitter{});
  check_released("shard", upto(12) | st::shard(2, 1) | noisy | noisy | st::shuffle(3) |
                              st::repeat(2) | st::prefetch(2));

  auto const train = st::split(upto(14) | st::skip(1), 0.3).train | st::shuffle(4);
  auto const inner = [](int64_t x) { return st::range(x, x + 3) | st::shuffle(3); };
  check_released("nested", st::concatenate(train | st::repeat(2),
                                           st::sample_from({}, train, train) | st::shuffle(2)) |
                               st::interleave(inner, 2));
}

TEST_CASE("version 1 positions of ranges, caches and groups resume") {
  std::list<int64_t> const listed{9, 8, 7, 6, 5, 4, 3};
  auto const both = st::concatenate(st::from_range(numbers{1, 2, 3, 4}), st::from_range(listed));
  check_released("ranges", both | st::cache() | st::repeat(2) | st::allow_overlap() | st::skip(1) |
                               st::window(2, {.shift = 1}) | st::padded_batch(2) | st::unbatch() |
                               st::bucket_by_sequence_length(std::ranges::size, {2}, {2, 3}));
}

TEST_CASE("version 1 positions of rows resume") {
  constexpr auto n = sn::column<"n", int64_t>;
  constexpr auto shifted = sn::pipeline(sn::output<"n">(n - sn::min(n)));
  scratch_folder const folder;
  auto const files = sn::csv({folder.write("a.csv", "n\n11\n12\nx\n13\n"),
                              folder.write("b.csv", "n\n14\n15\n16\n17\n18\n19\n20\n21\n22\n")});
  numbers const values{10, 30, 31};
  auto const fitted = sn::fit(shifted, sn::columns(n = values));
  auto const rows = st::concatenate(st::rows(files, n), st::rows(sn::columns(n = values)));
  check_released("rows", rows | st::ignore_errors({}) | st::shuffle(2) | st::transform(fitted) |
                             st::map([](auto const& row) { return sn::get<"n">(row); }));
}

}  // namespace
