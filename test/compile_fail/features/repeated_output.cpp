// error: sinter: two outputs have this name
// culprit: "gain"

int main() {
#ifdef MENDED
  use(sn::pipeline(features, sn::output<"raw">(age)));
#else
  use(sn::pipeline(features, sn::output<"gain">(age)));
#endif
}
