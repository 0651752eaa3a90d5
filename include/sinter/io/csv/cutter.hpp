#pragma once

#include <sinter/core/source.hpp>
#include <sinter/core/tile.hpp>
#include <sinter/io/csv/conventions.hpp>
#include <sinter/io/csv/footer.hpp>
#include <sinter/io/csv/header.hpp>
#include <sinter/io/csv/row_tally.hpp>
#include <sinter/io/csv/text_chunk.hpp>
#include <sinter/io/files/input.hpp>

#include <algorithm>
#include <exception>
#include <memory>
#include <optional>
#include <string>

namespace sinter::detail::csv {

/// No value that is read depends on these. Tests make them small.
struct cut_sizes {
  std::size_t rows = chunk_rows;
  /// Small enough to be scanned while it is in cache.
  std::size_t read_bytes = std::size_t{64} << 10U;
};

/// What a source and its scans share.
struct job {
  std::vector<source_file> files;
  csv_options options;
  cut_sizes sizes;
};

/// Reads a file in order, and cuts it into chunks of `chunk_rows` rows. Cutting by rows, not bytes,
/// makes results independent of line ends, padding and blank rows.
class cutter {
 public:
  /// `columns` are those of the whole pipeline, of which this pass reads `wanted`.
  [[gnu::noinline]] cutter(source_file const& file, job const& given,
                           std::span<column_spec const> wanted,
                           std::span<column_spec const> columns,
                           std::atomic<bool> const* interrupted)
      : input_(file, {"CSV", given.options.encoding}, interrupted),
        options_(given.options),
        wanted_(wanted),
        columns_(columns),
        sizes_(given.sizes) {
    layout_->path = input_.path();
    ahead_.assign({});
    // A longer search waits for the first `cut`, where it can be interrupted. So does the
    // refusal of an empty file: a sure call to cold code would make the user's code cold too.
    if (input_.stored_size() != 0) look_for_header();
  }

