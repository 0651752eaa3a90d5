// error: sinter: this function cannot take a time point
// culprit: "ended"

constexpr auto began = sn::column<"began", std::chrono::sys_seconds>;
constexpr auto ended = sn::column<"ended", std::chrono::sys_seconds>;

int main() {
#ifdef MENDED
  constexpr auto y = sn::epoch_seconds(ended) - sn::epoch_seconds(began);
#else
  constexpr auto y = ended - began;
#endif
  static_cast<void>(sn::pipeline(sn::output<"y">(y)));
}
