// error: sinter: a generator takes no arguments
// culprit: not_a_generator

#include "prelude.hpp"

void use() {
#ifdef MENDED
  auto const stream = st::from_generator([] { return std::optional(1); });
#else
  auto const stream = st::from_generator([] { return 1; });
#endif
  for (auto const& each : stream) static_cast<void>(each);
}
