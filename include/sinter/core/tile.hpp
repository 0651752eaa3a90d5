#pragma once

#include <sinter/core/workspace.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace sinter {

/// Rows that one thread takes at a time. Work is cut here whatever the thread count, which is why
/// results do not depend on it.
inline constexpr std::size_t chunk_rows = 16384;

/// Rows that pass through the graph together, few enough for intermediate values to stay in cache.
inline constexpr std::size_t tile_rows = 8192;

/// Rows that a kernel handles in one step. Kernels read and write whole blocks. A block's flags
/// fill the widest vector; with fewer, GCC stores half vectors, and loading them whole stalls.
inline constexpr std::size_t block_rows = 64;

constexpr std::size_t padded_to_blocks(std::size_t rows) {
  return (rows + block_rows - 1) / block_rows * block_rows;
}

/// The text of a tile as places in a short list, so that work on a token need be done only once.
struct text_codes {
  /// At most half as many as `tile_rows`. Some may not occur in this tile.
  std::span<std::string_view const> distinct;
  std::uint16_t const* of_row = nullptr;
};

namespace detail {

/// Whether a reader that has such a list for `rows` rows should hand it on.
constexpr bool are_worth_coding(std::size_t distinct, std::size_t rows) {
  return rows % block_rows == 0 && 2 * distinct <= rows;
}

}  // namespace detail

/// One column of a tile: an array of its cells. Strings, lists and vecs are views.
struct tile {
  void const* values = nullptr;
  /// One flag a row, or null if every row has a value. A missing row's value is `T{}`, unless the
  /// target `skips_missing`.
  bool const* present = nullptr;
  /// Optional, for text in whole blocks: the same values once more.
  text_codes const* codes = nullptr;
};

/// Where a tile is written.
struct tile_target {
  void* values = nullptr;
  bool* present = nullptr;
  /// For text and items that the cells point to. It is cleared for the next tile.
  workspace* memory = nullptr;
  /// The values will not be read soon, and are aligned to a cache line.
  bool is_distant = false;
  /// A reader that gives `codes` may leave `values` null.
  bool takes_codes = false;
  /// A reader of lists may leave out their items, and give only their sizes.
  bool takes_sizes = false;
  /// Nothing looks at the value of a missing number, so a reader may leave anything there.
  bool skips_missing = false;
};

}  // namespace sinter
