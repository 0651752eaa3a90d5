// error: sinter: parse_examples takes batches of records
// culprit: basic_string

#include "prelude.hpp"

void use() {
#ifdef MENDED
  auto const stream = st::tfrecords("a") | st::batch(2) | st::parse_examples(age);
#else
  auto const stream = st::tfrecords("a") | st::parse_examples(age);
#endif
  for (auto const& each : stream) static_cast<void>(each);
}
