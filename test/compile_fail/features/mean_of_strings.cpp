// error: sinter: this function needs numbers
// culprit: "job"

int main() {
#ifdef MENDED
  constexpr auto x = age - sn::mean(age);
#else
  constexpr auto x = age - sn::mean(job);
#endif
  use(sn::pipeline(features, sn::output<"x">(x)));
}
