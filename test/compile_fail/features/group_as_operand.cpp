// error: sinter: this is not one expression
// culprit: column_group

#ifdef MENDED
auto const logs = sn::each(sn::group(age, gain), [](auto x) { return sn::log1p(x); });
#else
auto const logs = sn::log1p(sn::group(age, gain));
#endif
