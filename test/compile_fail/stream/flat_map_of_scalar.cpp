// error: sinter: this function must return a stream or a range
// culprit: not_a_sequence<int>

#include "prelude.hpp"

void use() {
#ifdef MENDED
  auto const stream = st::range(9) | st::flat_map([](long x) { return st::range(x); });
#else
  auto const stream = st::range(9) | st::flat_map([](long) { return 1; });
#endif
  for (auto const& each : stream) static_cast<void>(each);
}
