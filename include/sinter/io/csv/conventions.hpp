#pragma once

#include <sinter/io/csv/advice.hpp>
#include <sinter/io/csv/layout.hpp>
#include <sinter/io/csv/raw_rows.hpp>

#include <string>
#include <string_view>

// Works out from a file's first rows how its writer spelt values: the decimal mark, and what its
// quotes mean. An option that is set overrides the evidence.

namespace sinter::detail::csv {

/// The rows that are evidence lie within this many bytes after the header.
inline constexpr std::size_t sample_bytes = std::size_t{64} << 10U;

constexpr bool holds_numbers(element_type type) {
  return (type >= element_type::int8 && type <= element_type::uint64) ||
         type == element_type::float32 || type == element_type::float64;
}

class convention_finder {
 public:
  /// `head` is the start of the file, with the rows that are evidence.
  [[gnu::cold]] convention_finder(std::string_view head, csv_options const& options, layout& file)
      : head_(head), options_(options), file_(file), marks_(file.marks), quoting_(file.fields) {}

  [[gnu::cold]] void settle() {
    bool const allows_either = marks_.separator == ';' || options_.thousands != 0;
    file_.decimal = stated_decimal(options_) != 0 || allows_either ? stated_decimal(options_) : '.';
    read_sample();
    if (file_.decimal == 0) file_.seen_decimal = file_.shown_decimal;

    bool const is_inferred = !options_.quote && marks_.quote != 0;
    if (is_inferred && marks_.escape == 0) refuse_if_from_spark();
    file_.quoted_empty_is_missing = is_inferred && is_all_quoted_ && has_quoted_number_;
    file_.quotes_everything =
        is_inferred && is_all_quoted_ && (has_quoted_number_ || file_.has_quoted_header);
    for (std::size_t field = 0; is_inferred && field < file_.fields; ++field)
      file_.columns[field].bare_na_is_missing =
          quoting_[field].has_needless && !quoting_[field].has_bare_text;
    file_.doubts_quotes = is_inferred && !shows_quoting_ && !file_.has_quoted_header &&
                          file_.fields > 1 && marks_.separator != ' ';
    file_.doubts_escapes =
        is_inferred && marks_.escape != 0 && marks_.separator == '\t' && !has_quotes_;
    file_.has_plain_text =
        options_.trim && marks_.escape == 0 && (marks_.quote == '"' || marks_.quote == 0);
  }

 private:
  struct field_quoting {
    bool has_needless = false;
    bool has_bare_text = false;
  };

  /// A few rows show how a writer quotes. Rarer evidence is worth looking for in all of them.
  [[gnu::cold]] void read_sample() {
    constexpr int few_rows = 32;
    if (!file_.header.empty() && !file_.is_header_skipped) note_header();
    bool const has_backslash = contains(head_, '\\');
    raw_rows rows(head_, file_.rows_start, marks_);
    for (int count = 0; rows.next(); ++count) {
      bool const seeks_mark = file_.decimal == 0 && file_.shown_decimal == 0;
      if (count >= few_rows && !has_backslash && !seeks_mark && !is_all_quoted_) return;
      if (rows.text() == file_.header) continue;
      for (std::size_t field = 0; field < std::min(rows.size(), file_.fields); ++field) {
        note_quoting(rows[field], field);
        if (holds_numbers(file_.columns[field].type)) note_number(rows[field]);
        if (rows[field] == "\\N" && file_.columns[field].type == element_type::string)
          refuse_null_mark(rows.start());
      }
    }
  }

  [[gnu::cold]] void note_header() {
    raw_rows header(head_, file_.rows_start - 1 - file_.header.size(), marks_);
    if (!header.next() || header.end() != file_.rows_start) return;  // it is a comment
    std::size_t field = file_.fields - std::min(file_.fields, header.size());
    for (std::string_view const name : header.fields()) {
      if (field < file_.fields) note_quoting(name, field++);
      file_.has_quoted_header |= marks_.is_needlessly_quoted(name);
    }
    file_.has_quoted_header &= is_all_quoted_;
  }

  [[gnu::cold]] void note_quoting(std::string_view text, std::size_t field) {
    field_quoting& column = quoting_[field];
    if (!marks_.is_quoted(text)) {
      is_all_quoted_ &= field >= file_.named_fields;
      column.has_bare_text |= !text.empty() && text != "NA";
      return;
    }
    has_quotes_ = true;
    note_backslashes(text);
    column.has_needless = column.has_needless || marks_.is_needlessly_quoted(text);
    if (shows_quoting_ || contains(text, '\n') || contains(text, '\r')) return;
    shows_quoting_ =
        contains(text, marks_.separator) || contains(marks_.inside(text), marks_.quote);
  }

