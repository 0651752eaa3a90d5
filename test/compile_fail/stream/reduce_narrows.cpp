// error: sinter: reduce's function must take the state
// culprit: int, double

#include "prelude.hpp"

void use() {
#ifdef MENDED
  double const sum = st::from_range({0.5}) | st::reduce(0.0, std::plus<>{});
#else
  double const sum = st::from_range({0.5}) | st::reduce(0, std::plus<>{});
#endif
}
