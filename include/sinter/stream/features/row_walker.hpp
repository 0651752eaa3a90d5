#pragma once

#include <sinter/core/buffer.hpp>
#include <sinter/core/source.hpp>
#include <sinter/stream/core/cursor.hpp>
#include <sinter/stream/features/owned_row.hpp>
#include <sinter/stream/features/tile_hash.hpp>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace sinter::stream::detail {

/// A source as parts that are scanned one after another, so that one which fails spares the rest.
class scan_parts {
 public:
  explicit scan_parts(std::span<column_spec const> wanted) : columns(wanted) {}

  [[nodiscard]] std::unique_ptr<scan> open(std::size_t part) const {
    std::unique_ptr<scan> opened = open_part(part);
    has_trimmed = opened->trims_text();
    was_opened = true;
    return opened;
  }

  std::span<column_spec const> columns;
  std::size_t count = 1;
  /// A part that fails half-way may be left for the next.
  bool are_files = false;
  bool one_shot = false;
  bool is_in_memory = false;

 protected:
  ~scan_parts() = default;

  mutable std::atomic<bool> was_opened = false;
  mutable std::atomic<bool> has_trimmed = false;

 private:
  [[nodiscard]] virtual std::unique_ptr<scan> open_part(std::size_t part) const = 0;
};

/// Goes through a source row by row. A bad row fails alone and in its place: when a tile fails, the
/// walker scans up to it again, and goes on through that part in tiles of one row.
class row_walker {
 public:
  /// Failed rows count as passed.
  struct progress {
    std::uint64_t passed = 0;
    std::uint64_t part = 0;
    std::uint64_t passed_in_earlier_parts = 0;
  };

  explicit row_walker(scan_parts const& parts)
      : parts_(parts),
        tiles_(parts.columns.size()),
        scratch_(parts.columns.size() * scratch_bytes) {}

  [[nodiscard]] progress const& where() const { return at_; }

  /// Moves to the next row; false at the end.
  bool advance() {
    if (rows_in_tile_ == 0 || row_ + 1 == rows_in_tile_) return next_tile();
    ++row_;
    ++at_.passed;
    return true;
  }

  /// From the start, through any parts. The failures on the way were reported when they were first
  /// reached.
  [[gnu::noinline]] void skip_to(std::uint64_t row) {
    while (at_.passed < row && at_.part < parts_.count) {
      try {
        skip_in_part(row);
      } catch (uncounted_failure const&) {  // NOLINT(bugprone-empty-catch)
      }
    }
    if (at_.passed < row) refuse_shorter();
  }

  /// From the start, without a look at earlier parts.
  [[gnu::noinline]] void go_to(progress const& saved) {
    at_ = {saved.passed_in_earlier_parts, saved.part, saved.passed_in_earlier_parts};
    if (at_.part != 0) absent_.emplace();
    skip_in_part(saved.passed);
    if (at_.passed < saved.passed) refuse_shorter();
  }

  /// Of the current row; 0 if there is none.
  [[nodiscard, gnu::cold]] fingerprint hash_row() const {
    fingerprint hash = 0;
    for (std::size_t i = 0; i < tiles_.size() && rows_in_tile_ != 0; ++i)
      hash = hash_cell(hash, parts_.columns[i].type, tiles_[i], row_);
    return hash;
  }

  /// For a source in memory, from the start: a hash of its size, and of up to 16 chunks that are
  /// evenly spaced.
  [[nodiscard, gnu::cold]] fingerprint hash_sample() {
    fingerprint hash = 0;
    for (std::uint64_t chunk = 0; has_rows(); ++chunk) {
      std::uint64_t const spacing = scan_->extent().rows / (16 * chunk_rows + 1) + 1;
      hash = mix(hash, left_in_chunk_);
      try {
        while (chunk % spacing == 0 && left_in_chunk_ != 0) {
          load(take_rows());
          for (row_ = 0; row_ < rows_in_tile_; ++row_) hash = mix(hash, hash_row());
        }
      } catch (error const&) {  // NOLINT(bugprone-empty-catch): a pass reports a bad row
      }
      left_in_chunk_ = 0;
    }
    return hash;
  }

  /// Where the current row came from.
  [[nodiscard, gnu::cold]] std::string locate() const {
    return sinter::detail::place_of(*reader_, row_, at_.passed - 1);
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
    sinter::detail::fail_for_missing(locate(), parts_.columns[column].name);
  }

  static constexpr std::size_t most_rows = 256;
  static constexpr std::size_t value_bytes = most_rows * sizeof(std::string_view);
  static constexpr std::size_t scratch_bytes = value_bytes + most_rows;

