// error: sinter: this source can be read only once
// culprit: socket_rows

struct socket_rows {
  static constexpr bool one_shot = true;
  std::unique_ptr<sn::scan> open(std::span<sn::column_spec const> wanted) const;
};

int main() {
#ifdef MENDED
  auto const [most] = sn::analyze(socket_rows{}, sn::max(age) - sn::mean(age));
#else
  auto const [most] = sn::analyze(socket_rows{}, sn::max(age - sn::mean(age)));
#endif
}
