// error: sinter: this has a value for each row
// culprit: "age"

int main() {
#ifdef MENDED
  use(sn::pipeline(sn::keep(sn::max(age * 2_k))));
#else
  use(sn::pipeline(sn::keep(age * 2_k)));
#endif
}
