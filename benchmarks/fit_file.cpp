// Fits the census pipeline on one file and nothing else, so that its peak memory can be measured.

#include "census.hpp"

#include <sinter/sinter.hpp>

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  auto const fitted = sinter::fit(census::features{}, census::read(argv[1]));
  return fitted.value(sinter::mean(sinter::column<"age", float>)) > 0 ? 0 : 1;
}