  /// Inside quotes, Spark doubles every backslash, and never a quote.
  [[gnu::cold]] void note_backslashes(std::string_view quoted) {
    for (std::size_t at = 1; at + 1 < quoted.size() && may_be_from_spark_; ++at) {
      if (quoted[at] != '\\' && quoted[at] != '"') continue;
      may_be_from_spark_ = quoted[at] == '\\' && quoted[at + 1] == '\\';
      if (doubled_backslash_ == nullptr) doubled_backslash_ = quoted.data();
      ++at;
    }
  }

  /// Two backslashes are valid RFC 4180, so the file must also be named as Spark's are, or lack a
  /// header as they do.
  [[gnu::cold]] void refuse_if_from_spark() const {
    std::string_view const name = file_.path.c_str() + (file_.path.rfind('/') + 1);
    if (!may_be_from_spark_ || doubled_backslash_ == nullptr ||
        (!file_.header.empty() && !name.starts_with("part-")))
      return;
    auto const offset = static_cast<std::size_t>(doubled_backslash_ - head_.data());
    fail(
        {file_.path, ", line ", std::to_string(line_at(head_, offset)),
         R"(: backslashes inside quotes are doubled, as Spark writes them; set .escape = '\\', or )"
         R"(.quote = '"' if they are text)"});
  }

  [[gnu::cold]] void note_number(std::string_view field) {
    std::string_view const plain =
        without_decoration(marks_.inside(field), options_.thousands, currency_of(options_), room_);
    has_quoted_number_ = has_quoted_number_ || (marks_.is_quoted(field) && is_number(plain));
    if (file_.shown_decimal != 0) return;
    char const mark = file_.decimal == 0 && contains(plain, ',') ? ',' : '.';
    bool const has_fraction = contains(plain, mark) && !plain.ends_with(mark) && is_number(plain);
    if (has_fraction && !could_group_thousands(plain, mark)) file_.shown_decimal = mark;
  }

  [[gnu::cold]] void refuse_null_mark(std::size_t row_start) const {
    if (options_.escape != 0 || options_.quote) return;
    for (missing_marker const& marker : options_.missing) {
      if (marker.text == "\\N") return;
    }
    fail(
        {file_.path, ", line ", std::to_string(line_at(head_, row_start)),
         R"(: '\N' is how PostgreSQL and MySQL write a missing value; set .escape = '\\', or list it )"
         R"(in .missing, or set .quote = '"' if it is text)"});
  }

  std::string_view head_;
  csv_options const& options_;
  layout& file_;
  dialect const& marks_;
  fixed_array<field_quoting> quoting_;
  bool is_all_quoted_ = true;
  bool has_quotes_ = false;
  bool has_quoted_number_ = false;
  /// Some field on one line has a separator or a quote inside its quotes.
  bool shows_quoting_ = false;
  bool may_be_from_spark_ = true;
  /// The first field that has one.
  char const* doubled_backslash_ = nullptr;
  std::string room_;
};

/// Whether a row spans lines which would each be a whole row if quotes were plain text. Commas are
/// common in prose, so with them a later line must also have a number in its place, or a lone
/// quote.
[[gnu::cold]] inline bool joins_whole_rows(std::string_view row, layout const& file) {
  char const separator = file.marks.separator;
  bool is_likely = separator != ',';
  int lines = 0;
  while (!row.empty()) {
    std::string_view line(row.data(), std::min(row.find_first_of("\r\n"), row.size()));
    row.remove_prefix(std::min(line.size() + 1, row.size()));
    if (trimmed(line).empty()) continue;
    if (count_of(line, separator) + 1 != file.fields) return false;
    ++lines;
    for (field_facts const& column : file.columns) {
      std::string_view const field = trimmed(take_until(line, separator));
      bool const has_word = field.size() > 2 && lower(field[0]) >= 'a' && !is_missing_word(field);
      if (holds_numbers(column.type) && (has_word || contains(field, file.marks.quote)))
        return false;
      is_likely |= lines > 1 && ((holds_numbers(column.type) && is_number(field)) || field == "\"");
    }
  }
  return lines > 1 && is_likely;
}

}  // namespace sinter::detail::csv
