// error: sinter: target_encode must know whether these rows were fitted
// culprit: "code"

struct feed {
  static constexpr bool one_shot = true;
  std::unique_ptr<sn::scan> open(std::span<sn::column_spec const> columns) const;
};

int main() {
  constexpr auto encoded =
      sn::pipeline(sn::output<"code">(sn::target_encode(job, sn::labels(age))));
  auto const fitted = sn::fit(encoded, feed{});
#ifdef MENDED
  static_cast<void>(fitted.transform(sn::new_rows(feed{})));
#else
  static_cast<void>(fitted.transform(feed{}));
#endif
}
