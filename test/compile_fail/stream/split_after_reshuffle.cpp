// error: sinter: this would select other elements in every epoch
// culprit: ops::split

#include "prelude.hpp"

void use() {
#ifdef MENDED
  auto const [train, validation] = st::split(st::range(9), 0.2);
#else
  auto const [train, validation] = st::split(st::range(9) | st::shuffle(9), 0.2);
#endif
}
