// error: sinter: a quantile is a share
// culprit: "age"

int main() {
#ifdef MENDED
  constexpr auto x = sn::clip_to_quantiles<{.upper = 0.99}>(age);
#else
  constexpr auto x = sn::clip_to_quantiles<{.upper = 99}>(age);
#endif
  use(sn::pipeline(features, sn::output<"x">(x)));
}
