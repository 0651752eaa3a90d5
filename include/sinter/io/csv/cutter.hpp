#pragma once

#include <sinter/core/buffer.hpp>
#include <sinter/core/file.hpp>
#include <sinter/core/tile.hpp>
#include <sinter/io/csv/layout.hpp>

#include <algorithm>
#include <memory>
#include <string>

namespace sinter::detail::csv {

/// Text with two blocks of line ends after it, so that it can be read in whole blocks and words,
/// and its last row is ended.
class padded_text {
 public:
  [[nodiscard]] char* data() const { return bytes_.data<char>(); }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::string_view view() const { return {data(), size_}; }

  /// Room for `more` bytes at the end, to be confirmed with `resize`.
  char* room(std::size_t more) {
    bytes_.reserve(size_ + more + padding, size_);
    return data() + size_;
  }
  void resize(std::size_t size) {
    size_ = size;
    std::memset(data() + size, '\n', padding);
  }
  void assign(std::string_view text) {
    size_ = 0;
    resize(text.copy(room(text.size()), text.size()));
  }

 private:
  static constexpr std::size_t padding = 2 * block_bytes;

  buffer bytes_;
  std::size_t size_ = 0;
};

/// Whole rows of one file.
struct text_chunk {
  std::shared_ptr<layout> file;
  padded_text text;
  /// The line that the text starts on.
  line_counter first_line;

  /// The file and line of the first text from `offset` on.
  [[nodiscard, gnu::cold]] std::string place(std::size_t offset) const {
    while (offset < text.size() && is_blank(text.data()[offset]) &&
           text.data()[offset] != file->separator)
      ++offset;
    line_counter lines = first_line;
    lines.pass(text.view().substr(0, offset));
    return join({file->path, ", line ", std::to_string(lines.line)});
  }
};

/// Reads a file in order, and cuts it into chunks of `chunk_rows` rows. Cutting by rows, not bytes,
/// makes results independent of line ends, padding and blank rows.
class cutter {
 public:
  cutter(std::string const& path, csv_options const& options, std::span<column_spec const> wanted)
      : layout_(std::make_shared<layout>()),
        file_(path, O_RDONLY),
        max_row_bytes_(options.max_row_bytes) {
    if (!file_.is_open()) fail({system_failure(path, "cannot open")});
    layout_->path = path;
    for (std::size_t more = read_size;; more = 3 * ahead_.size()) {
      read_into(ahead_, more);
      std::string_view head(ahead_.data(), ahead_.size() + 1);
      if (!at_end_) head = head.substr(0, ahead_.view().find_last_of("\r\n") + 1);
      bool const is_last_try = at_end_ || ahead_.size() > max_row_bytes_;
      if (layout_finder(head, options, wanted, *layout_).find(is_last_try)) break;
    }
    taken_ = std::min(layout_->rows_start, ahead_.size());
    next_line_.pass(ahead_.view().substr(0, taken_));
  }

  [[nodiscard]] std::uint64_t bytes_cut() const { return bytes_read_ - (ahead_.size() - taken_); }

  /// From the text read so far; 0 if that holds no line.
  [[nodiscard]] std::size_t typical_row_bytes() const {
    line_counter lines;
    std::string_view const sample = ahead_.view().substr(taken_, 8192);
    lines.pass(sample);
    return lines.line == 1 ? 0 : sample.size() / (lines.line - 1);
  }

  /// Returns the rows of the next chunk, or 0 at the end of the file.
  [[gnu::noinline]] std::size_t cut(text_chunk& chunk) {
    chunk.file = layout_;
    chunk.first_line = next_line_;
    chunk.text.assign({});
    scanner marks(chunk.text.data(), layout_->separator);
    line_counter lines = next_line_;
    std::size_t rows = 0;
    // A block that holds the end of the last whole row.
    std::size_t last_block = 0;
    std::uint64_t last_ends = 0;

    for (bool more = true; more;) {
      more = extend(chunk.text);
      marks.rebase(chunk.text.data());
      // At the end of the file, the scan runs into the padding.
      std::size_t const readable = chunk.text.size() + (more ? 0 : block_bytes);
      while (marks.offset() + block_bytes <= readable) {
        std::size_t const at = marks.offset();
        block_marks const block = marks.next_block();
        auto const ends = static_cast<std::size_t>(std::popcount(block.row_ends));
        if (rows + ends >= chunk_rows || (at >= most_chunk_bytes && ends != 0)) {
          std::size_t const wanted = std::min(ends, chunk_rows - rows);
          std::uint64_t const within = through_nth_bit(block.row_ends, wanted);
          lines.pass(block, within);
          next_line_ = lines;
          give_back(chunk.text, at + static_cast<std::size_t>(std::popcount(within)));
          return rows + wanted;
        }
        rows += ends;
        lines.pass(block, ~std::uint64_t{0});
        last_block = ends != 0 ? at : last_block;
        last_ends = ends != 0 ? block.row_ends : last_ends;
      }

      std::size_t const row_start =
          last_block + static_cast<std::size_t>(std::bit_width(last_ends));
      if (!more && marks.in_quotes())
        fail({chunk.place(row_start), ": a quote in this row is never closed"});
      if (marks.offset() - row_start > max_row_bytes_ + block_bytes) {
        fail({chunk.place(row_start), ": the row is longer than ", std::to_string(max_row_bytes_),
              " bytes; ", marks.in_quotes() ? "close its quote, or " : "", "raise .max_row_bytes"});
      }
    }
    return rows;
  }

 private:
  /// Small enough to be scanned while it is in cache.
  static constexpr std::size_t read_size = std::size_t{64} << 10U;
  /// Very long rows end a chunk early, to bound the memory.
  static constexpr std::size_t most_chunk_bytes = std::size_t{16} << 20U;

  void read_into(padded_text& text, std::size_t size) {
    ssize_t const got = file_.read(text.room(size), size);
    if (got < 0) fail({system_failure(layout_->path, "cannot read")});
    text.resize(text.size() + static_cast<std::size_t>(got));
    bytes_read_ += static_cast<std::size_t>(got);
    at_end_ = static_cast<std::size_t>(got) < size;
  }

  /// Appends what was read ahead, or else more of the file. False if there was nothing.
  bool extend(padded_text& text) {
    std::size_t const before = text.size();
    if (taken_ < ahead_.size()) {
      std::size_t const size = ahead_.view().copy(text.room(read_size), read_size, taken_);
      text.resize(before + size);
      taken_ += size;
    } else if (!at_end_) {
      read_into(text, read_size);
    }
    return text.size() != before;
  }

  /// Keeps what follows `size` for the next chunk.
  void give_back(padded_text& text, std::size_t size) {
    size = std::min(size, text.size());
    if (taken_ < ahead_.size()) {
      taken_ -= text.size() - size;
    } else {
      ahead_.assign(text.view().substr(size));
      taken_ = 0;
    }
    text.resize(size);
  }

  std::shared_ptr<layout> layout_;
  file_handle file_;
  std::size_t max_row_bytes_;
  /// Text that has been read, of which the first `taken_` bytes are in chunks.
  padded_text ahead_;
  std::size_t taken_ = 0;
  bool at_end_ = false;
  std::uint64_t bytes_read_ = 0;
  line_counter next_line_;
};

}  // namespace sinter::detail::csv
