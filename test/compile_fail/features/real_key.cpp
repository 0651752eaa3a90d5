// error: sinter: a key is a string
// culprit: "gain"

int main() {
#ifdef MENDED
  constexpr auto x = sn::scale_to_0_1_per_key(age, job);
#else
  constexpr auto x = sn::scale_to_0_1_per_key(age, gain);
#endif
  use(sn::pipeline(features, sn::output<"x">(x)));
}
