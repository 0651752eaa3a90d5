// error: sinter: this pipeline has several phases, so a single state cannot fit it
// culprit: phases_left<2, 1>

#include <sinter/parts.hpp>

int main() {
  constexpr auto two = sn::pipeline(
      sn::output<"gain">(sn::scale_to_z_score(sn::fill_missing(gain, sn::mean(gain)))));
  auto const state = sn::accumulate(two, sn::csv("monday.csv"));
#ifdef MENDED
  auto const halfway = sn::finish_phase(two, state);
  auto const fitted = sn::fit(halfway, sn::accumulate(halfway, sn::csv("monday.csv")));
#else
  auto const fitted = sn::fit(two, state);
#endif
  fitted.save("features.sinter");
}
