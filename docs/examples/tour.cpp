// The README's pipeline beyond one row: tables, statistics, some outputs only, and its pictures.

#include <sinter/io/csv.hpp>
#include <sinter/sinter.hpp>

#include <cstdio>
#include <fstream>

namespace sn = sinter;

inline constexpr auto age = sn::column<"age", float>;
inline constexpr auto gain = sn::column<"gain", std::optional<float>>;
inline constexpr auto job = sn::column<"job", std::string_view>;

inline constexpr auto features =
    sn::pipeline(sn::output<"age">(sn::scale_to_z_score(age)),
                 sn::output<"gain">(sn::log1p(sn::fill_missing(gain, sn::mean(gain)))),
                 sn::output<"job">(sn::compute_and_apply_vocabulary<{.top_k = 1000}>(job)));
static_assert(sn::phase_count(features) == 1);

int main() {
  std::ofstream("train.csv") << "age,job,gain\n30,Sales,100\n40,Craft,\n50,Craft,0\n";
  std::ofstream("test.csv") << "age,job,gain\n40,Pilot,\n";

  sn::fitted<decltype(features)> const fitted = sn::fit(features, sn::csv("train.csv"));
  double const mean_age = fitted.value(sn::mean(age));

  auto const table = fitted.transform(sn::csv("test.csv"));
  std::span<float const> const ages = sn::get<"age">(table);
  fitted.save("whole.sinter");

  std::vector<float> const in_memory{30, 50};
  auto const [youngest, spread] =
      sn::analyze(sn::columns(age = in_memory), sn::min(age), sn::var(age));

  constexpr auto only_age = sn::select<"age">(features);
  static_assert(sn::inputs_of(only_age).size() == 1);
  auto const loaded = sn::try_load(only_age, "whole.sinter");
  if (!loaded) return std::puts(loaded.error().c_str());
  float const scaled = sn::get<"age">((*loaded)(sn::row(age = 40.0F)));

  std::ofstream("before.dot") << sn::to_dot(features);
  std::ofstream("after.dot") << sn::to_dot(sn::plan(features));

  bool const right =
      ages[0] == 0 && mean_age == 40 && youngest == 30 && spread == 100 && scaled == 0;
  return right ? 0 : 1;
}
