// error: sinter: this function needs numbers
// culprit: "job"

int main() {
#ifdef MENDED
  constexpr auto x = sn::scale_to_z_score(age);
#else
  constexpr auto x = sn::scale_to_z_score(job);
#endif
  use(sn::pipeline(features, sn::output<"x">(x)));
}
