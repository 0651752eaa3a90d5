// error: sinter: a plain value cannot be part
// culprit: "equal"

int main() {
#ifdef MENDED
  constexpr auto x = sn::where(job == "Sales"_k, age, 0_k);
#else
  constexpr auto x = sn::where(job == "Sales", age, 0_k);
#endif
  use(sn::pipeline(features, sn::output<"x">(x)));
}
