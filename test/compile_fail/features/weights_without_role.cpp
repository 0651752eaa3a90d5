// error: sinter: after its tokens a vocabulary takes
// culprit: "job"

int main() {
#ifdef MENDED
  constexpr auto x = sn::compute_and_apply_vocabulary(job, sn::weights(age));
#else
  constexpr auto x = sn::compute_and_apply_vocabulary(job, age);
#endif
  use(sn::pipeline(features, sn::output<"x">(x)));
}
