// error: sinter: .hash = sinter::hash::siphash and a .key
// culprit: "job"

#include <sinter/mappers/hash_strings.hpp>

int main() {
#ifdef MENDED
  constexpr auto x =
      sn::hash_strings<{.buckets = 9, .hash = sn::hash::siphash, .key = {1, 2}}>(job);
#else
  constexpr auto x = sn::hash_strings<{.buckets = 9, .hash = sn::hash::xxh3, .key = {1, 2}}>(job);
#endif
  use(sn::pipeline(features, sn::output<"x">(x)));
}
