#pragma once

#include <support/mixed_definition.hpp>
#include <support/tables.hpp>

#include <random>

namespace support::mixed {

struct record {
  BOOST_HANA_DEFINE_STRUCT(record, (float, price), (std::optional<std::int32_t>, visits),
                           (std::optional<std::string>, city));
};

/// Only integer arithmetic, so that the rows are the same with every standard library.
inline std::vector<record> rows(std::size_t count, unsigned seed = 1) {
  std::mt19937 random(seed);
  auto const below = [&](unsigned limit) { return static_cast<int>(random() % limit); };
  std::vector<record> made(count);
  for (record& row : made) {
    row.price = static_cast<float>(1 + below(400)) / 4;
    if (below(5) != 0) row.visits = below(1000);
    int const town = below(200);
    if (below(9) != 0) row.city = "town " + std::to_string(town * below(200));
  }
  return made;
}

}  // namespace support::mixed
