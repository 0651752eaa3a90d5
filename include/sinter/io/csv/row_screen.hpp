#pragma once

#include <sinter/io/csv/column_parser.hpp>
#include <sinter/io/csv/row_splitter.hpp>

#include <algorithm>
#include <string>
#include <vector>

namespace sinter::detail::csv {

/// Overwrites the bad rows of a file's chunks with spaces, so that they are read as blank lines and
/// the other rows keep their line numbers. A chunk's size must be known when it is claimed, so this
/// runs on one thread at a time.
template <type_set Types>
class row_screen final : public screen {
 public:
  /// `options.skip_bad_rows` is set.
  row_screen(source_file file, csv_options const& options)
      : file_(std::move(file)),
        log_(*options.skip_bad_rows),
        splitter_(copy_, options.limits),
        columns_(parsers_for(log_.columns(), &column_parser::parser_among<Types>, options,
                             row_splitter::batch_rows)) {}

  std::size_t apply(text_chunk& chunk, std::size_t rows) override {
    // Parsing undoes doubled quotes in place, so it can be done only once to the same text.
    copy_.file = chunk.file;
    copy_.first_line = chunk.first_line;
    copy_.text.assign(chunk.text.view());
    splitter_.restart();
    std::uint64_t const before = skipped_;
    for (std::size_t left = rows; left != 0;) left -= screen_batch(chunk, left);
    if (skipped_ != before) log_.record(file_, skipped_, first_message_);
    return rows - (skipped_ - before);
  }

 private:
  /// Returns how many rows it took.
  std::size_t screen_batch(text_chunk& chunk, std::size_t most) {
    layout& file = *chunk.file;
    field_column const fields = splitter_.split(most);
    bad_.assign(splitter_.faults().begin(), splitter_.faults().end());
    for (row_fault const& fault : bad_) refuse_unless_skippable(chunk, fault);
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      if (file.judged_field_of[i] != layout::absent) find_bad_values(chunk, fields, i);
    }

    auto const earlier = [](row_fault const& a, row_fault const& b) { return a.start < b.start; };
    if (skipped_ == 0 && !bad_.empty())
      first_message_ = message(chunk, *std::min_element(bad_.begin(), bad_.end(), earlier));
    for (row_fault const& fault : bad_) blank_out(chunk, fault.start);
    return fields.rows + splitter_.faults().size();
  }

  void find_bad_values(text_chunk const& chunk, field_column const& fields, std::size_t index) {
    std::size_t const field = chunk.file->judged_field_of[index];
    column_parser& column = columns_[index];
    for (std::size_t row = 0; row < fields.rows; ++row) {
      row += column.parse(fields.field(field).from_row(row), row, *chunk.file);
      if (row == fields.rows) break;
      row_fault fault{fields.start(row), column.problem(), field};
      if (column.blames_file()) fail({message(chunk, fault)});
      auto const same_row = [&](row_fault const& other) { return other.start == fault.start; };
      if (std::none_of(bad_.begin(), bad_.end(), same_row)) bad_.push_back(std::move(fault));
    }
  }

  /// A stray quote joins lines into one row. Skipping that would lose good rows without counting
  /// them.
  void refuse_unless_skippable(text_chunk const& chunk, row_fault const& fault) {
    if (fault.is_past_limit) fail({message(chunk, fault)});
    std::span<char const> const text = row_at(chunk, fault.start);
    if (std::string_view(text.data(), text.size()).find_first_of("\r\n") == std::string_view::npos)
      return;
    fail({message(chunk, fault),
          "; the row is not skipped, since its quotes may have joined several"});
  }

  void blank_out(text_chunk const& chunk, std::size_t start) {
    for (char& byte : row_at(chunk, start)) byte = byte == '\r' || byte == '\n' ? byte : ' ';
    ++skipped_;
  }

  static std::span<char> row_at(text_chunk const& chunk, std::size_t offset) {
    char* const start = chunk.text.data() + chunk.row_from(offset);
    for (scanner marks(start, chunk.file->separator);;) {
      std::size_t const at = marks.offset();
      if (std::uint64_t const ends = marks.next_block().row_ends; ends != 0)
        return {start, at + static_cast<std::size_t>(std::countr_zero(ends))};
    }
  }

  [[nodiscard]] std::string message(text_chunk const& chunk, row_fault const& fault) const {
    return describe(chunk, fault, log_.columns(), chunk.file->judged_field_of);
  }

  source_file file_;
  bad_rows const& log_;
  text_chunk copy_;
  row_splitter splitter_;
  fixed_array<column_parser> columns_;
  std::vector<row_fault> bad_;
  std::uint64_t skipped_ = 0;
  std::string first_message_;
};

template <type_set Types>
std::unique_ptr<screen> make_screen(source_file const& file, csv_options const& options) {
  return make_as<screen, row_screen<Types>>(file, options);
}

}  // namespace sinter::detail::csv
