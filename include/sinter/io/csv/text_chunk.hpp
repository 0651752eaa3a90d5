#pragma once

#include <sinter/io/csv/layout.hpp>
#include <sinter/io/files/bytes.hpp>

#include <cstring>
#include <memory>
#include <string>

namespace sinter::detail::csv {

/// Text with two blocks of line ends after it, so that it can be read in whole blocks and words,
/// and its last row is ended.
class padded_text {
 public:
  [[nodiscard]] char* data() const { return bytes_.data(); }
  [[nodiscard]] std::size_t size() const { return bytes_.size(); }
  [[nodiscard]] std::string_view view() const { return bytes_.view(); }

  /// Room for `more` bytes at the end, to be confirmed with `resize`.
  char* room(std::size_t more) { return bytes_.room(more + padding); }
  [[gnu::noinline]] void resize(std::size_t size) {
    bytes_.resize(size);
    std::memset(data() + size, '\n', padding);
  }
  [[gnu::noinline]] void assign(std::string_view text) {
    bytes_.resize(0);
    resize(text.copy(room(text.size()), text.size()));
  }

 private:
  static constexpr std::size_t padding = 2 * block_bytes;

  byte_buffer bytes_;
};

/// Whole rows of one file.
struct text_chunk {
  std::shared_ptr<layout> file;
  padded_text text;
  /// The line that the text starts on.
  line_counter first_line;

  /// The start of the first line from `offset` on that has more than blanks and separators.
  [[nodiscard]] std::size_t row_from(std::size_t offset) const {
    for (std::size_t at = offset; at < text.size(); ++at) {
      char const byte = text.data()[at];
      if (byte == '\n' || byte == '\r') offset = at + 1;
      if (!is_blank(byte) && byte != file->separator) break;
    }
    return offset;
  }

  /// The file and line of the first row from `offset` on.
  [[nodiscard, gnu::cold]] std::string place(std::size_t offset) const {
    std::size_t const start = row_from(offset);
    line_counter lines = first_line;
    lines.pass(text.view().substr(0, start));
    return join({file->path, ", line ", std::to_string(lines.line)});
  }

  /// An error's message. `column` may be empty.
  [[nodiscard, gnu::cold]] std::string describe(std::size_t offset, std::string_view column,
                                                std::string_view cause) const {
    return join(
        {place(offset), column.empty() ? "" : join({", column '", column, "'"}), ": ", cause});
  }
};

}  // namespace sinter::detail::csv
