// error: sinter: a .npy matrix holds numbers
// culprit: title

#ifdef MENDED
constexpr auto title = sn::compute_and_apply_vocabulary(job);
#else
constexpr auto title = job;
#endif

void save(sn::table<decltype(sn::pipeline(sn::output<"title">(title)))> const& table) {
  sn::write(table, sn::to_npy<float>("out.npy"));
}
