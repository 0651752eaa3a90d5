// error: sinter: this output is -1
// culprit: "job"

int main() {
  auto const fitted = sn::fit(features, sn::csv("train.csv"));
  auto const person = sn::row(age = 1.0F, gain = 2.0F, job = "Sales");
  float buffer[3];
#ifdef MENDED
  sn::stack<float>(fitted, person, buffer, sn::allow_unknown_ids);
#else
  sn::stack<float>(fitted, person, buffer);
#endif
}
