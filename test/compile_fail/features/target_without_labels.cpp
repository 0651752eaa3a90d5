// error: sinter: target_encode needs one number
// culprit: "job"

int main() {
#ifdef MENDED
  constexpr auto x = sn::target_encode(job, sn::labels(age));
#else
  constexpr auto x = sn::target_encode(job, age);
#endif
  use(sn::pipeline(features, sn::output<"x">(x)));
}
