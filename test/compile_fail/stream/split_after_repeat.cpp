// error: sinter: after repeat each element comes several times
// culprit: ops::split

#include "prelude.hpp"

void use() {
#ifdef MENDED
  auto const parts = st::split_by_key(st::range(9) | st::repeat(5), std::identity{}, 0.2);
#else
  auto const parts = st::split(st::range(9) | st::repeat(5), 0.2);
#endif
  for (auto const& each : parts.train) static_cast<void>(each);
}
