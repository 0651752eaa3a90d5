// error: sinter: there is no output of this name
// culprit: "agee"

int main() {
  auto const served = sn::load(features, "features.sinter");
  auto const table = served.transform(sn::csv("test.csv"));
#ifdef MENDED
  std::span<float const> const ages = sn::get<"age">(table);
#else
  std::span<float const> const ages = sn::get<"agee">(table);
#endif
}
