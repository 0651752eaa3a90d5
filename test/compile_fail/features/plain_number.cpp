// error: sinter: a plain value cannot be part
// culprit: float

int main() {
#ifdef MENDED
  constexpr auto x = sn::scale_to_z_score(sn::log1p(age + 1.0_k)) * 2_k;
#else
  constexpr auto x = sn::scale_to_z_score(sn::log1p(age + 1.0F)) * 2_k;
#endif
  use(sn::pipeline(features, sn::output<"x">(x)));
}
