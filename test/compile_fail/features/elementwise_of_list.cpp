// error: sinter: this needs the same number
// culprit: "xs"

int main() {
#ifdef MENDED
  constexpr auto xs = sn::column<"xs", sn::vec<float>>;
#else
  constexpr auto xs = sn::column<"xs", sn::list<float>>;
#endif
  sn::pipeline(sn::output<"x">(sn::scale_to_z_score<{.elementwise = true}>(xs)));
}
