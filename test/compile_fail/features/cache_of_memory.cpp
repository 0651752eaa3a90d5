// error: sinter: the cache cannot tell when this source changes
// culprit: column_source

#include <sinter/cache.hpp>

int main() {
  constexpr auto oldest = sn::pipeline(sn::keep(sn::max(age)));
#ifdef MENDED
  auto const source = sn::csv("monday.csv");
#else
  std::vector<float> const ages{39, 50};
  auto const source = sn::columns(age = ages);
#endif
  auto const [fitted, report] = sn::fit_cached(oldest, source, "cache");
  fitted.save("features.sinter");
}
