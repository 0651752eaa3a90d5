// error: sinter: this is not a pipeline
// culprit: "age"

int main() {
#ifdef MENDED
  auto const fitted = sn::fit(sn::pipeline(sn::keep(sn::mean(age))), sn::csv("train.csv"));
#else
  auto const fitted = sn::fit(sn::mean(age), sn::csv("train.csv"));
#endif
  double const mean = fitted.value(sn::mean(age));
}
