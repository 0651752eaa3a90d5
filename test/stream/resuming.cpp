#include "support.hpp"

#include <support/checks.hpp>

#include <boost/hana/define_struct.hpp>

#include <functional>
#include <optional>

using namespace stream_test;

namespace {

struct labelled {
  BOOST_HANA_DEFINE_STRUCT(labelled, (std::string, text), (std::optional<int>, label));
};

struct opaque {
  int const* pointer = nullptr;
};

auto training(std::uint64_t seed, int64_t batch_size = 3) {
  return upto(7) | st::shuffle(4, seed) | st::repeat(2) | st::map(affine{2, 1}, {.threads = 2}) |
         st::batch(batch_size) | st::prefetch(2);
}

}  // namespace

static_assert(st::savable<labelled> && st::savable<std::vector<std::unique_ptr<labelled>>>);
static_assert(st::savable<std::tuple<std::vector<bool>, std::optional<std::optional<int>>>>);
static_assert(!st::savable<opaque> && !st::savable<std::string_view> && !st::savable<int*>);
static_assert(!st::savable<std::vector<std::pair<int, opaque>>>);

TEST_CASE("a shuffled, repeated, threaded stream resumes at every cut") {
  check_resumes([] { return training(1); });
}

TEST_CASE("stages that select by position resume at every cut") {
  check_resumes([] {
    auto const head = st::counter() | st::skip(2) | st::shard(2, 1) | st::take_while(below{20});
    auto const tail = st::split(upto(12), 0.3).train | st::take(6);
    return st::zip(st::concatenate(head, tail), st::counter() | st::enumerate(5));
  });
}

TEST_CASE("stages that hold elements or state resume at every cut") {
  check_resumes([] {
    auto const sums = [](int64_t sum, int64_t x) { return std::pair(sum + x, (sum + x) % 11); };
    return upto(12) | st::scan(int64_t{0}, sums) | st::unique() | st::cache() | st::repeat(2) |
           st::window(3, {.shift = 2}) | st::unbatch();
  });
  check_resumes([] {
    auto const ones = [](int64_t x) { return numbers(static_cast<std::size_t>(x % 4), 1); };
    return upto(14) | st::map(ones) | st::bucket_by_sequence_length(std::ranges::size, {2}, {3, 2});
  });
}

TEST_CASE("a cache that is still to be read resumes with the order that it froze") {
  check_resumes([] {
    auto const frozen = upto(5) | st::shuffle(5) | st::cache();
    return st::concatenate(frozen, frozen);
  });
}

TEST_CASE("inner streams and their draws resume at every cut") {
  check_resumes([] {
    auto const inner = [](int64_t x) { return upto(x) | st::shuffle(3); };
    auto const jitter = [](int64_t x, st::random_draws random) {
      return 10 * x + static_cast<int64_t>(random.below(10));
    };
    return upto(6) | st::interleave(inner, 3, {.block_length = 2}) | st::with_random(1) |
           st::map(jitter);
  });
}

TEST_CASE("failures that wait in a buffer, and elements of a user's type, are saved") {
  check_resumes([] {
    auto const wrap = [](int64_t x) {
      return std::make_unique<labelled>(
          labelled{std::to_string(x), x % 2 == 0 ? std::optional(1) : std::nullopt});
    };
    auto const unwrap = [](std::unique_ptr<labelled> each) {
      return each->text + (each->label ? "+" : "-");
    };
    return upto(8, 5) | st::map(wrap) | st::prefetch(8) | st::map(unwrap) | st::ignore_errors({});
  });
}

TEST_CASE("resuming repeats no call, and later epochs follow the saved one") {
  call_count calls = 0;
  auto const build = [&] { return upto(10, -1, &calls) | st::shuffle(3); };
  auto const original = build();
  show(original);
  auto at = original.begin();
  stream_test::advance(at, 4);

  auto const restarted = build();
  auto rest = restarted.resume(at.save());
  stream_test::advance(rest);
  CHECK(calls == 20);
  CHECK(show(restarted) == show(original));
}

TEST_CASE("a position is refused by another stream, and when it is damaged") {
  auto at = training(1).begin();
  ++at;
  std::string const bytes = at.save().bytes();
  auto const refusal = [](auto const& stream, std::string const& saved) {
    return failure_of([&] { return stream.resume(st::position(saved)); });
  };
  CHECK(refusal(training(2), bytes).ends_with("saved with another shuffle seed"));
  CHECK(refusal(training(1, 4), bytes).ends_with("saved with another batch size"));
  CHECK(refusal(upto(7), bytes).ends_with("saved with another sequence of stages"));
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    std::string flipped = bytes;
    flipped[i] ^= 1;
    CHECK(refusal(training(1), flipped).starts_with("cannot resume"));
    CHECK(refusal(training(1), bytes.substr(0, i)).starts_with("cannot resume"));
  }
}

TEST_CASE("a position is refused by other items, wherever they differ, and behind a cache") {
  auto const build = [](numbers items) {
    return st::from_range(std::move(items)) | st::cache() | st::repeat(2);
  };
  numbers const items = st::range(5000) | st::to_vector();
  for (int const cut : {0, 10, 5010}) {
    auto at = build(items).begin();
    std::ranges::advance(at, cut);
    st::position const saved = at.save();
    CHECK(*build(items).resume(saved) == cut % 5000);
    for (std::size_t const changed : {0U, 2501U, 4999U}) {
      numbers others = items;
      others[changed] = -1;
      auto const stream = build(others);
      CHECK(failure_of([&] { return stream.resume(saved); }).ends_with("items have changed since"));
      CHECK((stream | st::take(5000) | st::to_vector()) == others);
    }
  }
}

TEST_CASE("a position is refused by other options of a stage") {
  auto const build = [](bool drops, int64_t group, int64_t length, int64_t padding) {
    return upto(9) | st::batch(2, {.drop_remainder = drops}) |
           st::padded_batch(2, {.length = length}, padding) |
           st::group_by_window(std::ranges::size, group);
  };
  st::position const saved = build(false, 2, 3, 0).begin().save();
  auto const refusal = [&](auto const& stream) {
    return failure_of([&] { return stream.resume(saved); });
  };
  CHECK(refusal(build(false, 2, 3, 0)) == "no failure");
  CHECK(refusal(build(true, 2, 3, 0)).ends_with("another drop_remainder"));
  CHECK(refusal(build(false, 3, 3, 0)).ends_with("another window size"));
  CHECK(refusal(build(false, 2, 4, 0)).ends_with("another padded length"));
  CHECK(refusal(build(false, 2, 3, 1)).ends_with("another padding value"));
}

TEST_CASE("a position of format version 1 resumes, whichever build saved it") {
  // The file was saved after the first batch.
  auto expected = training(1) | st::to_vector();
  expected.erase(expected.begin());

  st::position const saved(support::read_file(SINTER_TEST_DIR "/stream/position-1.bin"));
  auto const stream = training(1);
  decltype(expected) resumed;
  for (auto at = stream.resume(saved); at != stream.end(); ++at) resumed.push_back(*at);
  CHECK(resumed.size() == 4);
  CHECK((resumed == expected));
}

TEST_CASE("elements need not be savable if no stage holds them") {
  auto const stream = st::range(3) | st::map([](int64_t) { return opaque{}; });
  auto at = stream.begin();
  ++at;
  CHECK(std::ranges::distance(stream.resume(at.save()), stream.end()) == 2);
  CHECK(at != stream.end());
  CHECK(failure_of([&] { return at.save(); }).starts_with("cannot save the position"));
}
