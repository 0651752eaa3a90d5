// error: sinter: this function needs a time point
// culprit: "age"

#include <sinter/mappers/calendar.hpp>

int main() {
#ifdef MENDED
  constexpr auto x = sn::hour(sn::from_epoch_seconds(sn::cast<int>(age)));
#else
  constexpr auto x = sn::hour(age);
#endif
  use(sn::pipeline(features, sn::output<"x">(x)));
}
