// error: sinter: scan's function must take the state
// culprit: std::plus

#include "prelude.hpp"

void use() {
#ifdef MENDED
  auto const stream =
      st::range(9) | st::scan(0L, [](long sum, long x) { return std::pair(sum + x, x); });
#else
  auto const stream = st::range(9) | st::scan(0L, std::plus<>{});
#endif
  for (auto const& each : stream) static_cast<void>(each);
}
