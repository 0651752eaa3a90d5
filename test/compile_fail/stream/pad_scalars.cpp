// error: sinter: padding needs elements that are vectors
// culprit: nothing_to_pad<long

#include "prelude.hpp"

void use() {
#ifdef MENDED
  auto const stream = st::range(9) | st::batch(2) | st::padded_batch(2);
#else
  auto const stream = st::range(9) | st::padded_batch(2);
#endif
  for (auto const& each : stream) static_cast<void>(each);
}
