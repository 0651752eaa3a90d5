// error: sinter: unbatch needs elements that are ranges
// culprit: not_a_batch<long

#include "prelude.hpp"

void use() {
#ifdef MENDED
  auto const stream = st::range(9) | st::batch(2) | st::unbatch();
#else
  auto const stream = st::range(9) | st::unbatch();
#endif
  for (auto const& each : stream) static_cast<void>(each);
}
