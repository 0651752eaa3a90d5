#pragma once

#include <cstddef>
#include <cstdint>
#include <fstream>
#include <random>
#include <string>

namespace census {

/// Writes made-up rows with the columns, token lengths and skew of UCI Adult.
inline void write_synthetic(std::string const& path, std::size_t rows) {
  std::mt19937_64 random(1994);
  auto const between = [&](std::uint64_t low, std::uint64_t high) {
    return low + random() % (high - low + 1);
  };
  auto const rarely = [&](std::uint64_t high) {
    return random() % 12 == 0 ? between(100, high) : 0;
  };
  // Each further value is 0.6 times as likely as the one before.
  auto const category = [&](std::string const& kind, std::uint64_t values) {
    std::uint64_t rank = 0;
    while (rank + 1 < values && random() % 5 < 3) ++rank;
    return kind + std::string(rank % 4 * 3, 'x') + '-' + std::to_string(rank);
  };

  std::ofstream file;
  file.exceptions(std::ios::failbit | std::ios::badbit);
  file.open(path);
  for (std::size_t row = 0; row < rows; ++row) {
    file << between(17, 90) << ", " << category("Work", 9) << ", " << between(12'000, 999'999)
         << ", " << category("School", 16) << ", " << between(1, 16) << ", "
         << category("Household-", 7) << ", " << category("Occupation", 15) << ", "
         << category("Relation", 6) << ", " << category("Group", 5) << ", " << category("Sex", 2)
         << ", " << rarely(99'999) << ", " << rarely(4'356) << ", " << between(1, 99) << ", "
         << category("Country", 42) << ", " << (random() % 4 == 0 ? ">50K" : "<=50K") << '\n';
  }
  file.close();
}

}  // namespace census
