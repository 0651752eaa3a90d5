// error: sinter: cast converts to a number
// culprit: basic_string

int main() {
#ifdef MENDED
  constexpr auto x = sn::cast<double>(age);
#else
  constexpr auto x = sn::cast<std::string>(age);
#endif
  use(sn::pipeline(features, sn::output<"x">(x)));
}
