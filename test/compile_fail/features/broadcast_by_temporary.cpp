// error: sinter: a broadcast refers to the fitted pipeline
// culprit: broadcast_of_temporary_pipeline

int main() {
#ifdef MENDED
  auto const fitted = sn::load(features, "features.sinter");
  auto const request = fitted.broadcast(sn::row(age = 1.0F));
#else
  auto const request = sn::load(features, "features.sinter").broadcast(sn::row(age = 1.0F));
#endif
}
