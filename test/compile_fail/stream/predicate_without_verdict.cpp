// error: sinter: a predicate must return bool
// culprit: not_a_verdict<void>

#include "prelude.hpp"

void use() {
#ifdef MENDED
  auto const stream = st::range(9) | st::filter([](long x) { return x > 2; });
#else
  auto const stream = st::range(9) | st::filter([](long) {});
#endif
  for (auto const& each : stream) static_cast<void>(each);
}
