// error: sinter: a column holds a number
// culprit: "city"

int main() {
#ifdef MENDED
  constexpr auto x = sn::compute_and_apply_vocabulary(sn::column<"city", std::string_view>);
#else
  constexpr auto x = sn::compute_and_apply_vocabulary(sn::column<"city", std::string>);
#endif
  use(sn::pipeline(features, sn::output<"x">(x)));
}
