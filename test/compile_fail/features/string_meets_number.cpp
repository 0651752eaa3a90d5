// error: sinter: these operands have no common type
// culprit: "job"

int main() {
#ifdef MENDED
  constexpr auto x = sn::fill_missing(job, ""_k);
#else
  constexpr auto x = sn::fill_missing(job, 0_k);
#endif
  use(sn::pipeline(features, sn::output<"x">(x)));
}
