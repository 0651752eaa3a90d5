// error: sinter: the elements of this range cannot be copied
// culprit: unique_ptr<int

#include "prelude.hpp"

std::vector<std::unique_ptr<int>> boxes;

void use() {
#ifdef MENDED
  auto const stream = st::from_range(std::move(boxes));
#else
  auto const stream = st::from_range(boxes);
#endif
  for (auto const& each : stream) static_cast<void>(each);
}
