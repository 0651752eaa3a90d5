#pragma once

#include <sinter/core/tile.hpp>
#include <sinter/io/csv/header.hpp>
#include <sinter/io/csv/text_chunk.hpp>
#include <sinter/io/files/input.hpp>

#include <algorithm>
#include <memory>
#include <string>

namespace sinter::detail::csv {

/// No value that is read depends on these. Tests make them small.
struct cut_sizes {
  std::size_t rows = chunk_rows;
  /// Small enough to be scanned while it is in cache.
  std::size_t read_bytes = std::size_t{64} << 10U;
};

/// Reads a file in order, and cuts it into chunks of `chunk_rows` rows. Cutting by rows, not bytes,
/// makes results independent of line ends, padding and blank rows.
class cutter {
 public:
  cutter(input_stream input, csv_options const& options, std::span<column_spec const> wanted,
         cut_sizes sizes)
      : input_(std::move(input)), options_(options), wanted_(wanted), sizes_(sizes) {
    layout_->path = input_.path();
    // A longer search waits for the first `cut`, where it can be interrupted. So does the
    // refusal of an empty file: a sure call to cold code would make the user's code cold too.
    if (input_.stored_size() != 0) look_for_header();
  }

  /// In bytes on disk.
  [[nodiscard]] std::uint64_t bytes_cut() const {
    return input_.stored_offset() - (input_.is_as_stored() ? ahead_.size() - taken_ : 0);
  }

  /// In bytes on disk, from the text read so far; 0 if that does not tell.
  [[nodiscard]] std::size_t typical_row_bytes() const {
    if (!input_.is_as_stored()) return 0;
    line_counter lines;
    std::string_view const sample = ahead_.view().substr(taken_, 8192);
    lines.pass(sample);
    return lines.line == 1 ? 0 : sample.size() / (lines.line - 1);
  }

  /// Returns the rows of the next chunk, or 0 at the end of the file.
  [[gnu::noinline]] std::size_t cut(text_chunk& chunk) {
    while (!has_layout_) look_for_header();
    chunk.file = layout_;
    chunk.first_line = next_line_;
    chunk.text.assign({});
    scanner marks(chunk.text.data(), layout_->separator);
    line_counter lines = next_line_;
    std::size_t rows = 0;
    std::size_t const most_rows = sizes_.rows;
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
        if (rows + ends >= most_rows || (at >= most_chunk_bytes && ends != 0)) {
          std::size_t const wanted = std::min(ends, most_rows - rows);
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
      if (std::min(marks.offset(), chunk.text.size()) > row_start + options_.limits.row_bytes + 1)
        refuse_long_row(chunk, row_start, marks.has_content(), marks.in_quotes());
    }
    return rows;
  }

 private:
  /// Very long rows end a chunk early, to bound the memory.
  static constexpr std::size_t most_chunk_bytes = std::size_t{16} << 20U;

  [[gnu::noinline]] void read_into(padded_text& text, std::size_t size) {
    std::size_t const got = input_.read(text.room(size), size);
    text.resize(text.size() + got);
    at_end_ = got < size;
  }

  /// Tries again with four times the text.
  [[gnu::cold]] void look_for_header() {
    std::size_t const most = options_.limits.row_bytes + cut_sizes{}.read_bytes;
    std::size_t const wanted = std::min(std::max(4 * ahead_.size(), cut_sizes{}.read_bytes), most);
    ahead_.room(wanted - ahead_.size());
    while (!at_end_ && ahead_.size() < wanted)
      read_into(ahead_, std::min(wanted - ahead_.size(), cut_sizes{}.read_bytes));

    std::string_view head(ahead_.data(), ahead_.size() + 1);
    if (!at_end_) head = whole_lines(ahead_.view());
    header_finder finder(head, options_, wanted_, *layout_, input_);
    has_layout_ = finder.find(at_end_ || ahead_.size() == most, at_end_);
    if (!has_layout_) return;
    taken_ = std::min(layout_->rows_start, ahead_.size());
    next_line_.pass(ahead_.view().substr(0, taken_));
  }

  static std::string_view whole_lines(std::string_view text) {
    std::size_t size = 0;
    for (char const end : {'\n', '\r'}) {
      if (void const* const last = ::memrchr(text.data() + size, end, text.size() - size))
        size = static_cast<std::size_t>(static_cast<char const*>(last) - text.data()) + 1;
    }
    return text.substr(0, size);
  }

  [[noreturn, gnu::cold]] void refuse_long_row(text_chunk const& chunk, std::size_t start,
                                               bool has_content, bool in_quotes) const {
    if (has_content) fail({chunk.describe(start, {}, row_too_long(options_.limits, in_quotes))});
    fail({input_.path(), ": more than ", std::to_string(options_.limits.row_bytes),
          " bytes of blank rows follow one another; remove them, or raise .limits.row_bytes"});
  }

  /// Appends what was read ahead, or else more of the file. False if there was nothing.
  [[gnu::noinline]] bool extend(padded_text& text) {
    std::size_t const before = text.size();
    std::size_t const read_size = sizes_.read_bytes;
    input_.stop_if_interrupted();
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
  [[gnu::noinline]] void give_back(padded_text& text, std::size_t size) {
    size = std::min(size, text.size());
    if (taken_ < ahead_.size()) {
      taken_ -= text.size() - size;
    } else {
      ahead_.assign(text.view().substr(size));
      taken_ = 0;
    }
    text.resize(size);
  }

  input_stream input_;
  csv_options const& options_;
  std::span<column_spec const> wanted_;
  cut_sizes sizes_;
  std::shared_ptr<layout> layout_ = std::make_shared<layout>();
  bool has_layout_ = false;
  /// Text that has been read, of which the first `taken_` bytes are in chunks.
  padded_text ahead_;
  std::size_t taken_ = 0;
  bool at_end_ = false;
  line_counter next_line_;
};

}  // namespace sinter::detail::csv
