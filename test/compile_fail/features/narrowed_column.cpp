// error: sinter: this value does not convert exactly
// culprit: "age"

int main() {
#ifdef MENDED
  std::vector<float> const ages;
#else
  std::vector<double> const ages;
#endif
  auto const [mean] = sn::analyze(sn::columns(age = ages), sn::mean(age));
}
