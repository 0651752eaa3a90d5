#pragma once

#include <sinter/core/growable.hpp>
#include <sinter/io/csv/advice.hpp>
#include <sinter/io/csv/layout.hpp>
#include <sinter/io/csv/raw_rows.hpp>
#include <sinter/io/files/bytes.hpp>

#include <cstring>
#include <memory>
#include <string>

namespace sinter::detail::csv {

/// Text with a block of line ends before it and two after it, so that it can be read in whole
/// blocks and words, and its last row is ended.
class padded_text {
 public:
  [[nodiscard]] char* data() const { return bytes_.data() + block_bytes; }
  [[nodiscard]] std::size_t size() const { return bytes_.size() - block_bytes; }
  [[nodiscard]] std::string_view view() const { return {data(), size()}; }

  /// Room for `more` bytes at the end, to be confirmed with `resize`.
  [[gnu::noinline]] char* room(std::size_t more) { return bytes_.room(more + padding); }
  [[gnu::noinline]] void resize(std::size_t size) {
    bytes_.resize(block_bytes + size);
    std::memset(data() + size, '\n', padding);
  }
  /// It has no text until this is called.
  [[gnu::noinline]] void assign(std::string_view text) {
    bytes_.resize(0);
    std::memset(room(block_bytes + text.size()), '\n', block_bytes);
    resize(text.copy(data(), text.size()));
  }

 private:
  static constexpr std::size_t padding = 2 * block_bytes;

  byte_buffer bytes_;
};

/// Rows that follow one another in the text, with nothing but blank lines between them.
struct row_run {
  std::uint32_t start;
  std::uint32_t rows;
  /// It is one row with no value at all, and `start` is where its line ends.
  bool is_missing;
};

/// Whole rows of one file. Comments, repeated headers and skipped rows lie between the runs.
struct text_chunk {
  std::shared_ptr<layout> file;
  padded_text text;
  growable<row_run> runs;
  /// The line that the text starts on.
  line_counter first_line;
  /// The lines of the last rows of the file that could be notes, from the last one up, and how many
  /// rows `.skip_footer` drops after them.
  growable<std::uint64_t> note_lines;
  std::size_t skipped_footer = 0;
  /// Which of the source's files it is from, and the bytes on disk of them all up to its end.
  std::size_t file_index = 0;
  std::uint64_t bytes_cut = 0;
  buffer spare;

  /// Room to write a field of the text anew, which lasts as long as the text.
  [[nodiscard]] char* spare_for(std::string_view field) {
    if (spare.capacity() < text.size()) spare.reserve(text.size());
    return spare.data<char>() + (field.data() - text.data());
  }

  /// The start of the first line from `offset` on that has more than blanks and separators.
  [[nodiscard, gnu::noinline]] std::size_t row_from(std::size_t offset) const {
    for (std::size_t at = offset; at < text.size(); ++at) {
      char const byte = text.data()[at];
      if (is_line_end(byte)) offset = at + 1;
      if (!is_blank(byte) && byte != file->marks.separator) break;
    }
    return offset;
  }

  /// The first row from `offset` on, or the rest of the text if that row has no end.
  [[nodiscard, gnu::cold]] std::string_view row_at(std::size_t offset) const {
    raw_rows rows({text.data(), text.size() + 1}, offset, file->marks);
    if (rows.next()) return rows.text();
    return {text.data() + std::min(rows.start(), text.size()), text.data() + text.size()};
  }

  [[nodiscard, gnu::cold]] std::string place_of_line(std::uint64_t line) const {
    return join({file->path, ", line ", std::to_string(line)});
  }

  /// The file and line of the first row from `offset` on.
  [[nodiscard, gnu::cold]] std::string place(std::size_t offset) const {
    bool is_missing = false;
    for (row_run const& run : runs) is_missing |= run.is_missing && run.start == offset;
    return place_of_line(line_at(text.view(), is_missing ? offset : row_from(offset), first_line));
  }

  /// A fault's cause, with the options that may read its row, which starts on `line`.
  [[nodiscard, gnu::cold]] std::string with_advice(std::string_view cause, std::string_view row,
                                                   std::uint64_t line) const {
    std::string message = join({cause, advice_for_row(row, file->marks)});
    for (int i = 0; i < note_lines.size(); ++i) {
      if (note_lines[i] != line) continue;
      message += join({"; if a footer starts here, set .skip_footer = ",
                       std::to_string(skipped_footer + static_cast<std::size_t>(i) + 1)});
    }
    return message;
  }

  [[nodiscard, gnu::cold]] std::string message(std::uint64_t line, std::string_view column,
                                               std::string_view cause) const {
    return join({place_of_line(line), column.empty() ? "" : join({", column '", column, "'"}), ": ",
                 cause});
  }

  /// The error for the first row from `offset` on. `column` may be empty.
  [[nodiscard, gnu::cold]] std::string describe(std::size_t offset, std::string_view column,
                                                std::string_view cause) const {
    std::string_view const row = row_at(offset);
    std::uint64_t const line =
        line_at(text.view(), static_cast<std::size_t>(row.data() - text.data()), first_line);
    return message(line, column, with_advice(cause, row, line));
  }
};

}  // namespace sinter::detail::csv
