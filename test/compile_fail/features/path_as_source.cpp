// error: sinter: this is not a source
// culprit: char

int main() {
#ifdef MENDED
  auto const [fitted, table] = sn::fit_transform(features, sn::csv("train.csv"));
#else
  auto const [fitted, table] = sn::fit_transform(features, "train.csv");
#endif
  std::span<float const> const ages = sn::get<"age">(table);
}
