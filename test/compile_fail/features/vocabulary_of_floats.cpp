// error: sinter: a vocabulary needs strings or integers
// culprit: "age"

int main() {
#ifdef MENDED
  constexpr auto x = sn::compute_and_apply_vocabulary(sn::cast<int>(age));
#else
  constexpr auto x = sn::compute_and_apply_vocabulary(age);
#endif
  use(sn::pipeline(features, sn::output<"x">(x)));
}
