// error: sinter: a plain value cannot be part
// culprit: int

int main() {
#ifdef MENDED
  auto const rule = [](auto x) { return sn::scale_to_0_1(x) * 2_k; };
#else
  auto const rule = [](auto x) { return sn::scale_to_0_1(x) * 2; };
#endif
  use(sn::pipeline(sn::each(sn::numbered_group<float, "f{}", 5>(), rule)));
}
