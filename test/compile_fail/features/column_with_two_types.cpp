// error: sinter: this column or param is declared with two types
// culprit: "age"

int main() {
#ifdef MENDED
  use(sn::pipeline(features, sn::output<"x">(sn::cast<int>(age))));
#else
  use(sn::pipeline(features, sn::output<"x">(sn::column<"age", int>)));
#endif
}
