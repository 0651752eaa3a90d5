// error: sinter: .reserved_tokens must be distinct
// culprit: "job"

int main() {
#ifdef MENDED
  constexpr auto x = sn::compute_and_apply_vocabulary<{.reserved_tokens = {"<pad>", "<unk>"}}>(job);
#else
  constexpr auto x = sn::compute_and_apply_vocabulary<{.reserved_tokens = {"<pad>", "<pad>"}}>(job);
#endif
  use(sn::pipeline(features, sn::output<"x">(x)));
}
