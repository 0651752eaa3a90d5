// error: sinter: this param has no value
// culprit: "rate"

int main() {
  constexpr auto rate = sn::param<"rate", double>;
  constexpr auto scaled = sn::pipeline(sn::output<"age">(age * rate));
#ifdef MENDED
  auto const fitted = sn::fit(scaled, sn::csv("train.csv"), sn::params(rate = 0.5));
#else
  auto const fitted = sn::fit(scaled, sn::csv("train.csv"));
#endif
}
