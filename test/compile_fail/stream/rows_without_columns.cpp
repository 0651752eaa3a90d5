// error: sinter: this source does not say which columns it has
// culprit: csv_source

#include "prelude.hpp"

void use() {
#ifdef MENDED
  auto const stream = st::rows(sn::csv("a"), sn::column<"age", float>) | st::batch(2);
#else
  auto const stream = st::rows(sn::csv("a")) | st::batch(2);
#endif
  for (auto const& each : stream) static_cast<void>(each);
}
