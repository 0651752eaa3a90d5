// error: sinter: this function needs a condition
// culprit: "age"

int main() {
#ifdef MENDED
  constexpr auto x = sn::where(age > 0_k, 1_k, 0_k);
#else
  constexpr auto x = sn::where(age, 1_k, 0_k);
#endif
  use(sn::pipeline(features, sn::output<"x">(x)));
}
