// error: sinter: the source lacks this column
// culprit: "job"

int main() {
  std::vector<float> const numbers;
  std::vector<std::string> const jobs;
#ifdef MENDED
  auto const source = sn::columns(age = numbers, gain = numbers, job = jobs);
#else
  auto const source = sn::columns(age = numbers, gain = numbers);
#endif
  auto const table = sn::fit(features, source).transform(source);
}
