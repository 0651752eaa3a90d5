// Fitting in parts, phase by phase, and through a cache.

#include <sinter/cache.hpp>
#include <sinter/io/csv.hpp>
#include <sinter/sinter.hpp>

#include <cstdio>
#include <filesystem>
#include <fstream>

namespace {

namespace sn = sinter;

inline constexpr auto age = sn::column<"age", float>;
inline constexpr auto gain = sn::column<"gain", std::optional<float>>;
inline constexpr auto job = sn::column<"job", std::string_view>;

inline constexpr auto features =
    sn::pipeline(sn::output<"age">(sn::scale_to_z_score(age)),
                 sn::output<"job">(sn::compute_and_apply_vocabulary(job)));

void in_parts() {
  sn::accumulate(features, sn::csv("monday.csv")).save("monday.state");

  auto monday = sn::load_state(features, "monday.state");
  auto tuesday = sn::accumulate(features, sn::csv("tuesday.csv"));
  auto const fitted = sn::fit(features, sn::merge(std::move(monday), std::move(tuesday)));
  std::printf("mean age %g\n", fitted.value(sn::mean(age)));
}

void phase_by_phase() {
  auto const monday = sn::csv("monday.csv");
  auto const tuesday = sn::csv("tuesday.csv");

  constexpr auto filled = sn::fill_missing(gain, sn::mean(gain));
  constexpr auto scaled = sn::pipeline(sn::output<"gain">(sn::scale_to_z_score(filled)));
  static_assert(sn::phase_count(scaled) == 2);

  auto const first = sn::merge(sn::accumulate(scaled, monday), sn::accumulate(scaled, tuesday));
  auto const halfway = sn::finish_phase(scaled, first);
  auto const second = sn::merge(sn::accumulate(halfway, monday), sn::accumulate(halfway, tuesday));
  auto const fitted = sn::fit(halfway, second);

  // What a worker would be sent.
  sn::partly_fitted<decltype(scaled), 1> const received =
      sn::load_partly_fitted_bytes<1>(scaled, halfway.to_bytes());
  if (received.to_bytes() != halfway.to_bytes()) throw sn::error("it changed on the way");

  std::printf("variance of the gain %g\n", fitted.value(sn::var(filled)));
}

void through_a_cache(std::vector<std::string> const& days) {
  auto const [fitted, report] = sn::fit_cached(features, sn::csv(days), "sinter-cache");
  std::printf("%zu hits, %zu misses, %zu files read\n", report.hits, report.misses,
              report.parts_read.size());
}

}  // namespace

int main() {
  std::ofstream("monday.csv") << "age,gain,job\n39,2174,Sales\n50,,Farming\n";
  std::ofstream("tuesday.csv") << "age,gain,job\n28,0,Sales\n";
  std::filesystem::remove_all("sinter-cache");

  in_parts();
  phase_by_phase();
  through_a_cache({"monday.csv"});
  through_a_cache({"monday.csv", "tuesday.csv"});
}
