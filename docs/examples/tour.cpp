// The whole job in one program: define, fit, transform, save, load and serve.

#include <cstdio>
#include <fstream>

// clang-format off
#include <sinter/io/csv.hpp>
#include <sinter/sinter.hpp>
namespace sn = sinter;
using namespace sinter::literals;

inline constexpr auto age  = sn::column<"age", float>;
inline constexpr auto gain = sn::column<"gain", std::optional<float>>;
inline constexpr auto job  = sn::column<"job", std::string_view>;

inline constexpr auto features = sn::pipeline(
    sn::output<"age">(sn::scale_to_z_score(age)),
    sn::output<"gain">(sn::log1p(sn::fill_missing(gain, sn::mean(gain))) * 0.5_k),
    sn::output<"job">(sn::compute_and_apply_vocabulary<{.top_k = 1000}>(job)));
static_assert(sn::phase_count(features) == 1);  // fitting reads the data once

void train() {
  auto const fitted = sn::fit(features, sn::csv("train.csv"));
  fitted.save("features.sinter");
}

int job_id(sn::fitted<decltype(features)> const& served) {  // from sn::load; no allocation
  return sn::get<"job">(served(sn::row(age = 39.0F, gain = std::nullopt, job = "Sales")));
}
// clang-format on

int main() {
  std::ofstream("train.csv") << "age,job,gain\n30,Sales,100\n40,Craft,\n50,Craft,0\n";
  std::ofstream("test.csv") << "age,job,gain\n40,Pilot,\n";
  train();

  auto const fitted = sn::load(features, "features.sinter");
  auto const table = fitted.transform(sn::csv("test.csv"));
  std::span<float const> const ages = sn::get<"age">(table);
  double const mean_age = fitted.value(sn::mean(age));

  std::vector<float> const in_memory{30, 50};
  auto const [youngest, spread] =
      sn::analyze(sn::columns(age = in_memory), sn::min(age), sn::var(age));

  constexpr auto only_age = sn::select<"age">(features);
  static_assert(sn::inputs_of(only_age).size() == 1);
  auto const loaded = sn::try_load(only_age, "features.sinter");
  if (!loaded) return std::puts(loaded.error().c_str());
  float const scaled = sn::get<"age">((*loaded)(sn::row(age = 40.0F)));

  std::ofstream("tour.dot") << sn::to_dot(sn::plan(features));
  bool const right =
      ages[0] == 0 && mean_age == 40 && youngest == 30 && spread == 100 && scaled == 0;
  return right && job_id(fitted) == 1 ? 0 : 1;
}
