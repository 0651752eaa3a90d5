// GCC takes all that surely follows a call to a cold function for cold too, and optimises it for
// size. So no call that succeeds may surely reach one. Each loop here must be vectorised.

#include <sinter/io/csv.hpp>
#include <sinter/sinter.hpp>

namespace sn = sinter;

constexpr auto x = sn::column<"x", float>;
constexpr auto features = sn::pipeline(sn::output<"x">(x - sn::mean(x)));
using fitted = sn::fitted<decltype(features)>;

alignas(64) float numbers[4096];

[[gnu::always_inline]] inline void work() {
  for (float& number : numbers) number = 3 * number + 1;
}

void after_fitting(std::string const& path) {
  auto const source = sn::csv(path, {.time_formats = {"%s"}});
  auto const scan = source.open({});
  auto const result = sn::fit(features, source);
  auto const table = result.transform(source);
  auto const both = sn::fit_transform(features, source);
  work();
}

std::string after_saving(fitted const& given, std::string const& path) {
  given.save(path);
  std::string text = given.digest() + sn::summary(given).to_string() + sn::to_dot(features);
  work();
  return text;
}

void after_loading(std::string const& path) {
  auto const from_file = sn::load(features, path);
  auto const from_bytes = sn::try_load_bytes(features, path);
  work();
}
