// error: sinter: the function must return the next stage's element
// culprit: not_an_element<void>

#include "prelude.hpp"

void use() {
#ifdef MENDED
  auto const stream = st::range(9) | st::map([](long x) { return x; });
#else
  auto const stream = st::range(9) | st::map([](long) {});
#endif
  for (auto const& each : stream) static_cast<void>(each);
}
