// error: sinter: this output may be missing
// culprit: "raw"

int main() {
#ifdef MENDED
  constexpr auto raw = sn::output<"raw">(sn::fill_missing(gain > 0_k, sn::constant<false>));
#else
  constexpr auto raw = sn::output<"raw">(gain > 0_k);
#endif
  auto const fitted = sn::fit(sn::pipeline(raw), sn::csv("train.csv"));
  int buffer[1];
  sn::stack<int>(fitted, sn::row(gain = 2.0F), buffer);
}
