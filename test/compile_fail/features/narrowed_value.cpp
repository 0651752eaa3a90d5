// error: sinter: this value does not convert exactly
// culprit: "age"

int main() {
  auto const served = sn::load(features, "features.sinter");
#ifdef MENDED
  auto const out = served(sn::row(age = 39.0F, gain = std::nullopt, job = "Sales"));
#else
  auto const out = served(sn::row(age = 39.5, gain = std::nullopt, job = "Sales"));
#endif
  int const id = sn::get<"job">(out);
}
