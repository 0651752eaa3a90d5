// error: sinter: a vocabulary needs a .top_k
// culprit: "job"

int main() {
#ifdef MENDED
  constexpr auto x = sn::compute_and_apply_vocabulary<{.top_k = 1}>(job);
#else
  constexpr auto x = sn::compute_and_apply_vocabulary<{.top_k = 0}>(job);
#endif
  use(sn::pipeline(features, sn::output<"x">(x)));
}
