// error: sinter: this function needs integers
// culprit: "age"

int main() {
#ifdef MENDED
  constexpr auto x = sn::cast<int>(age) % 10_k;
#else
  constexpr auto x = age % 10_k;
#endif
  use(sn::pipeline(features, sn::output<"x">(x)));
}
