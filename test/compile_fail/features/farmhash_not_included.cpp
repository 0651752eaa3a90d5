// error: sinter: FarmHash is not available
// culprit: "job"

#ifdef MENDED
#include <sinter/mappers/farmhash.hpp>
#endif

int main() {
  sn::compute_and_apply_vocabulary<{.num_oov_buckets = 5, .hash = sn::hash::farmhash}>(job);
}
