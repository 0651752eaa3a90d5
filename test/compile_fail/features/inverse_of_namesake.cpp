// error: sinter: this step cannot be undone
// culprit: "log"

struct own_log : sn::row_function<double(double), sn::evaluation::guarded> {
  static constexpr std::string_view name = "log";
#ifdef MENDED
  static constexpr sn::undone_by inverse = sn::undone_by::exp10;
#endif
  static double eval(double x) { return std::log10(x); }
};

int main() {
  constexpr auto y = sn::call<own_log, std::remove_const_t<decltype(age)>>{};
  auto const fitted = sn::fit(sn::pipeline(sn::output<"y">(y)), sn::csv("train.csv"));
  static_cast<void>(sn::inverse<"y">(fitted)(2.0));
}
