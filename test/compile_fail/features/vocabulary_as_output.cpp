// error: sinter: this function needs numbers or strings
// culprit: "job"

int main() {
#ifdef MENDED
  constexpr auto x = sn::apply_vocabulary(job, sn::vocabulary(job));
#else
  constexpr auto x = sn::vocabulary(job);
#endif
  use(sn::pipeline(features, sn::output<"x">(x)));
}
