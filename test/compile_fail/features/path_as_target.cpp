// error: sinter: this cannot be written to
// culprit: char

void save(sn::table<decltype(features)> const& table) {
#ifdef MENDED
  sn::write(table, sn::to_csv("out.csv"));
#else
  sn::write(table, "out.csv");
#endif
}
