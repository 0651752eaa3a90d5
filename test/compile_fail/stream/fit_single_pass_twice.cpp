// error: sinter: this source can be read only once
// culprit: ops::from_generator

#include "prelude.hpp"

constexpr auto age = sn::column<"age", float>;
constexpr auto features = sn::pipeline(sn::output<"x">(age - sn::mean(age - sn::mean(age))));

struct reader {
  std::unique_ptr<int> connection;
  std::optional<decltype(sn::row(age = 1.0F))> operator()();
};

void use() {
#ifdef MENDED
  auto const fitted = sn::fit(features, st::from_generator(reader{}) | st::cache());
#else
  auto const fitted = sn::fit(features, st::from_generator(reader{}));
#endif
}
