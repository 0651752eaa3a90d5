#pragma once

#include <sinter/core/source.hpp>
#include <sinter/stream/core/cursor.hpp>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

namespace sinter::stream::detail {

/// Goes through a scan in tiles of one row, so that a bad row fails alone and in its place.
class row_walker {
 public:
  explicit row_walker(std::unique_ptr<scan> opened)
      : scan_(std::move(opened)), reader_(scan_->make_reader()) {}

  /// Rows passed so far, failed ones included.
  [[nodiscard]] std::uint64_t passed() const { return passed_; }

  /// Moves to the next row; false at the end.
  bool advance() {
    if (!has_row()) return false;
    --left_in_chunk_;
    ++passed_;
    reader_->next_tile(1);
    return true;
  }

  /// Whole chunks are passed without being parsed.
  [[gnu::noinline]] void skip_to(std::uint64_t row) {
    while (passed_ < row) {
      if (!has_row()) fail({"cannot resume: the position lies beyond the end of the source"});
      if (left_in_chunk_ <= row - passed_) {
        passed_ += std::exchange(left_in_chunk_, 0);
        continue;
      }
      try {
        advance();
      } catch (error const&) {  // NOLINT(bugprone-empty-catch): reported before the save
      }
    }
  }

  template <class Cell>
  void read(std::size_t index, std::string_view name, Cell& cell) {
    using plain = element_of<Cell>;
    plain values[block_rows];
    bool flags[block_rows];
    tile const column = reader_->column(index, {values, flags});
    if (column.present == nullptr || *column.present) {
      cell = Cell(*static_cast<plain const*>(column.values));
    } else if constexpr (!is_optional<Cell>) {
      fail_for_missing(name);
    }
  }

 private:
  /// A scan that fails between chunks has lost its place, so no later row can be reached.
  bool has_row() {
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

  [[noreturn]] void fail_for_missing(std::string_view name) const {
    std::string const place = reader_->locate(0);
    fail({place.empty() ? join({"row ", std::to_string(passed_ - 1)}) : place, ", column '", name,
          "': the value is missing; declare the column as std::optional to allow that"});
  }

  std::unique_ptr<scan> scan_;
  std::unique_ptr<chunk_reader> reader_;
  std::uint64_t passed_ = 0;
  std::size_t left_in_chunk_ = 0;
  bool ended_ = false;
  /// Why the scan lost its place, if it did.
  std::string lost_;
};

}  // namespace sinter::stream::detail
