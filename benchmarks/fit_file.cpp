// Fits the census pipeline on one file and nothing else, so that its peak memory can be measured.
// It prints the seconds that took.

#include "census.hpp"

#include <sinter/sinter.hpp>

#include <chrono>
#include <cstdio>

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  auto const start = std::chrono::steady_clock::now();
  auto const fitted = sinter::fit(census::features{}, census::read(argv[1]));
  std::chrono::duration<double> const taken = std::chrono::steady_clock::now() - start;
  std::printf("%f\n", taken.count());
  return fitted.value(sinter::mean(sinter::column<"age", float>)) > 0 ? 0 : 1;
}
