// error: sinter: this output is a list, which CSV cannot hold
// culprit: prices

#ifdef MENDED
constexpr auto prices = sn::column<"p", sn::vec<float>>;
#else
constexpr auto prices = sn::column<"p", sn::list<float>>;
#endif

void save(sn::table<decltype(sn::pipeline(sn::output<"prices">(prices)))> const& table) {
  sn::write(table, sn::to_csv("out.csv"));
}
