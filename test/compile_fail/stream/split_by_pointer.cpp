// error: sinter: the key of a split must be
// culprit: not_a_split_key<

#include "prelude.hpp"

void use() {
#ifdef MENDED
  auto const parts = st::split_by_key(st::range(9), [](long x) { return std::pair(x, 0.5); }, 0.2);
#else
  auto const parts =
      st::split_by_key(st::range(9), [](long) { return std::make_shared<int>(); }, 0.2);
#endif
  for (auto const& each : parts.train) static_cast<void>(each);
}
