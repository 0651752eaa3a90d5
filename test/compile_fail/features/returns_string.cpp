// error: sinter: this function must return what a column holds
// culprit: "prefix"

int main() {
#ifdef MENDED
  constexpr auto x = sn::apply<"prefix">([](std::string_view v) { return v.substr(0, 2); }, job);
#else
  constexpr auto x =
      sn::apply<"prefix">([](std::string_view v) { return std::string(v, 0, 2); }, job);
#endif
  use(sn::pipeline(features, sn::output<"x">(x)));
}
