// error: sinter: this stage cannot resume
// culprit: ops::shuffle

#include "prelude.hpp"

int* look_up(long key);

void use() {
#ifdef MENDED
  auto const stream = st::range(9) | st::shuffle(3) | st::map(look_up);
#else
  auto const stream = st::range(9) | st::map(look_up) | st::shuffle(3);
#endif
  auto const rest = stream.resume(st::position(""));
}
