#pragma once

#include <sinter/core/fitted_parts.hpp>
#include <sinter/core/padding.hpp>
#include <sinter/core/tile.hpp>
#include <sinter/core/xxh3.hpp>
#include <sinter/expr/combine.hpp>

#include <bit>

// The hashes by which a combiner that `remembers_rows` knows its rows. They are saved, so they are
// the same in every build and from every format.

namespace sinter::detail {

template <class Combiner>
concept remembers_rows = Combiner::remembers_rows;

inline constexpr std::uint64_t hash_of_missing = 0x6D697373696E67U;

template <class Cell>
std::uint64_t hash_of_cell(Cell const& cell) {
  if constexpr (sequence<Cell>) {
    std::uint64_t all = cell.size();
    for (auto const& item : cell) all = mix(all, hash_of_cell(item));
    return all;
  } else if constexpr (std::is_same_v<Cell, std::string_view>) {
    return xxh3(without_padding(cell));
  } else if constexpr (real<Cell>) {
    // As a float, since some formats hold no more. Adding 0 gives both zeros one sign.
    return is_nan(cell) ? hash_of_missing
                        : std::bit_cast<std::uint32_t>(static_cast<float>(cell) + 0.0F);
  } else {
    return static_cast<std::uint64_t>(cell);
  }
}

template <class Value>
std::uint64_t hash_of_cell(tile const& column, std::size_t row) {
  if (Value::optional && !column.present[row]) return hash_of_missing;
  return hash_of_cell(static_cast<typename Value::type const*>(column.values)[row]);
}

/// Adds the hash of each row's first two inputs, a key and a label, to `hashes`.
template <class Key, class Label, class... Others>
void add_row_hashes(tile const* inputs, std::span<std::uint64_t> hashes) {
  for (std::size_t row = 0; row < hashes.size(); ++row)
    hashes[row] += mix(hash_of_cell<Key>(inputs[0], row), hash_of_cell<Label>(inputs[1], row));
}

}  // namespace sinter::detail
