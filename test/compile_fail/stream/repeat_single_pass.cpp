// error: sinter: this stream can be read only once
// culprit: cannot_repeat<int>

#include "prelude.hpp"

struct reader {
  std::unique_ptr<int> connection;
  std::optional<int> operator()();
};

void use() {
#ifdef MENDED
  auto const stream = st::from_generator(reader{}) | st::cache() | st::repeat(2);
#else
  auto const stream = st::from_generator(reader{}) | st::repeat(2);
#endif
  for (auto const& each : stream) static_cast<void>(each);
}
