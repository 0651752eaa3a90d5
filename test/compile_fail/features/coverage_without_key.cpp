// error: sinter: coverage needs both
// culprit: "job"

int main() {
#ifdef MENDED
  constexpr auto x = sn::compute_and_apply_vocabulary<{.coverage_top_k = 2}>(
      job, sn::key_fn<"size">([](auto token) { return token.size(); }));
#else
  constexpr auto x = sn::compute_and_apply_vocabulary<{.coverage_top_k = 2}>(job);
#endif
  use(sn::pipeline(features, sn::output<"x">(x)));
}
