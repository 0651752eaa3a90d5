// error: sinter: target_encode must know whether these rows were fitted
// culprit: "code"

int main() {
  constexpr auto key = sn::column<"key", int>;
  constexpr auto y = sn::column<"y", float>;
  constexpr auto features = sn::pipeline(sn::output<"code">(sn::target_encode(key, sn::labels(y))));
  auto const rows =
      st::rows(sn::table<decltype(sn::pipeline(sn::output<"key">(key), sn::output<"y">(y)))>());
  auto const fitted = sn::fit(features, rows);
#ifdef MENDED
  auto const input =
      st::fitted_rows(rows, fitted) | st::shuffle(9) | st::batch(2) | st::transform(fitted);
#else
  auto const input = rows | st::shuffle(9) | st::batch(2) | st::transform(fitted);
#endif
  static_cast<void>(input);
}
