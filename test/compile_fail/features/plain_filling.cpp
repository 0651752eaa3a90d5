// error: sinter: a plain value cannot be part
// culprit: "fill_missing"

int main() {
#ifdef MENDED
  constexpr auto x = sn::fill_missing(gain, 0_k);
#else
  constexpr auto x = sn::fill_missing(gain, 0);
#endif
  use(sn::pipeline(features, sn::output<"x">(x)));
}
