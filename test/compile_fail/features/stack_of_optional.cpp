// error: sinter: this output may be missing
// culprit: "raw"

int main() {
#ifdef MENDED
  constexpr auto raw = sn::output<"raw">(sn::fill_missing(gain, 0_k));
#else
  constexpr auto raw = sn::output<"raw">(gain);
#endif
  auto const fitted = sn::fit(sn::pipeline(raw), sn::csv("train.csv"));
  float buffer[1];
  sn::stack<float>(fitted, sn::row(gain = 2.0F), buffer);
}
