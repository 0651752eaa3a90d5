// error: sinter: this stage keeps a copy of each element
// culprit: unique_ptr<long

#include "prelude.hpp"

std::unique_ptr<long> box(long value);

void use() {
#ifdef MENDED
  auto const stream = st::range(9) | st::cache() | st::map(box);
#else
  auto const stream = st::range(9) | st::map(box) | st::cache();
#endif
  for (auto const& each : stream) static_cast<void>(each);
}
