// error: sinter: this would select other elements in every epoch
// culprit: ops::shard

#include "prelude.hpp"

bool toss(long value, st::random_draws random);

void use() {
#ifdef MENDED
  auto const stream = st::range(9) | st::shard(2, 0) | st::with_random() | st::filter(toss);
#else
  auto const stream = st::range(9) | st::with_random() | st::filter(toss) | st::shard(2, 0);
#endif
  for (auto const& each : stream) static_cast<void>(each);
}
