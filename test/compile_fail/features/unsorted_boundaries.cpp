// error: sinter: these boundaries do not ascend
// culprit: "age"

int main() {
#ifdef MENDED
  constexpr auto x = sn::apply_buckets(age, sn::constant<std::array{18, 65}>);
#else
  constexpr auto x = sn::apply_buckets(age, sn::constant<std::array{65, 18}>);
#endif
  use(sn::pipeline(features, sn::output<"x">(x)));
}
