// error: sinter: this needs .buckets from 2
// culprit: "age"

int main() {
#ifdef MENDED
  constexpr auto x = sn::estimated_probability_density<{.bins = 1}>(age);
#else
  constexpr auto x = sn::estimated_probability_density<{.bins = 0}>(age);
#endif
  use(sn::pipeline(features, sn::output<"x">(x)));
}
