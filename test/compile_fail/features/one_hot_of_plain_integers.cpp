// error: sinter: the number of ids is not known
// culprit: "age"

#include <sinter/mappers/one_hot.hpp>

int main() {
#ifdef MENDED
  constexpr auto x = sn::one_hot(sn::cast<int>(age), 120_k);
#else
  constexpr auto x = sn::one_hot(sn::cast<int>(age));
#endif
  use(sn::pipeline(features, sn::output<"x">(x)));
}
