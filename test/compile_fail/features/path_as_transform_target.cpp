// error: sinter: this cannot be written to
// culprit: char

void save(sn::fitted<decltype(features)> const& fitted) {
#ifdef MENDED
  static_cast<void>(fitted.transform(sn::csv("in.csv")));
#else
  fitted.transform(sn::csv("in.csv"), "out.csv");
#endif
}
