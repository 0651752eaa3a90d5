// Fit and transform of 1,000 float columns in memory.

#include "support/harness.hpp"

#include <sinter/sinter.hpp>

#include <span>

namespace {

namespace sn = sinter;

constexpr auto floats = sn::numbered_group<float, "f{}", WIDE_COLUMNS>();
constexpr auto definition =
    sn::pipeline(sn::each(floats, [](auto x) { return sn::scale_to_z_score(x); }));
struct features : decltype(definition) {};

}  // namespace

int main(int argc, char** argv) {
  // The values of the z-score workload, cut into shorter columns.
  constexpr std::size_t rows = 100'000;
  auto const data = bench::read_columns<float>(bench::start(argc, argv), "float", 25);
  std::vector<std::span<float const>> pieces;
  for (auto const& column : data) {
    for (std::size_t first = 0; first < column.size(); first += rows)
      pieces.emplace_back(column.data() + first, rows);
  }
  auto const source = sn::columns(floats = pieces);

  auto const checksum = [](auto const& both) {
    auto const& table = both.second;
    return bench::checksum_of(sn::get<"f0">(table)) + bench::checksum_of(sn::get<"f7">(table));
  };
  bench::time_once("sinter", [&] { return sn::fit_transform(features{}, source); }, checksum);
  bench::run_all();
}
