// error: sinter: this temporary would be gone
// culprit: "age"

int main() {
#ifdef MENDED
  std::vector<float> const ages(3);
  auto const source = sn::columns(age = ages);
#else
  auto const source = sn::columns(age = std::vector<float>(3));
#endif
}
