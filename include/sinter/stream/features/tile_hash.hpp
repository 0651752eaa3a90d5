#pragma once

#include <sinter/core/element.hpp>
#include <sinter/core/fingerprint.hpp>
#include <sinter/core/sequence.hpp>
#include <sinter/core/tile.hpp>
#include <sinter/core/xxh3.hpp>

#include <cstddef>
#include <string_view>

namespace sinter::stream::detail {

/// Folds `count` values that lie side by side into `hash`.
[[gnu::cold]] inline fingerprint hash_values(fingerprint hash, element_type type,
                                             void const* values, std::size_t first,
                                             std::size_t count) {
  if (type != element_type::string && !is_sequence(type)) {
    return sinter::detail::xxh3(
        {static_cast<char const*>(values) + first * size_of(type), count * size_of(type)}, hash);
  }
  for (std::size_t i = first; i < first + count; ++i) {
    if (type == element_type::string) {
      hash = sinter::detail::xxh3(static_cast<std::string_view const*>(values)[i], hash);
    } else {
      auto const& list = static_cast<sinter::detail::untyped_items const*>(values)[i];
      hash = hash_values(mix(hash, list.count), item_type(type), list.first, 0, list.count);
    }
  }
  return hash;
}

/// The same for one row of a tile. Saved positions hold the result.
[[gnu::cold]] inline fingerprint hash_cell(fingerprint hash, element_type type, tile const& column,
                                           std::size_t row) {
  if (column.present != nullptr && !column.present[row]) return mix(hash, 0);
  return hash_values(hash, type, column.values, row, 1);
}

}  // namespace sinter::stream::detail
