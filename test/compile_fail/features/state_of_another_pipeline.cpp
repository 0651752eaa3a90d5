// error: sinter: this state is of another pipeline
// culprit: state_of_another_pipeline

#include <sinter/parts.hpp>

int main() {
  constexpr auto oldest = sn::pipeline(sn::keep(sn::max(age)));
#ifdef MENDED
  auto const state = sn::accumulate(oldest, sn::csv("monday.csv"));
#else
  auto const state = sn::accumulate(features, sn::csv("monday.csv"));
#endif
  auto const both = sn::merge(sn::accumulate(oldest, sn::csv("tuesday.csv")), state);
  sn::fit(oldest, both).save("features.sinter");
}
