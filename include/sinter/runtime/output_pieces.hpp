#pragma once

#include <sinter/runtime/table.hpp>

#include <span>
#include <string_view>

// Measures output rows, so that a writer is never handed too many bytes at once. Only text, lists
// and vecs count: the other outputs of a chunk have a size that the pipeline's type bounds.

namespace sinter::detail {

/// A piece ends with the row that reaches this.
inline constexpr std::size_t piece_bytes = std::size_t{16} << 20U;

inline bool any_ragged(std::span<column_spec const> schema) {
  for (column_spec const& spec : schema) {
    if (spec.type == element_type::string || is_sequence(spec.type)) return true;
  }
  return false;
}

/// The bytes of the text or items of some rows of a tile.
[[gnu::noinline]] inline std::size_t ragged_bytes(element_type type, void const* values,
                                                  std::size_t begin, std::size_t end) {
  std::size_t bytes = 0;
  if (type == element_type::string) {
    auto const* const views = static_cast<std::string_view const*>(values);
    for (std::size_t row = begin; row < end; ++row) bytes += views[row].size();
  } else if (is_sequence(type)) {
    auto const* const lists = static_cast<untyped_items const*>(values);
    for (std::size_t row = begin; row < end; ++row) bytes += lists[row].count;
    bytes *= size_of(item_type(type));
    for (std::size_t row = begin; row < end && item_type(type) == element_type::string; ++row)
      bytes += ragged_bytes(element_type::string, lists[row].first, 0, lists[row].count);
  }
  return bytes;
}

/// The same for a table.
inline std::size_t ragged_bytes(column_data const& column, std::size_t begin, std::size_t end) {
  if (!column.is_ragged() || begin == end) return 0;
  std::size_t const first = column.values<std::uint64_t>()[begin];
  std::size_t const last = column.values<std::uint64_t>()[end];
  if (column.holds_text()) return last - first;
  return (last - first) * size_of(column.items().type()) +
         ragged_bytes(column.items(), first, last);
}

/// Where the piece of a table that starts at row `begin` ends, at `most` or before. It is cut on a
/// byte of the validity bits.
inline std::size_t end_of_piece(table_data const& table, std::size_t begin, std::size_t most) {
  auto const is_full = [&](std::size_t end) {
    std::size_t bytes = 0;
    for (std::size_t i = 0; i < table.schema().size(); ++i)
      bytes += ragged_bytes(*table.find(static_cast<int>(i)), begin, end);
    return bytes >= piece_bytes;
  };
  if (!is_full(most)) return most;
  std::size_t end = begin;
  while (!is_full(end)) end = std::min(end + 8, most);
  return end;
}

}  // namespace sinter::detail
