// error: sinter: the lower bound is above
// culprit: "age"

int main() {
#ifdef MENDED
  constexpr auto x = sn::clip(age, 0_k, 1_k);
#else
  constexpr auto x = sn::clip(age, 1_k, 0_k);
#endif
  use(sn::pipeline(features, sn::output<"x">(x)));
}
