#pragma once

#include <sinter/core/buffer.hpp>
#include <sinter/core/source.hpp>
#include <sinter/stream/core/cursor.hpp>
#include <sinter/stream/features/owned_row.hpp>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace sinter::stream::detail {

/// Goes through a source row by row. A bad row fails alone and in its place: when a tile fails, the
/// walker scans up to it again, and goes on in tiles of one row.
class row_walker {
 public:
  using opener = std::function<std::unique_ptr<scan>()>;

  row_walker(opener open, std::span<column_spec const> columns, bool one_shot)
      : open_(std::move(open)),
        columns_(columns),
        tiles_(columns.size()),
        scratch_(columns.size() * scratch_bytes),
        rows_per_tile_(one_shot ? 1 : most_rows) {
    start();
  }

  /// Rows passed so far, failed ones included.
  [[nodiscard]] std::uint64_t passed() const { return passed_; }

  /// Moves to the next row; false at the end.
  bool advance() {
    if (rows_in_tile_ == 0 || row_ + 1 == rows_in_tile_) return next_tile();
    ++row_;
    ++passed_;
    return true;
  }

  /// From the start. Whole chunks are passed without being parsed.
  [[gnu::noinline]] void skip_to(std::uint64_t row) {
    while (passed_ < row && has_rows() && left_in_chunk_ <= row - passed_) {
      passed_ += std::exchange(left_in_chunk_, 0);
    }
    for (bool more = true; more && passed_ < row;) {
      try {
        more = advance();
      } catch (fatal_error const&) {
        throw;
      } catch (error const&) {  // NOLINT(bugprone-empty-catch): reported when it was first reached
      }
    }
    if (passed_ < row) throw fatal_error("the source has fewer rows than it had before");
  }

  /// Overwrites a cell for each column.
  template <class... Cells>
  void read(Cells&... cells) const {
    tile const* from = tiles_.data();
    std::size_t const row = row_;
    [[maybe_unused]] bool const in_order[] = {true, (read_cell(*from++, row, cells), true)...};
  }

 private:
  template <class Cell>
  [[gnu::always_inline]] void read_cell(tile const& from, std::size_t row, Cell& cell) const {
    if (from.present == nullptr || from.present[row]) {
      detail::overwrite(cell, static_cast<sinter::detail::cell_of<Cell> const*>(from.values)[row]);
    } else if constexpr (is_optional<Cell>) {
      cell.reset();
    } else {
      refuse_missing(static_cast<std::size_t>(&from - tiles_.data()));
    }
  }

  [[noreturn, gnu::cold]] void refuse_missing(std::size_t column) const {
    std::string const place = sinter::detail::place_of(*reader_, row_, passed_ - 1);
    sinter::detail::fail_for_missing(place, columns_[column].name);
  }

  static constexpr std::size_t most_rows = 256;
  static constexpr std::size_t value_bytes = most_rows * sizeof(std::string_view);
  static constexpr std::size_t scratch_bytes = value_bytes + most_rows;

  void start() {
    reader_.reset();
    scan_ = open_();
    reader_ = scan_->make_reader();
    passed_ = left_in_chunk_ = 0;
  }

  [[gnu::noinline]] bool next_tile() {
    row_ = rows_in_tile_ = 0;
    if (!has_rows()) return false;
    std::size_t const rows = std::min(rows_per_tile_, left_in_chunk_);
    left_in_chunk_ -= rows;
    ++passed_;
    try {
      load(rows);
      return true;
    } catch (error const&) {
      if (rows == 1) throw;
    }
    std::uint64_t const first = passed_ - 1;
    rows_per_tile_ = 1;
    start();
    skip_to(first);
    return next_tile();
  }

  void load(std::size_t rows) {
    reader_->next_tile(rows);
    memory_.clear();
    for (std::size_t i = 0; i < tiles_.size(); ++i) {
      std::byte* const space = scratch_.data() + i * scratch_bytes;
      tiles_[i] =
          reader_->column(i, {space, reinterpret_cast<bool*>(space + value_bytes), &memory_});
    }
    rows_in_tile_ = rows;
  }

  /// A scan that fails between chunks has lost its place, so no later row can be reached.
  bool has_rows() {
    if (left_in_chunk_ == 0 && !ended_) {
      try {
        if (lost_.empty()) left_in_chunk_ = reader_->claim();
      } catch (error const& failure) {
        lost_ = failure.what();
      }
      if (!lost_.empty()) throw fatal_error(lost_);
      ended_ = left_in_chunk_ == 0;
    }
    return !ended_;
  }

  opener open_;
  std::span<column_spec const> columns_;
  std::unique_ptr<scan> scan_;
  std::unique_ptr<chunk_reader> reader_;
  std::vector<tile> tiles_;
  sinter::detail::buffer scratch_;
  workspace memory_;
  std::size_t rows_per_tile_;
  std::size_t rows_in_tile_ = 0;
  std::size_t row_ = 0;
  std::size_t left_in_chunk_ = 0;
  std::uint64_t passed_ = 0;
  bool ended_ = false;
  /// Why the scan lost its place, if it did.
  std::string lost_;
};

}  // namespace sinter::stream::detail
