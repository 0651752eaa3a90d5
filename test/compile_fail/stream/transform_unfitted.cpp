// error: sinter: transform takes a fitted pipeline
// culprit: not_fitted

#include "prelude.hpp"

constexpr auto age = sn::column<"age", float>;
constexpr auto features = sn::pipeline(sn::output<"age">(age));
auto const rows = st::rows(sn::csv("a"), age);

void use() {
#ifdef MENDED
  auto const stream = rows | st::transform(sn::load(features, "f")) | st::batch(2);
#else
  auto const stream = rows | st::transform(features) | st::batch(2);
#endif
  for (auto const& each : stream) static_cast<void>(each);
}
