// error: sinter: apply needs an empty class
// culprit: "discount"

int main() {
#ifdef MENDED
  constexpr auto x =
      sn::apply<"discount">([](float v, float rate) { return v * rate; }, age, 0.9_k);
#else
  constexpr auto x = sn::apply<"discount">([rate = 0.9F](float v) { return v * rate; }, age);
#endif
  use(sn::pipeline(features, sn::output<"x">(x)));
}
