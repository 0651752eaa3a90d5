// error: sinter: this function needs numbers
// culprit: "job"

constexpr auto rule = [](auto x) { return sn::scale_to_0_1(x); };

int main() {
#ifdef MENDED
  use(sn::pipeline(sn::each(sn::group(age, gain), rule)));
#else
  use(sn::pipeline(sn::each(sn::group(age, job), rule)));
#endif
}
