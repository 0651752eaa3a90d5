// error: sinter: this stage cannot resume
// culprit: ops::from_generator

#include "prelude.hpp"

std::optional<int> read_sensor();

void use() {
#ifdef MENDED
  auto const stream = st::range(9) | st::batch(2);
#else
  auto const stream = st::from_generator(read_sensor) | st::batch(2);
#endif
  std::string const bytes = stream.begin().save().bytes();
}
