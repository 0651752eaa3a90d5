// error: sinter: a pipeline holds outputs
// culprit: "age"

int main() {
#ifdef MENDED
  use(sn::pipeline(sn::output<"age">(sn::scale_to_0_1(age))));
#else
  use(sn::pipeline(sn::scale_to_0_1(age)));
#endif
}
