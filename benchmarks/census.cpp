// The census pipeline on a CSV file, reading included.

#include "census.hpp"
#include "support/table_checksum.hpp"

int main(int argc, char** argv) {
  namespace sn = sinter;
  constexpr census::features features;
  auto const folder = bench::start(argc, argv);
  auto const source = census::read(folder / "census.csv");

  auto const of_table = [](auto const& table) {
    return bench::checksum_of_outputs(table, census::numbers, census::categories);
  };
  auto const of_both = [=](auto const& both) { return of_table(both.second); };
  auto const of_fitted = [](auto const& fitted) {
    return fitted.value(sn::mean(sn::column<"age", float>));
  };

  bench::time_once("fit_transform", [&] { return sn::fit_transform(features, source); }, of_both);
  bench::time_once(
      "fit, then transform", [&] { return sn::fit(features, source).transform(source); }, of_table);
  bench::time_once(
      "one thread", [&] { return sn::fit_transform(features, source, {.threads = 1}); }, of_both);
  bench::time_once("only fit", [&] { return sn::fit(features, source); }, of_fitted);
  bench::run_all();
}
