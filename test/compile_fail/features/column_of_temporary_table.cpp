// error: sinter: this temporary would be gone
// culprit: "age"

int main() {
  auto const served = sn::load(features, "features.sinter");
#ifdef MENDED
  auto const table = served.transform(sn::csv("test.csv"));
  auto const ages = sn::get<"age">(table);
#else
  auto const ages = sn::get<"age">(served.transform(sn::csv("test.csv")));
#endif
}
