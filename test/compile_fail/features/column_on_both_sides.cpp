// error: sinter: this column is given twice
// culprit: "age"

int main() {
  auto const fitted = sn::fit(features, sn::csv("train.csv"));
  auto const request = fitted.broadcast(sn::row(age = 1.0F));
#ifdef MENDED
  sn::get<"age">(request(sn::row(gain = 2.0F, job = "Sales")));
#else
  sn::get<"age">(request(sn::row(age = 1.0F, gain = 2.0F, job = "Sales")));
#endif
}
