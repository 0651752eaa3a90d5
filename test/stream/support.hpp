#pragma once

#include "written.hpp"

#include <sinter/stream.hpp>

#include <doctest/doctest.h>

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

// Functions here are classes with run-time members, so that many tests share few stream types.

namespace stream_test {

namespace sn = sinter;
namespace st = sinter::stream;
using std::int64_t;
using numbers = std::vector<int64_t>;
using call_count = std::atomic<int>;

/// x * scale + shift. It counts its calls, and throws for `bad`.
struct affine {
  int64_t scale = 1;
  int64_t shift = 0;
  int64_t bad = -1;
  call_count* calls = nullptr;

  [[gnu::noinline]] int64_t operator()(int64_t x) const {
    if (calls != nullptr) ++*calls;
    if (x == bad) sn::fail({"bad ", std::to_string(x)});
    return x * scale + shift;
  }
};

struct not_multiple_of {
  int64_t divisor = 2;
  call_count* calls = nullptr;

  [[gnu::noinline]] bool operator()(int64_t x) const {
    if (calls != nullptr) ++*calls;
    return x % divisor != 0;
  }
};

struct below {
  int64_t limit;

  bool operator()(int64_t x) const { return x < limit; }
};

struct boxed {
  std::unique_ptr<int64_t> operator()(int64_t x) const { return std::make_unique<int64_t>(x); }
};

/// 0 to `count` - 1, of which `bad` fails.
inline auto upto(int64_t count, int64_t bad = -1, call_count* calls = nullptr) {
  return st::range(count) | st::map(affine{.bad = bad, .calls = calls});
}

/// The next `most` elements, each followed by a space, and "E" for a failure.
template <class Iterator>
[[gnu::noinline]] std::string advance(Iterator& at, int most = 10000) {
  std::string out;
  try {
    for (; most != 0 && at != std::default_sentinel; --most, ++at) {
      write(out, *at);
      out += ' ';
    }
  } catch (sn::error const&) {
    out += "E ";
  }
  return out;
}

/// One epoch: "0 1 E".
template <class Stream>
[[gnu::noinline]] std::string show(Stream const& source) {
  auto at = source.begin();
  std::string out = stream_test::advance(at);
  if (!out.empty()) out.pop_back();
  return out;
}

/// The message of the `sinter::error` that `action` throws.
template <class Action>
std::string failure_of(Action action) {
  try {
    static_cast<void>(action());
  } catch (sn::error const& failure) {
    return failure.what();
  }
  return "no failure";
}

/// For every cut, the prefix and the resumed rest must make up the uninterrupted run. The rest
/// comes from a stream that is built anew, as it would be in another program.
template <class Make>
void check_resumes(Make make) {
  constexpr std::uint64_t epoch = 3;
  auto whole = make().begin(epoch);
  std::string const expected = stream_test::advance(whole);
  REQUIRE(!expected.empty());
  for (int cut = 0, ended = 0; ended < 2; ++cut) {
    auto first = make().begin(epoch);
    std::string const prefix = stream_test::advance(first, cut);
    st::position const before_peek = first.save();
    ended += first == std::default_sentinel ? 1 : 0;
    for (st::position const& saved : {before_peek, first.save()}) {
      auto rest = make().resume(st::position(saved.bytes()));
      CHECK(prefix + stream_test::advance(rest) == expected);
    }
    CHECK(prefix + stream_test::advance(first) == expected);
  }
}

}  // namespace stream_test
