// error: sinter: two different functions or combiners have this name
// culprit: "f"

constexpr auto twice = [](float v) { return v * 2; };
constexpr auto half = [](float v) { return v / 2; };

int main() {
#ifdef MENDED
  use(sn::pipeline(sn::output<"x">(sn::apply<"f">(twice, sn::apply<"g">(half, age)))));
#else
  use(sn::pipeline(sn::output<"x">(sn::apply<"f">(twice, sn::apply<"f">(half, age)))));
#endif
}
