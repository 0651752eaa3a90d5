// error: sinter: an option is fixed when compiling
// culprit: "most"

[[maybe_unused]] constexpr auto most = sn::param<"most", std::int64_t>;

int main() {
#ifdef MENDED
  constexpr auto y = sn::compute_and_apply_vocabulary<{.top_k = 100}>(job);
#else
  constexpr auto y = sn::compute_and_apply_vocabulary<{.top_k = most}>(job);
#endif
  static_cast<void>(sn::pipeline(sn::output<"y">(y)));
}
