// error: sinter: quantiles need .buckets
// culprit: "age"

int main() {
#ifdef MENDED
  constexpr auto x = sn::bucketize<{.buckets = 10}>(age);
#else
  constexpr auto x = sn::bucketize(age);
#endif
  use(sn::pipeline(features, sn::output<"x">(x)));
}
