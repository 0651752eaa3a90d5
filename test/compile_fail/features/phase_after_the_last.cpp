// error: sinter: the pipeline has no further phase
// culprit: no_further_phase<1>

#include <sinter/parts.hpp>

int main() {
  auto const state = sn::accumulate(features, sn::csv("monday.csv"));
#ifdef MENDED
  sn::fit(features, state).save("features.sinter");
#else
  auto const halfway = sn::finish_phase(features, state);
  sn::fit(halfway, sn::accumulate(halfway, sn::csv("monday.csv"))).save("features.sinter");
#endif
}
