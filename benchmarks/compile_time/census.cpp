// Fits the census pipeline on one CSV file, and transforms another.

#include "census.hpp"

#include <sinter/sinter.hpp>

#include <cstdio>

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  auto const fitted = sinter::fit(census::features{}, census::read(argv[1]));
  auto const table = fitted.transform(census::read(argv[2]));
  std::printf("%zu %.4f %d\n", table.size(), sinter::get<"age">(table)[0],
              sinter::get<"workclass">(table)[0]);
}
