#include "support.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

using namespace stream_test;

namespace {

auto shuffled(int64_t count, int64_t buffer, std::uint64_t seed) {
  return st::range(count) | st::shuffle(buffer, seed);
}

numbers sorted(numbers values) {
  std::sort(values.begin(), values.end());
  return values;
}

}  // namespace

TEST_CASE("random_draws is SplitMix64") {
  // The outputs of the algorithm's reference implementation for this state.
  st::random_draws random(1234567);
  CHECK(random() == 6457827717110365317U);
  CHECK(random() == 3203168211198807973U);
  CHECK(random() == 9817491932198370423U);
  static_assert(std::uniform_random_bit_generator<st::random_draws>);

  double sum = 0;
  double squares = 0;
  for (int i = 0; i < 10000; ++i) {
    double const draw = random.normal();
    sum += draw;
    squares += draw * draw;
  }
  CHECK(std::abs(sum / 10000) < 0.04);  // four standard errors
  CHECK(std::abs(squares / 10000 - 1) < 0.06);
}

TEST_CASE("a seed fixes the sequence of epochs, on any compiler") {
  // From the model of the shuffle in test/upstream/tf_data.py.
  std::string const first = "2 0 3 5 1 4 7 8 9 6";
  std::string const second = "0 1 2 6 7 8 5 4 9 3";
  auto const stream = shuffled(10, 4, 42);
  CHECK(show(stream) == first);
  CHECK(show(stream | st::take(10)) == second);  // a stream built on it goes on counting
  CHECK(show(shuffled(10, 4, 42)) == first);
  CHECK(show(shuffled(10, 4, 42) | st::repeat(2)) == first + " " + second);
  CHECK(show(shuffled(10, 4, 43)) != first);
  CHECK(stream.begin().epoch() == 2);
}

TEST_CASE("shuffle is a permutation that looks no further ahead than its buffer") {
  for (int64_t buffer = 1; buffer < 25; ++buffer) {
    numbers const order = shuffled(20, buffer, 1) | st::to_vector();
    CHECK(sorted(order) == (st::range(20) | st::to_vector()));
    for (int64_t at = 0; int64_t const from : order) CHECK(from < at++ + buffer);
  }
}

TEST_CASE("shuffling everything makes all orders equally likely") {
  auto const stream = shuffled(4, st::everything, 0);
  std::map<std::string, double> seen;
  for (int epoch = 0; epoch < 4800; ++epoch) ++seen[show(stream)];
  double chi_squared = 0;
  for (auto const& [order, times] : seen) chi_squared += (times - 200) * (times - 200) / 200;
  CHECK(seen.size() == 24);
  CHECK(chi_squared < 49.7);  // the 99.9th percentile with 23 degrees of freedom
}

TEST_CASE("cache freezes a shuffle, and zip keeps two views of one aligned") {
  auto const frozen = shuffled(20, 20, 1) | st::cache();
  std::string const order = show(frozen);
  CHECK(show(frozen) == order);

  auto const stream = shuffled(20, 20, 1);
  for (auto const& [left, right] : st::zip(stream, stream)) CHECK(left == right);
}

TEST_CASE("inner streams shuffle differently for each element and each epoch") {
  auto const nested = st::range(2) | st::flat_map([](int64_t) { return shuffled(20, 20, 1); });
  numbers const first = nested | st::to_vector();
  CHECK(!std::equal(first.begin(), first.begin() + 20, first.begin() + 20));
  CHECK((nested | st::to_vector()) != first);
}

TEST_CASE("a split stays disjoint and complete in every epoch") {
  auto const check_split = [](auto const& train, auto const& validation, int64_t count) {
    numbers held_out = validation | st::to_vector();
    auto const training = train | st::shuffle(50);
    for (int epoch = 0; epoch < 3; ++epoch) {
      numbers all = training | st::to_vector();
      CHECK((validation | st::to_vector()) == held_out);
      all.insert(all.end(), held_out.begin(), held_out.end());
      CHECK(sorted(all) == (st::range(count) | st::to_vector()));
    }
    return held_out;
  };

  auto const once = st::range(100) | st::shuffle<{.reshuffle_each_iteration = false}>(100, 3);
  numbers const by_position = check_split(once | st::skip(20), once | st::take(20), 100);
  CHECK(by_position != sorted(by_position));

  auto const [train, validation] = st::split(st::range(10000), 0.2, 3);
  CHECK(std::abs(std::ssize(check_split(train, validation, 10000)) - 2000) < 160);  // 4 sigma
  CHECK_THROWS_AS(st::split(st::range(1), 20), sn::error);
}

TEST_CASE("draws in a parallel map depend only on seed, epoch and index") {
  auto const draws = [](int64_t start, std::uint64_t seed, int64_t threads) {
    auto const draw = [](int64_t, st::random_draws& random) {
      return static_cast<int64_t>(random.below(1'000'000));
    };
    return st::range(start, start + 200) | st::with_random(seed) |
           st::map(draw, {.threads = threads});
  };
  auto const stream = draws(0, 1, 1);
  std::string const first = show(stream);
  std::string const second = show(stream);
  CHECK(first != second);
  CHECK(show(draws(0, 2, 1)) != first);
  for (int64_t const threads : {2, 5}) {
    auto const other = draws(1000, 1, threads);
    CHECK(show(other) == first);
    CHECK(show(other) == second);
  }
}

TEST_CASE("sample_from follows the weights, and goes on when a stream runs out") {
  auto const mix = [](st::sample_options options, int64_t negatives, int64_t others) {
    return st::sample_from(std::move(options), st::range(-negatives, 0), st::range(others));
  };
  numbers const all = mix({.weights = {1, 3}, .seed = 5}, 5000, 5000) | st::to_vector();
  CHECK(std::abs(std::count_if(all.begin(), all.begin() + 4000, below{0}) - 1000) <
        110);  // 4 sigma
  CHECK(sorted(all) == (st::range(-5000, 5000) | st::to_vector()));

  CHECK(show(mix({.weights = {0, 1}}, 5, 2)) == "0 1");
  CHECK(mix({.weights = {0, 1}}, 5, 2).cardinality() == 2);
  CHECK((mix({.stop_on_empty = true}, 1, 5000) | st::to_vector()).size() < 50);
  CHECK_THROWS_AS(mix({.weights = {1}}, 1, 1), sn::error);
  CHECK_THROWS_AS(mix({.weights = {1, -1}}, 1, 1), sn::error);
  CHECK_THROWS_AS(mix({.weights = {0, 0}}, 1, 1), sn::error);
  check_resumes([&] { return mix({.weights = {1, 2}}, 4, 5); });
}
