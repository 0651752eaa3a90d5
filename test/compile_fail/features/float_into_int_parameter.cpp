// error: sinter: this function takes an integer
// culprit: "decade"

int main() {
#ifdef MENDED
  constexpr auto x = sn::apply<"decade">([](int v) { return v / 10; }, sn::cast<int>(age));
#else
  constexpr auto x = sn::apply<"decade">([](int v) { return v / 10; }, age);
#endif
  use(sn::pipeline(features, sn::output<"x">(x)));
}
