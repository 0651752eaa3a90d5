// error: sinter: this function needs strings or integers; use bucketize
// culprit: "age"

int main() {
#ifdef MENDED
  constexpr auto y = sn::cross(job, sn::bucketize<{.buckets = 4}>(age));
#else
  constexpr auto y = sn::cross(job, age);
#endif
  static_cast<void>(sn::pipeline(sn::output<"y">(y)));
}
