// error: sinter: two different functions or combiners have this name
// culprit: "f"

template <int Factor, class X>
constexpr auto scaled(X x) {
  return sn::apply<"f">([](float v) { return v * Factor; }, x);
}

int main() {
  constexpr auto first = sn::output<"a">(sn::log(scaled<2>(age)));
#ifdef MENDED
  use(sn::pipeline(first, sn::output<"b">(sn::log(scaled<2>(age)))));
#else
  use(sn::pipeline(first, sn::output<"b">(sn::log(scaled<3>(age)))));
#endif
}
