// error: sinter: this is not a row
// culprit: "age"

struct people : decltype(features) {};

int serve(sn::fitted<people> const& served) {
#ifdef MENDED
  return sn::get<"job">(served(sn::row(age = 39.0F, gain = 1.0F, job = "Sales")));
#else
  return sn::get<"job">(served(age = 39.0F, gain = 1.0F, job = "Sales"));
#endif
}
