// error: sinter: this would select other elements in every epoch
// culprit: ops::skip

#include "prelude.hpp"

void use() {
#ifdef MENDED
  auto const stream = st::range(9) | st::shuffle<{.reshuffle_each_iteration = false}>(9) |
                      st::skip(3) | st::batch(2);
#else
  auto const stream = st::range(9) | st::shuffle(9) | st::skip(3) | st::batch(2);
#endif
  for (auto const& each : stream) static_cast<void>(each);
}
