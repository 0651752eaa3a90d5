#pragma once

#include <sinter/io/csv/header.hpp>
#include <sinter/io/csv/text_chunk.hpp>

namespace sinter::detail::csv {

/// Decides which lines of a chunk are rows, and gathers them into runs. The cutter counts ordinary
/// rows by itself, and shows it only blocks where a line may be something else.
class row_tally {
 public:
  /// It starts at `from`, and leaves out rows with no value unless `counts_missing`.
  row_tally(text_chunk const& chunk, csv_options const& options, std::size_t from,
            bool counts_missing)
      : chunk_(chunk),
        file_(*chunk.file),
        options_(options),
        counts_missing_(counts_missing),
        run_start_(from) {}

  std::size_t rows = 0;
  /// Those of `rows` that have no value.
  std::size_t missing_rows = 0;

  /// Whether blank lines matter, which comments also are to the scanner.
  [[nodiscard]] bool watches_blank_lines() const {
    return counts_missing_ || file_.marks.comment != 0;
  }

  /// Takes the lines that end in a block, until it has `most_rows`. Returns the bits of the block
  /// that it has passed. The row before the block ended at `row_start`.
  [[gnu::noinline]] std::uint64_t take_lines(std::size_t block_start, std::uint64_t line_ends,
                                             std::uint64_t row_ends, std::size_t row_start,
                                             std::size_t most_rows) {
    for (std::uint64_t bits = watches_blank_lines() ? line_ends : row_ends; bits != 0;
         bits &= bits - 1) {
      std::size_t const end = block_start + static_cast<std::size_t>(std::countr_zero(bits));
      if ((row_ends & bits & -bits) != 0) {
        take_row(std::exchange(row_start, end + 1), end);
      } else {
        take_blank_line(end);
      }
      if (rows == most_rows) return bits ^ (bits - 1);
    }
    return ~std::uint64_t{0};
  }

  [[gnu::noinline]] growable<row_run> take_runs() {
    end_run(0);
    return std::move(runs_);
  }

 private:
  [[gnu::noinline]] void end_run(std::size_t next_start) {
    if (rows != rows_before_run_)
      runs_.push_back({static_cast<std::uint32_t>(run_start_),
                       static_cast<std::uint32_t>(rows - rows_before_run_), false});
    run_start_ = next_start;
    rows_before_run_ = rows;
  }

  void take_row(std::size_t start, std::size_t end) {
    start = std::max(start, run_start_);
    std::string_view const text(chunk_.text.data() + start, end - start);
    if (!file_.header.empty() && text.ends_with(file_.header) && is_repeated_header(start, end)) {
      end_run(end + 1);
    } else {
      ++rows;
    }
  }

  /// Files that are joined bring their byte-order marks too.
  [[nodiscard, gnu::cold]] bool is_repeated_header(std::size_t start, std::size_t end) const {
    std::string_view row(chunk_.text.data() + chunk_.row_from(start), chunk_.text.data() + end);
    if (row.starts_with(byte_order_mark)) row.remove_prefix(byte_order_mark.size());
    if (row != file_.header) return false;
    if (options_.skip_repeated_headers) return *options_.skip_repeated_headers;
    // pandas names columns 0, 1 and so on, which a row of numbers can equal.
    bool is_all_numbers = true;
    while (!row.empty()) {
      std::string_view const name =
          file_.marks.inside(trimmed(take_until(row, file_.marks.separator)));
      is_all_numbers &= name.empty() || is_number(name);
    }
    if (is_all_numbers) return false;
    if (file_.fields > 1 && !file_.is_header_skipped) return true;
    for (field_facts const& column : file_.columns) {
      if (column.type != element_type::none && column.type != element_type::string) return true;
    }
    fail({chunk_.describe(start, {},
                          "the row repeats the header; set .skip_repeated_headers = true if files "
                          "were joined, or false if it is a value")});
  }

  void take_blank_line(std::size_t end) {
    char const* const text = chunk_.text.data();
    char const* start = text + end;
    while (!is_line_end(start[-1])) --start;
    std::string_view const line(start, text + end);
    if (file_.marks.comment != 0 && contains(line, file_.marks.comment)) return end_run(end + 1);
    if (!counts_missing_ || (line.empty() && !ends_own_line(end))) return;

    // Only in a file of one column is a line with no separator a row.
    std::size_t const fields =
        file_.marks.is_aligned ? 1 : count_of(line, file_.marks.separator) + 1;
    if (file_.fields > 1 && (fields == 1 || (fields < file_.named_fields && !options_.short_rows)))
      return;
    end_run(end + 1);
    runs_.push_back({static_cast<std::uint32_t>(end), 1, true});
    rows_before_run_ = ++rows;
    ++missing_rows;
  }

  /// False for the padding, and for the rest of a CRLF, or of the CR CR LF that Python's csv module
  /// writes on Windows if the file is opened as text.
  [[nodiscard]] bool ends_own_line(std::size_t end) const {
    char const* const at = chunk_.text.data() + end;
    if (end >= chunk_.text.size()) return false;
    return at[-1] != '\r' || (at[0] == '\r' && (at[1] != '\n' || end + 1 == chunk_.text.size()));
  }

  text_chunk const& chunk_;
  layout const& file_;
  csv_options const& options_;
  bool counts_missing_;
  growable<row_run> runs_;
  std::size_t run_start_;
  std::size_t rows_before_run_ = 0;
};

}  // namespace sinter::detail::csv
