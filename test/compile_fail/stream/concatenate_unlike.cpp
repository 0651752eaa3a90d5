// error: sinter: these streams must have one element type
// culprit: elements_differ<double

#include "prelude.hpp"

void use() {
#ifdef MENDED
  auto const stream = st::concatenate(st::counter(), st::range(9));
#else
  auto const stream = st::concatenate(st::from_range({0.5}), st::range(9));
#endif
  for (auto const& each : stream) static_cast<void>(each);
}
