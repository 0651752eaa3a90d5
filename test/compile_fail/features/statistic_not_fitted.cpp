// error: sinter: the pipeline does not compute this statistic
// culprit: "max"

int main() {
  auto const served = sn::load(features, "features.sinter");
#ifdef MENDED
  double const value = served.value(sn::mean(age));
#else
  double const value = served.value(sn::max(age));
#endif
}
