// error: sinter: a fitted pipeline holds no rows
// culprit: "age"

double typical(sn::fitted<decltype(features)> const& fitted) {
#ifdef MENDED
  return fitted.value(sn::mean(age));
#else
  return sn::get<"age">(fitted);
#endif
}
