// error: sinter: this temporary would be gone
// culprit: "job"

int main() {
  auto const served = sn::load(features, "features.sinter");
#ifdef MENDED
  auto const out = served(sn::row(age = 39.0F, gain = std::nullopt, job = "Sales"));
#else
  auto const out = served(sn::row(age = 39.0F, gain = std::nullopt, job = std::string("Sales")));
#endif
  int const id = sn::get<"job">(out);
}
