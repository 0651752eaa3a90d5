// error: sinter: two different functions or combiners have this name
// culprit: "shift"

template <int Step>
struct shift : sn::row_function<float(float)> {
  static constexpr std::string_view name = "shift";
#ifdef MENDED
  static constexpr sn::attribute attributes[] = {{"step", Step}};
#endif
  static float eval(float x) { return x + Step; }
};

template <int Step, class X>
constexpr auto shifted(X /*x*/) {
  return sn::call<shift<Step>, X>{};
}

auto const both = sn::pipeline(sn::output<"a">(shifted<1>(age)), sn::output<"b">(shifted<2>(age)));
