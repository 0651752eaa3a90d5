#pragma once

// Times contenders in turns, so that drift hits all alike, and prints a line of JSON for each.
// races.py reads those.

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <functional>
#include <string>
#include <vector>

namespace bench {

/// Holds a result, so that it is summed and destroyed off the clock.
using checksum_later = std::function<double()>;

struct contender {
  char const* who;
  std::function<checksum_later()> work;
};

/// The best of at least three rounds, and of as many more as fit in `seconds`. The first round
/// tells how often a short piece of work must be repeated for the clock not to matter.
[[gnu::noinline]] inline void race(std::string const& work,
                                   std::vector<contender> const& contenders, double seconds) {
  using clock = std::chrono::steady_clock;
  auto const since = [](clock::time_point start) {
    return std::chrono::duration<double>(clock::now() - start).count();
  };
  std::vector<double> best(contenders.size(), INFINITY);
  std::vector<double> checksums;
  auto const begun = clock::now();
  for (int round = 0; round < 3 || since(begun) < seconds; ++round) {
    for (std::size_t i = 0; i < contenders.size(); ++i) {
      int const repeats = 1 + static_cast<int>(10e-6 / best[i]);
      checksum_later result;
      auto const start = clock::now();
      for (int repeat = 0; repeat < repeats; ++repeat) result = contenders[i].work();
      best[i] = std::min(best[i], since(start) / repeats);
      if (round == 0) checksums.push_back(result());
    }
  }
  for (std::size_t i = 0; i < contenders.size(); ++i) {
    std::printf(R"({"work": "%s", "who": "%s", "seconds": %g, "checksum": %.17g})"
                "\n",
                work.c_str(), contenders[i].who, best[i], checksums[i]);
  }
}

}  // namespace bench
