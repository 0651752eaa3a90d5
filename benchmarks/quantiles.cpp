// 99 boundaries of 8 float columns in memory. The checksum is the worst rank error.

#include "support/harness.hpp"

#include <sinter/sinter.hpp>

#include <algorithm>

namespace {

namespace sn = sinter;

constexpr auto floats = sn::numbered_group<float, "f{}", 8>();
constexpr auto percentiles = [](auto x) {
  return sn::quantiles<{.buckets = 100, .epsilon = 0.001}>(x);
};
constexpr auto definition =
    sn::pipeline(sn::each(floats, [](auto x) { return sn::keep(percentiles(x)); }));
struct features : decltype(definition) {};

double rank_error(std::vector<float> const& boundaries, std::vector<float> const& sorted) {
  double worst = 0;
  auto const rows = static_cast<double>(sorted.size());
  for (std::size_t i = 0; i < boundaries.size(); ++i) {
    auto const [low, high] = std::equal_range(sorted.begin(), sorted.end(), boundaries[i]);
    double const wanted = static_cast<double>(i + 1) / 100;
    worst = std::max({worst, static_cast<double>(low - sorted.begin()) / rows - wanted,
                      wanted - static_cast<double>(high - sorted.begin()) / rows});
  }
  return worst;
}

template <class... X>
double worst_rank_error(sn::fitted<features> const& fitted,
                        std::vector<std::vector<float>> const& sorted,
                        sn::column_group<X...> /*group*/) {
  std::size_t next = 0;
  return std::max({rank_error(fitted.value(percentiles(X{})), sorted[next++])...});
}

}  // namespace

int main(int argc, char** argv) {
  auto const data = bench::read_columns<float>(bench::start(argc, argv), "float", floats.size());
  auto sorted = data;
  for (auto& column : sorted) std::sort(column.begin(), column.end());
  auto const source = sn::columns(floats = data);
  auto const checksum = [&](auto const& fitted) {
    return worst_rank_error(fitted, sorted, floats);
  };
  bench::time_once("sinter", [&] { return sn::fit(features{}, source); }, checksum);
  bench::time_once(
      "one thread", [&] { return sn::fit(features{}, source, {.threads = 1}); }, checksum);
  bench::run_all();
}
