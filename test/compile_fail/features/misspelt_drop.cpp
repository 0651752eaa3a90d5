// error: sinter: the group has no such column
// culprit: "gian"

constexpr auto rule = [](auto x) { return sn::scale_to_0_1(x); };

int main() {
#ifdef MENDED
  use(sn::pipeline(sn::each(sn::drop<"gain">(sn::group(age, gain)), rule)));
#else
  use(sn::pipeline(sn::each(sn::drop<"gian">(sn::group(age, gain)), rule)));
#endif
}