  layout const& settled() {
    while (!has_layout_) look_for_header();
    return *layout_;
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

  /// Returns the rows of the next chunk, or 0 at the end of the file. A failure waits until the
  /// rows before it have been taken, so that a stream which skips it keeps them.
  [[gnu::noinline]] std::size_t cut(text_chunk& chunk) {
    if (last_failure_ && refused_footer_ == 0) std::rethrow_exception(last_failure_);
    row_tally found = start(chunk);
    try {
      walk_end const end = take_rows(chunk, found, sizes_.rows);
      look_past(chunk, end, found.rows - found.missing_rows);
      give_back(chunk.text, end.offset);
    } catch (stopped const&) {
      throw;
    } catch (error const& failure) {
      if (skipped_footer() != 0 || options_.skip_bad_rows) throw;
      return cut_before(failure, chunk, found.rows);
    }
    std::size_t const rows = found.rows - drop_tail(chunk.runs);
    if (rows == 0 && last_failure_) std::rethrow_exception(last_failure_);
    return rows;
  }

 private:
  /// Very long rows end a chunk early, to bound the memory.
  static constexpr std::size_t most_chunk_bytes = std::size_t{16} << 20U;

  /// A walk ends after `most_rows`, or once it has more than `least_rows` and has passed `bytes`.
  struct walk_goal {
    std::size_t least_rows;
    std::size_t most_rows;
    std::size_t bytes;
  };

  struct walk_end {
    std::size_t offset;
    line_counter lines;
    bool is_end_of_file;
  };

  /// Two starts of rows in the chunk's text, with at least a footer's rows between them.
  struct tail_starts {
    std::size_t earlier = 0;
    std::size_t later = 0;
  };

  [[nodiscard]] std::size_t skipped_footer() const {
    return std::min<std::size_t>(options_.skip_footer.value_or(refused_footer_), ~std::uint32_t{0});
  }
  [[nodiscard]] std::size_t tail_rows() const {
    return skipped_footer() + footer_finder::most_rows;
  }

  /// Empties the chunk.
  [[gnu::noinline]] row_tally start(text_chunk& chunk) {
    bool const keeps_missing_rows = settled().keeps_missing_rows;
    chunk.file = layout_;
    chunk.first_line = next_line_;
    chunk.text.assign({});
    if (next_line_.after_return) chunk.text.data()[-1] = '\r';
    chunk.runs.clear();
    chunk.note_lines.clear();
    tail_starts_ = {};
    open_quote_.reset();
    return {chunk, options_, 0, keeps_missing_rows};
  }

  [[gnu::noinline]] walk_end take_rows(text_chunk& chunk, row_tally& found, std::size_t most) {
    walk_end const end = walk(chunk, found, 0, {0, most, most_chunk_bytes}, next_line_);
    chunk.runs = found.take_runs();
    next_line_ = end.lines;
    return end;
  }

  /// In the handler for a failure that came after `rows` whole rows of the chunk. If it is the
  /// first row that has a quote which is never closed, only its line is lost.
  [[gnu::cold]] std::size_t cut_before(error const& failure, text_chunk& chunk, std::size_t rows) {
    next_line_ = chunk.first_line;
    rows_ahead_ = 0;
    if (rows == 0) {
      if (!open_quote_) throw;
      std::size_t end = chunk.row_from(*open_quote_);
      while (end < chunk.text.size() && !is_line_end(chunk.text.data()[end])) ++end;
      end = std::min(end + 1, chunk.text.size());
      next_line_.pass({chunk.text.data(), end});
      give_back(chunk.text, end);
      throw unreadable_row(failure.what());
    }
    if (!open_quote_) last_failure_ = std::current_exception();
    give_back(chunk.text, 0);
    row_tally found = start(chunk);
    give_back(chunk.text, take_rows(chunk, found, rows).offset);
    return found.rows;
  }

  /// Counts the rows of the chunk's text after `from`, and reads more text as it needs it.
  [[gnu::noinline]] walk_end walk(text_chunk& chunk, row_tally& found, std::size_t const from,
                                  walk_goal const goal, line_counter lines) {
    scanner marks(chunk.text.data() + from, layout_->marks);
    std::uint64_t const watched = found.watches_blank_lines() ? ~std::uint64_t{0} : 0;
    std::string_view const header = layout_->header;
    // A block that holds the end of the last whole row.
    std::size_t last_block = from;
    std::uint64_t last_ends = 0;
    auto const row_start = [&] {
      return last_block + static_cast<std::size_t>(std::bit_width(last_ends));
    };
    std::size_t rows_at_tail_start = 0;

    for (bool more = true;;) {
      std::size_t at = from + marks.offset();
      if (at + block_bytes >= chunk.text.size()) more = extend(chunk.text);
      char const* const text = chunk.text.data();
      marks.rebase(text + from);
      // A line end needs the byte after it. At the end of the file, the scan runs into the padding.
      std::size_t const readable =
          std::min(chunk.text.size() + (more ? 0 : block_bytes + 1), at + 4096);
      std::size_t rows = found.rows;
      // Only a row with the header's byte at one distance from its end can repeat it.
      char const* const probed = text - header_distance_;
      char const header_byte = header.empty() ? '\n' : header[header.size() - header_distance_];
      // Once enough bytes have passed, the next row is the last.
      std::size_t const most =
          at < goal.bytes ? goal.most_rows : std::max(rows, goal.least_rows) + 1;
      bool has_probe_hit = false;
      for (; at + block_bytes < readable; at += block_bytes) {
        block_marks const block = marks.next_block();
        auto const ends = static_cast<std::size_t>(std::popcount(block.row_ends));
        std::uint64_t const suspects = block.row_ends & equal_bits(probed + at, header_byte);
        std::uint64_t const blank_lines =
            (block.line_ends ^ block.row_ends) & lines.ends_in(block) & watched;
        rows += ends;
        if ((suspects | blank_lines) != 0 || rows >= most) [[unlikely]] {
          has_probe_hit |= suspects != 0;
          found.rows = rows - ends;
          std::uint64_t const within =
              found.take_lines(at, block.line_ends, block.row_ends, row_start(), most);
          rows = found.rows;
          if (rows == most) {
            lines.pass(block, within);
            std::size_t const end = at + static_cast<std::size_t>(std::popcount(within));
            return {std::min(end, chunk.text.size()), lines, false};
          }
        }
        lines.pass(block, ~std::uint64_t{0});
        last_block = ends != 0 ? at : last_block;
        last_ends = ends != 0 ? block.row_ends : last_ends;
      }
      found.rows = rows;
      if (has_probe_hit && !header.empty())
        header_distance_ = header_distance_ % std::min(header.size(), block_bytes) + 1;

      if (marks.in_quotes()) open_quote_ = std::min(row_start(), chunk.text.size());
      if (!more && (marks.in_quotes() || ends_in_escape(chunk.text.view()))) {
        if (!marks.in_quotes() && found.rows != 0) --found.rows;  // the padding has ended it
        refuse_unended_row(chunk, std::min(row_start(), chunk.text.size()), marks.in_quotes());
      }
      if (std::min(at, chunk.text.size()) > row_start() + options_.limits.row_bytes + 1)
        refuse_long_row(chunk, row_start(), marks.has_content(), marks.in_quotes());
      open_quote_.reset();
      if (!more) return {chunk.text.size(), lines, true};
      if (rows <= goal.least_rows && row_start() > from + options_.limits.row_bytes && rows > 1)
        fail({input_.path(), ": the rows of .skip_footer take more than .limits.row_bytes"});
      if (rows - found.missing_rows > rows_at_tail_start + tail_rows()) {
        rows_at_tail_start = rows - found.missing_rows;
        tail_starts_ = {tail_starts_.later, row_start()};
      }
    }
  }

  /// Finds out how many rows follow the chunk, as far as that decides which of its own are kept.
  /// Once the end of the file is in sight, it looks for a footer.
  [[gnu::noinline]] void look_past(text_chunk& chunk, walk_end end, std::size_t rows_with_values) {
    rows_ahead_ -= std::min(rows_ahead_, rows_with_values);
    bool const knows_enough =
        rows_ahead_ >= tail_rows() || (rows_with_values == 0 && rows_ahead_ > skipped_footer());
    if (!sees_end_ && !knows_enough) {
      row_tally later(chunk, options_, end.offset, false);
      walk_goal const goal{skipped_footer(), tail_rows(), end.offset + sample_bytes};
      sees_end_ =
          end.is_end_of_file || walk(chunk, later, end.offset, goal, end.lines).is_end_of_file;
      rows_ahead_ = later.rows;
      if (sees_end_) {
        std::string_view const sample(sample_.data(), sample_.size() + (is_sample_whole_ ? 1 : 0));
        try {
          note_lines_ =
              footer_finder(chunk, options_, sample, is_sample_whole_).find(tail_starts_.earlier);
        } catch (footer_found const& footer) {
          refused_footer_ = footer.rows;
          last_failure_ = std::current_exception();
        }
      }
    }
    chunk.note_lines = note_lines_;
    chunk.skipped_footer = skipped_footer();
  }

  /// Takes off the rows of the footer, and rows with no value that no other row follows. Returns
  /// how many there were.
  [[gnu::noinline]] std::size_t drop_tail(growable<row_run>& runs) const {
    if (rows_ahead_ > skipped_footer()) return 0;
    std::size_t left = skipped_footer() - rows_ahead_;
    std::size_t dropped = 0;
    while (!runs.empty()) {
      row_run& last = runs[runs.size() - 1];
      if (left == 0 && (!last.is_missing || options_.keep_trailing_rows)) break;
      std::size_t const rows = last.is_missing ? 1 : std::min<std::size_t>(last.rows, left);
      left -= last.is_missing ? 0 : rows;
      dropped += rows;
      last.rows -= static_cast<std::uint32_t>(rows);
      if (last.rows == 0) runs.pop_back();
    }
    return dropped;
  }

  [[gnu::noinline]] void read_into(padded_text& text, std::size_t size) {
    std::size_t const got = input_.read(text.room(size), size);
    text.resize(text.size() + got);
    at_end_ = got < size;
  }

  /// The whole lines among the first `size` bytes of the file.
  [[gnu::cold]] std::string_view head(std::size_t size) {
    // Making room may lose the padding, which only a read puts back.
    if (!at_end_ && ahead_.size() < size) ahead_.room(size - ahead_.size());
    while (!at_end_ && ahead_.size() < size)
      read_into(ahead_, std::min(size - ahead_.size(), cut_sizes{}.read_bytes));
    if (at_end_ && ahead_.size() < size) return {ahead_.data(), ahead_.size() + 1};
    return whole_lines({ahead_.data(), size});
  }

  /// Tries again with four times the text.
  [[gnu::cold]] void look_for_header() {
    std::size_t const most = options_.limits.row_bytes + cut_sizes{}.read_bytes;
    std::string_view const lines =
        head(std::min(std::max(4 * ahead_.size(), cut_sizes{}.read_bytes), most));
    header_finder finder(lines, options_, wanted_, columns_, *layout_, input_);
    if (!finder.find(at_end_ || ahead_.size() == most, at_end_)) return;

    std::string_view const start = head(layout_->rows_start + sample_bytes);
    convention_finder(start, options_, *layout_).settle();
    taken_ = std::min(layout_->rows_start, ahead_.size());
    next_line_.pass({ahead_.data(), taken_});
    is_sample_whole_ = start.size() > ahead_.size();
    sample_.assign(
        {ahead_.data() + taken_, std::clamp(start.size(), taken_, ahead_.size()) - taken_});
    has_layout_ = true;
  }

  static std::string_view whole_lines(std::string_view text) {
    std::size_t size = 0;
    for (char const end : {'\n', '\r'}) {
      if (void const* const last = ::memrchr(text.data() + size, end, text.size() - size))
        size = static_cast<std::size_t>(static_cast<char const*>(last) - text.data()) + 1;
    }
    return text.substr(0, size);
  }

  [[nodiscard, gnu::cold]] bool ends_in_escape(std::string_view text) const {
    if (!layout_->marks.escapes_everywhere()) return false;
    std::size_t const escapes = text.size() - (text.find_last_not_of(layout_->marks.escape) + 1);
    return escapes % 2 == 1;
  }

  [[noreturn, gnu::cold]] static void refuse_unended_row(text_chunk const& chunk, std::size_t start,
                                                         bool in_quotes) {
    fail({chunk.describe(
        start, {},
        in_quotes ? join({unclosed_quote_cause, quote_advice}) : "the file ends in an escape")});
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
  std::span<column_spec const> columns_;
  cut_sizes sizes_;
  std::shared_ptr<layout> layout_ = std::make_shared<layout>();
  bool has_layout_ = false;
  std::size_t header_distance_ = 1;
  /// The first rows, which show what a footer would sum up.
  padded_text sample_;
  bool is_sample_whole_ = false;

  /// Text that has been read, of which the first `taken_` bytes are in chunks.
  padded_text ahead_;
  std::size_t taken_ = 0;
  bool at_end_ = false;
  line_counter next_line_;
  /// It ends the file, after the rows before it. A footer that was refused has so many rows.
  std::exception_ptr last_failure_;
  std::size_t refused_footer_ = 0;
  /// Where the row starts whose open quote has just been refused.
  std::optional<std::size_t> open_quote_;

  /// At least this many rows with values follow the last chunk; just as many if `sees_end_`.
  std::size_t rows_ahead_ = 0;
  bool sees_end_ = false;
  tail_starts tail_starts_;
  growable<std::uint64_t> note_lines_;
};

}  // namespace sinter::detail::csv
