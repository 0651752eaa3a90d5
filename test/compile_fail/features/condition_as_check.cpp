// error: sinter: after(x, ...) takes named checks
// culprit: "age"

int main() {
#ifdef MENDED
  constexpr auto x = sn::after(age, sn::check<"born">(age > 0_k));
#else
  constexpr auto x = sn::after(age, age > 0_k);
#endif
  use(sn::pipeline(features, sn::output<"x">(x)));
}
