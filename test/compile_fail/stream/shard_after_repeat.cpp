// error: sinter: after repeat each element comes several times
// culprit: ops::shard

#include "prelude.hpp"

void use() {
#ifdef MENDED
  auto const stream = st::range(9) | st::repeat() | st::allow_overlap() | st::shard(2, 0);
#else
  auto const stream = st::range(9) | st::repeat() | st::batch(2) | st::shard(2, 0);
#endif
  for (auto const& each : stream) static_cast<void>(each);
}
