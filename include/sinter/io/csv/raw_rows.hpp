#pragma once

#include <sinter/core/growable.hpp>
#include <sinter/io/csv/scanner.hpp>

#include <string_view>

namespace sinter::detail::csv {

/// Goes through the rows of some text one by one, for the rules that look at only a few.
class raw_rows {
 public:
  /// A row must end within `text`, which is readable for a block beyond that.
  [[gnu::cold]] raw_rows(std::string_view text, std::size_t from, dialect const& marks)
      : text_(text), from_(from), marks_(marks), scanner_(text.data() + from, marks_), end_(from) {}
  raw_rows(raw_rows const&) = delete;
  raw_rows& operator=(raw_rows const&) = delete;

  /// Moves to the next row that is not blank. False if there is none, or it has too many fields.
  [[gnu::noinline]] bool next(std::size_t most_fields = 1'000'000) {
    fields_.clear();
    follows_blank_ = false;
    start_ = end_;
    for (std::size_t begin = start_;; begin = end_) {
      if (!find_mark()) return false;
      std::uint64_t const bit = pending_ & -pending_;
      pending_ ^= bit;
      std::size_t const at = block_start_ + static_cast<std::size_t>(std::countr_zero(bit));
      if (at >= text_.size()) return false;
      end_ = at + 1;
      std::string_view const field = trimmed({text_.data() + begin, at - begin});
      bool const is_padding = field.empty() && marks_.is_aligned;
      if (!is_padding && !is_too_wide(most_fields)) fields_.push_back(field);
      if ((block_.row_ends & bit) != 0) return !is_too_wide(most_fields);
      if ((block_.line_ends & bit) == 0) continue;
      follows_blank_ |= at != start_ || at == 0 || text_[at - 1] != '\r' || text_[at] != '\n';
      fields_.clear();
      start_ = end_;
    }
  }

  /// Trimmed, with their quotes.
  [[nodiscard]] growable<std::string_view> const& fields() const { return fields_; }
  [[nodiscard]] std::size_t size() const { return static_cast<std::size_t>(fields_.size()); }
  [[nodiscard]] std::string_view operator[](std::size_t index) const {
    return fields_.data()[index];
  }
  /// The fields up to the last that is not empty.
  [[nodiscard, gnu::cold]] std::size_t used() const {
    std::size_t count = size();
    while (count != 0 && marks_.is_void((*this)[count - 1])) --count;
    return count;
  }
  [[nodiscard]] bool is_too_wide(std::size_t most_fields) const { return size() > most_fields; }
  [[nodiscard]] bool follows_blank() const { return follows_blank_; }

  [[nodiscard]] std::size_t start() const { return start_; }
  /// The offset after the first byte of its line end.
  [[nodiscard]] std::size_t end() const { return end_; }
  [[nodiscard]] std::string_view text() const { return {text_.data() + start_, end_ - 1 - start_}; }
  /// The bytes that have been looked at.
  [[nodiscard]] std::size_t work() const { return scanner_.offset(); }

 private:
  bool find_mark() {
    while (pending_ == 0) {
      block_start_ = from_ + scanner_.offset();
      if (block_start_ >= text_.size()) return false;
      block_ = scanner_.next_block();
      pending_ = block_.separators | block_.line_ends;
    }
    return true;
  }

  std::string_view text_;
  std::size_t from_;
  dialect marks_;
  scanner scanner_;
  block_marks block_{};
  std::size_t block_start_ = 0;
  /// The separators and line ends of the block that have not been passed.
  std::uint64_t pending_ = 0;
  growable<std::string_view> fields_;
  std::size_t start_ = 0;
  std::size_t end_;
  bool follows_blank_ = false;
};

/// The line of an offset in text that starts on the line `first`.
[[gnu::cold]] inline std::uint64_t line_at(std::string_view text, std::size_t offset,
                                           line_counter first = {}) {
  first.pass({text.data(), std::min(offset, text.size())});
  return first.line;
}

}  // namespace sinter::detail::csv
