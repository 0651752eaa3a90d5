// error: sinter: there is no output of this name
// culprit: "jobs"

int main() {
#ifdef MENDED
  use(sn::select<"age", "job">(features));
#else
  use(sn::select<"age", "jobs">(features));
#endif
}
