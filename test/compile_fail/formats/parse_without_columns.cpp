// error: sinter: parse_examples takes columns, or one pipeline
// culprit: double

#include "prelude.hpp"

void use() {
#ifdef MENDED
  auto const stream = st::tfrecords("a") | st::batch(2) | st::parse_examples(age);
#else
  auto const stream = st::tfrecords("a") | st::batch(2) | st::parse_examples(age, 2.5);
#endif
  for (auto const& each : stream) static_cast<void>(each);
}
