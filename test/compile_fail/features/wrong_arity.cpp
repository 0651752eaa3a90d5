// error: sinter: this function cannot be called
// culprit: "ratio"

int main() {
#ifdef MENDED
  constexpr auto x = sn::apply<"ratio">([](float a, float b) { return a / b; }, age, gain);
#else
  constexpr auto x = sn::apply<"ratio">([](float a, float b) { return a / b; }, age);
#endif
  use(sn::pipeline(features, sn::output<"x">(x)));
}
