// error: sinter: the options for mutual information need labels
// culprit: "job"

int main() {
#ifdef MENDED
  constexpr auto x = sn::compute_and_apply_vocabulary<{.use_adjusted_mutual_info = true}>(
      job, sn::labels(age > 40_k));
#else
  constexpr auto x = sn::compute_and_apply_vocabulary<{.use_adjusted_mutual_info = true}>(job);
#endif
  use(sn::pipeline(features, sn::output<"x">(x)));
}