  [[noreturn, gnu::cold]] static void refuse_shorter() {
    throw fatal_error("the source has fewer rows than it had before");
  }

  /// Up to `row` or the end of the part. Whole chunks before the last row are not parsed.
  [[gnu::noinline]] void skip_in_part(std::uint64_t row) {
    while (at_.passed < row) {
      bool const ends_tile = rows_in_tile_ == 0 || row_ + 1 == rows_in_tile_;
      try {
        if (ends_tile && !part_has_rows()) return;
        if (ends_tile && left_in_chunk_ < row - at_.passed) {
          at_.passed += std::exchange(left_in_chunk_, 0);
          rows_in_tile_ = 0;
        } else {
          advance();
        }
      } catch (fatal_error const&) {
        throw;
      } catch (uncounted_failure const&) {
        throw;
      } catch (error const&) {  // NOLINT(bugprone-empty-catch): reported when it was first reached
      }
    }
  }

  std::size_t take_rows() {
    std::size_t const rows =
        std::min(is_careful_ || parts_.one_shot ? 1 : most_rows, left_in_chunk_);
    left_in_chunk_ -= rows;
    return rows;
  }

  [[gnu::noinline]] bool next_tile() {
    row_ = rows_in_tile_ = 0;
    if (!has_rows()) return false;
    std::size_t const rows = take_rows();
    std::uint64_t const first = at_.passed++;
    try {
      load(rows);
      return true;
    } catch (error const&) {
      if (rows == 1) throw;
    }
    close();
    is_careful_ = true;
    at_.passed = at_.passed_in_earlier_parts;
    skip_in_part(first);
    if (at_.passed < first) refuse_shorter();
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

  bool has_rows() {
    while (at_.part < parts_.count) {
      if (part_has_rows()) return true;
    }
    return false;
  }

  /// Otherwise it moves on to the next part.
  bool part_has_rows() {
    if (left_in_chunk_ != 0) return true;
    if (!lost_.empty()) throw fatal_error(lost_);
    rows_in_tile_ = 0;
    if (!reader_) open_part();
    try {
      left_in_chunk_ = reader_->claim();
      if (left_in_chunk_ != 0) return true;
      if (at_.passed != at_.passed_in_earlier_parts) absent_.emplace();
    } catch (sinter::detail::unreadable_row const&) {
      ++at_.passed;
      throw;
    } catch (sinter::detail::absent_columns const& failure) {
      note_absent(failure);
    } catch (error const& failure) {
      // A scan that fails between chunks has lost its place, so none of its later rows can be read.
      if (!parts_.are_files) throw fatal_error(lost_ = failure.what());
      leave_part();
      throw uncounted_failure(failure.what());
    }
    leave_part();
    if (at_.part == parts_.count && absent_ && !absent_->empty())
      throw fatal_error(lost_ = absent_cause_);
    return false;
  }

  [[gnu::noinline]] void open_part() {
    try {
      scan_ = parts_.open(at_.part);
      reader_ = scan_->make_reader();
    } catch (error const& failure) {
      leave_part();
      throw uncounted_failure(failure.what());
    } catch (...) {
      leave_part();
      throw;
    }
  }

  /// A column is misspelt only if no part has it.
  [[gnu::cold]] void note_absent(sinter::detail::absent_columns const& failure) {
    if (!absent_) absent_ = failure.columns;
    std::erase_if(*absent_, [&](std::size_t column) {
      return std::ranges::count(failure.columns, column) == 0;
    });
    absent_cause_ = failure.what();
  }

  void close() {
    reader_.reset();
    scan_.reset();
    left_in_chunk_ = rows_in_tile_ = 0;
  }

  [[gnu::noinline]] void leave_part() {
    close();
    is_careful_ = false;
    at_ = {at_.passed, at_.part + 1, at_.passed};
  }

  scan_parts const& parts_;
  std::unique_ptr<scan> scan_;
  std::unique_ptr<chunk_reader> reader_;
  std::vector<tile> tiles_;
  sinter::detail::buffer scratch_;
  workspace memory_;
  /// The part has had a bad row.
  bool is_careful_ = false;
  std::size_t rows_in_tile_ = 0;
  std::size_t row_ = 0;
  std::size_t left_in_chunk_ = 0;
  progress at_;
  /// Why the scan lost its place, if it did.
  std::string lost_;
  /// The columns that no part has had, once one has ended.
  std::optional<std::vector<std::size_t>> absent_;
  std::string absent_cause_;
};

}  // namespace sinter::stream::detail
