// error: sinter: to_dense needs a .width
// culprit: "job"

#include <sinter/mappers/lists.hpp>
#include <sinter/mappers/strings.hpp>

int main() {
#ifdef MENDED
  constexpr auto x = sn::to_dense(sn::split(job), ""_k);
#else
  constexpr auto x = sn::to_dense(sn::split(job), 0_k);
#endif
  use(sn::pipeline(features, sn::output<"x">(x)));
}
