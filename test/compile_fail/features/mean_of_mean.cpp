// error: sinter: an analyzer needs a value for each row
// culprit: "age"

int main() {
#ifdef MENDED
  constexpr auto x = sn::max(age - sn::mean(age));
#else
  constexpr auto x = sn::max(sn::mean(age));
#endif
  use(sn::pipeline(features, sn::output<"x">(x)));
}
