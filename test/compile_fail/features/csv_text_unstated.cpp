// error: sinter: this output is text, which a spreadsheet may run as a formula
// culprit: title

int main() {
  auto const fitted = sn::fit(sn::pipeline(sn::output<"title">(job)), sn::csv("in.csv"));
#ifdef MENDED
  fitted.transform(sn::csv("in.csv"), sn::to_csv<sn::csv_text::verbatim>("out.csv"));
#else
  fitted.transform(sn::csv("in.csv"), sn::to_csv("out.csv"));
#endif
}
