// error: sinter: this is not a stream
// culprit: std::vector<int

#include "prelude.hpp"

void use() {
#ifdef MENDED
  auto const stream = st::from_range(std::vector{1, 2}) | st::batch(2);
#else
  auto const stream = std::vector{1, 2} | st::batch(2);
#endif
  for (auto const& each : stream) static_cast<void>(each);
}
