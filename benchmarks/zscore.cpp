// Fit and transform of 32 float columns in memory.

#include "support/table_checksum.hpp"

namespace {

namespace sn = sinter;

constexpr auto floats = sn::numbered_group<float, "f{}", 32>();
constexpr auto definition =
    sn::pipeline(sn::each(floats, [](auto x) { return sn::scale_to_z_score(x); }));
struct features : decltype(definition) {};

}  // namespace

int main(int argc, char** argv) {
  auto const data = bench::read_columns<float>(bench::start(argc, argv), "float", floats.size());
  auto const source = sn::columns(floats = data);
  auto const checksum = [](auto const& table) { return bench::checksum_of_outputs(table, floats); };

  sn::table<features> reused;
  auto const refill = [&]() -> auto const& {
    sn::fit(features{}, source).transform(source, reused);
    return reused;
  };
  bench::time_once("output reused", refill, checksum);
  bench::time_once(
      "fresh output", [&] { return sn::fit(features{}, source).transform(source); }, checksum);
  bench::run_all();
}
