// error: sinter: OOV buckets must name their hash
// culprit: "job"

int main() {
#ifdef MENDED
  constexpr auto x =
      sn::compute_and_apply_vocabulary<{.num_oov_buckets = 5, .hash = sn::hash::xxh3}>(job);
#else
  constexpr auto x = sn::compute_and_apply_vocabulary<{.num_oov_buckets = 5}>(job);
#endif
  use(sn::pipeline(features, sn::output<"x">(x)));
}
