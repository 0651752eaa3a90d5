// error: sinter: this function cannot be called on the stream
// culprit: parse

#include "prelude.hpp"

struct parse {
  int operator()(std::string const& line) const;
};

void use() {
#ifdef MENDED
  auto const stream = st::text_lines("a") | st::map(parse{}) | st::batch(2);
#else
  auto const stream = st::range(9) | st::map(parse{}) | st::batch(2);
#endif
  for (auto const& each : stream) static_cast<void>(each);
}
