// error: sinter: .output_min must be less
// culprit: "age"

int main() {
#ifdef MENDED
  constexpr auto x = sn::scale_by_min_max<{.output_min = 5, .output_max = 6}>(age);
#else
  constexpr auto x = sn::scale_by_min_max<{.output_min = 5}>(age);
#endif
  use(sn::pipeline(features, sn::output<"x">(x)));
}
