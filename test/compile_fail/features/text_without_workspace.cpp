// error: sinter: this output is text or a list
// culprit: "small"

int main() {
  constexpr auto small = sn::pipeline(sn::output<"small">(sn::lower(job)));
  auto const fitted = sn::fit(small, sn::csv("train.csv"));
  sn::workspace memory;
#ifdef MENDED
  sn::get<"small">(fitted(sn::row(job = "A"), memory));
#else
  sn::get<"small">(fitted(sn::row(job = "A")));
#endif
}
