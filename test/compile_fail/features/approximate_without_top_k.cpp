// error: sinter: an approximate vocabulary needs
// culprit: "job"

int main() {
#ifdef MENDED
  constexpr auto x = sn::apply_vocabulary(job, sn::approximate_vocabulary<{.top_k = 9}>(job));
#else
  constexpr auto x = sn::apply_vocabulary(job, sn::approximate_vocabulary(job));
#endif
  use(sn::pipeline(features, sn::output<"x">(x)));
}
