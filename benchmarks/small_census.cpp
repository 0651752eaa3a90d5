// The census pipeline on a CSV file of 1,000 rows, where threads must not make it slower.

#include "census.hpp"
#include "support/table_checksum.hpp"

int main(int argc, char** argv) {
  auto const path = bench::start(argc, argv) / "census-small.csv";
  auto const checksum = [](auto const& both) {
    return bench::checksum_of_outputs(both.second, census::numbers, census::categories);
  };
  for (std::size_t const threads : {0U, 1U}) {
    auto const work = [=] {
      return sinter::fit_transform(census::features{}, census::read(path), {.threads = threads});
    };
    bench::time_once(threads == 0 ? "sinter" : "one thread", work, checksum, 200);
  }
  bench::run_all();
}
