// error: sinter: this step cannot be undone
// culprit: "bucket"

int main() {
#ifdef MENDED
  constexpr auto y = sn::scale_to_0_1(age);
#else
  constexpr auto y = sn::bucketize<{.buckets = 4}>(age);
#endif
  auto const fitted = sn::fit(sn::pipeline(sn::output<"y">(y)), sn::csv("train.csv"));
  static_cast<void>(sn::inverse<"y">(fitted)(0.5));
}
