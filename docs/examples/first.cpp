// clang-format off
#include <sinter/io/csv.hpp>
#include <sinter/sinter.hpp>
#include <iostream>
namespace sn = sinter;

inline constexpr auto age  = sn::column<"age", float>;
inline constexpr auto gain = sn::column<"gain", std::optional<float>>;
inline constexpr auto job  = sn::column<"job", std::string_view>;

inline constexpr auto features = sn::pipeline(
    sn::output<"age">(sn::scale_to_z_score(age)),
    sn::output<"gain">(sn::log1p(sn::fill_missing(gain, sn::mean(gain)))),
    sn::output<"job">(sn::compute_and_apply_vocabulary<{.top_k = 1000}>(job)));

int main() {
  sn::fit(features, sn::csv("people.csv")).save("features.sinter");  // one pass, on all cores

  auto const served = sn::load(features, "features.sinter");         // in your server
  auto const out = served(sn::row(age = 60.0F, gain = std::nullopt, job = "Sales"));
  std::cout << sn::get<"age">(out) << ' ' << sn::get<"job">(out) << '\n';  // prints 2 1
}
