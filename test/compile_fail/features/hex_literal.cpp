// error: sinter: a _k literal must be a decimal
// culprit: "0x10"

int main() {
#ifdef MENDED
  constexpr auto x = age * 16_k;
#else
  constexpr auto x = age * 0x10_k;
#endif
  use(sn::pipeline(features, sn::output<"x">(x)));
}
