// error: sinter: the row lacks this column
// culprit: "age"

#include "prelude.hpp"

constexpr auto age = sn::column<"age", float>;
constexpr auto gain = sn::column<"gain", float>;
constexpr auto features = sn::pipeline(sn::output<"x">(age));

void use(sn::fitted<decltype(features)> const& fitted) {
#ifdef MENDED
  auto const rows = st::rows(sn::csv("a"), age, gain);
#else
  auto const rows = st::rows(sn::csv("a"), gain);
#endif
  for (auto const& row : rows | st::transform(fitted)) static_cast<void>(sn::get<"x">(row));
}
