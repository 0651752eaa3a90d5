#pragma once

#include <sinter/core/element.hpp>
#include <sinter/core/error.hpp>
#include <sinter/io/csv/advice.hpp>
#include <sinter/io/csv/column_fields.hpp>
#include <sinter/io/csv/layout.hpp>
#include <sinter/io/csv/options.hpp>
#include <sinter/io/csv/raw_rows.hpp>
#include <sinter/io/files/input.hpp>

#include <span>
#include <string>
#include <vector>

// Finds a file's header and dialect.

namespace sinter::detail::csv {

inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

/// A row that may be the header, split by one separator.
struct split_row {
  char separator = ',';
  /// Without their quotes. None if the text holds no whole row.
  std::vector<std::string> fields;
  /// The fields up to the last that is not empty.
  std::size_t named = 0;
  std::size_t start = 0;
  std::size_t end = 0;
  /// How many of the pipeline's columns it names.
  std::size_t matches = 0;
  bool is_comment = false;
  bool is_quoted = true;
  bool has_number = false;
};

class header_finder {
 public:
  /// The header must be among this many lines.
  static constexpr int most_lines = 200;

  /// `head` is whole lines from the start of a file, and is readable for a block beyond its end.
  /// `columns` are those of the whole pipeline, of which this pass reads `wanted`.
  header_finder(std::string_view head, csv_options const& options,
                std::span<column_spec const> wanted, std::span<column_spec const> columns,
                layout& found, input_stream const& input)
      : head_(head),
        options_(options),
        wanted_(wanted),
        columns_(columns),
        found_(found),
        input_(input) {}

  /// False if it needs more of the file. With `is_last_try` it fails instead.
  [[gnu::cold]] bool find(bool is_last_try, bool is_whole_file) {
    is_last_try_ = is_last_try;
    is_whole_file_ = is_whole_file;
    found_.has_null_mark =
        options_.escape != 0 && options_.quote.value_or(no_quote) == no_quote && has_null_mark();
    found_.marks = {',', options_.quote.value_or(found_.has_null_mark ? no_quote : '"'),
                    options_.escape, options_.comment};
    std::size_t at = head_.starts_with(byte_order_mark) ? byte_order_mark.size() : 0;
    for (std::size_t line = 0; line < options_.skip && at < head_.size(); ++line)
      at = next_line(at);
    return options_.names.empty() ? find_header(at) : take_names(at);
  }

 private:
  /// No wanted name is longer, so the rest of a longer field need not be looked at.
  static constexpr std::size_t most_name_bytes = 4096;
  static constexpr std::size_t nowhere = std::string_view::npos;

  [[nodiscard, gnu::cold]] std::size_t next_line(std::size_t at) const {
    for (; at < head_.size(); at += block_bytes) {
      std::uint64_t const ends =
          bits_of(head_.data() + at, '\r') | bits_of(head_.data() + at, '\n');
      if (ends == 0) continue;
      at += static_cast<std::size_t>(std::countr_zero(ends));
      break;
    }
    if (at + 1 >= head_.size()) return head_.size();
    return at + (head_[at] == '\r' && head_[at + 1] == '\n' ? 2 : 1);
  }

  [[nodiscard]] std::string_view between(std::size_t start, std::size_t end) const {
    return {head_.data() + start, std::min(end, head_.size()) - start};
  }

  [[nodiscard, gnu::cold]] std::string_view separators() const {
    if (options_.separator != 0) return {&options_.separator, 1};
    return options_.decimal == ',' || options_.thousands == ',' ? ";\t|," : ",;\t|";
  }

  /// Whether some field is `\N`, which marks the text format of PostgreSQL and MySQL.
  [[nodiscard, gnu::cold]] bool has_null_mark() const {
    auto const is_edge = [&](char byte) {
      return is_line_end(byte) || contains(separators(), byte);
    };
    for (std::size_t at = 0; at + 2 < head_.size(); ++at) {
      if (head_[at] != options_.escape || head_[at + 1] != 'N') continue;
      if ((at == 0 || is_edge(head_[at - 1])) && is_edge(head_[at + 2])) return true;
    }
    return false;
  }

  [[nodiscard]] dialect with(char separator) const {
    return {separator, found_.marks.quote, found_.marks.escape, found_.marks.comment,
            options_.separator == ' '};
  }

  /// The first row from `at` on that is not blank. NumPy writes its header as a comment, so a
  /// comment is split too.
  [[gnu::cold]] split_row split(std::size_t at, char separator) {
    input_.stop_if_interrupted();
    dialect marks = with(separator);
    marks.comment = 0;
    raw_rows rows(head_, at, marks);
    bool const is_whole = rows.next(options_.limits.columns);
    work_ += rows.work();
    if (rows.is_too_wide(options_.limits.columns)) too_wide_at_ = rows.start();
    split_row row{.separator = separator, .fields = {}, .start = rows.start(), .end = rows.end()};
    if (!is_whole) return row;
    row.is_comment =
        !rows[0].empty() && rows[0][0] == (options_.comment != 0 ? options_.comment : '#');
    // A column of row numbers is often called "#".
    if (options_.comment == 0 && separator != ' ' && rows[0] == "#" && rows.size() > 1)
      row.is_comment = false;
    std::size_t const first =
        row.is_comment && separator == ' ' && rows[0].size() == 1 && rows.size() > 1 ? 1 : 0;
    char spare[most_name_bytes];
    for (std::size_t i = first; i < rows.size(); ++i) {
      std::string_view field = rows[i];
      field.remove_suffix(field.size() - std::min(field.size(), most_name_bytes));
      row.is_quoted &= marks.is_quoted(field);
      if (marks.is_quoted(field)) marks.unquote(field, spare);
      row.has_number |= is_number(field);
      row.fields.emplace_back(field);
    }
    row.named = rows.used() - first;
    row.matches = count_matches(row.fields);
    if (row.is_comment && first == 0) drop_comment_mark(row);
    return row;
  }

  /// Unless the mark belongs to the first name.
  [[gnu::cold]] void drop_comment_mark(split_row& row) const {
    std::string first(trimmed(row.fields[0].c_str() + 1));
    first.swap(row.fields[0]);
    std::size_t const matches = count_matches(row.fields);
    if (matches < row.matches) first.swap(row.fields[0]);
    row.matches = std::max(row.matches, matches);
  }

  [[nodiscard, gnu::cold]] std::size_t count_matches(std::vector<std::string> const& names) const {
    return columns_.size() - static_cast<std::size_t>(columns_lacking(names, columns_).size());
  }

  /// False only if the text has none of the names, in any case. That spares splitting it.
  [[gnu::cold]] static bool mentions_any(std::string_view text,
                                         growable<std::string_view> const& names) {
    if (names.size() > 8) return true;
    for (std::string_view name : names) {
      name = trimmed(name);
      if (name.empty() || contains(name, '"')) return true;
      for (std::size_t at = 0; at + name.size() <= text.size(); ++at) {
        if ((text[at] | 0x20) == (name[0] | 0x20) &&
            equal_ignoring_case({text.data() + at, name.size()}, name))
          return true;
      }
    }
    return false;
  }

  /// The row at `at`, split in the way that finds the most names, and then the most fields.
  [[gnu::cold]] split_row best_split(std::size_t at, std::string_view candidates) {
    too_wide_at_ = nowhere;
    split_row best = split(at, candidates[0]);
    for (char const separator : std::string_view(candidates.data() + 1, candidates.size() - 1)) {
      if (best.fields.size() > 1 && !contains(between(at, best.end), separator)) continue;
      split_row row = split(at, separator);
      if (row.matches > best.matches ||
          (row.matches == best.matches && row.fields.size() > best.fields.size()))
        best = std::move(row);
    }
    if (best.matches != columns_.size() || columns_.empty()) refuse_if_too_wide();
    return best;
  }

  /// A title or a summary can hold as many of the names as the header below it, if few are wanted.
  /// Rows between the two that may be data speak against that.
  static bool is_title(split_row const& above, split_row const& below, bool is_next,
                       bool follows_blank) {
    bool const is_wider = below.named > above.named;
    bool const is_summary = above.has_number && !below.has_number;
    if (above.is_comment && !below.is_comment && is_next && !below.has_number) return true;
    return (is_wider && (is_next || follows_blank || is_summary)) || (is_summary && follows_blank);
  }

  /// The row among the first lines that names the most columns.
  [[gnu::cold]] split_row search(std::size_t at, std::string_view candidates) {
    split_row best;
    bool is_next = false;
    growable<std::string_view> lacking;
    // Quotes can make each line's row reach far past the next line. That must not take long.
    std::size_t const most_work = work_ + 12 * head_.size() + (std::size_t{1} << 20U);
    for (lines_ = 0; lines_ < most_lines && at < head_.size() && work_ < most_work; ++lines_) {
      if (columns_.empty() && !best.fields.empty()) break;
      raw_rows rows(head_, at, with(best.separator));
      bool const is_below = best.matches != 0 && rows.next();
      work_ += rows.work();
      if (!is_below && best.matches != 0 && best.matches == columns_.size()) break;
      bool const follows_blank = is_below && rows.follows_blank();
      if (is_below && !is_next && !follows_blank && !best.has_number &&
          !mentions_any(rows.text(), lacking)) {
        at = rows.end();
        continue;
      }
      split_row row = best_split(is_below ? rows.start() : at, candidates);
      if (row.fields.empty() && unfinished_ == nowhere && !is_blank(head_[at])) unfinished_ = at;
      // A title may have a stray quote, but below a header a row may span lines.
      bool const is_row =
          (best.matches != 0 || row.matches != 0) && !row.fields.empty() && !row.is_comment;
      at = is_row ? row.end : next_line(std::max(at, row.start));
      if (row.fields.empty()) continue;
      bool const is_better = row.matches > best.matches || best.fields.empty() ||
                             (row.matches == best.matches && row.matches != 0 &&
                              is_title(best, row, is_next, follows_blank));
      is_next = is_better || (is_next && row.is_comment);
      if (!is_better) continue;
      best = std::move(row);
      lacking = columns_lacking(best.fields, columns_);
    }
    reached_ = at;
    return best;
  }

  [[gnu::cold]] bool find_header(std::size_t at) {
    split_row best = search(at, separators());
    bool const is_complete = best.matches == columns_.size() && !best.fields.empty();
    if (!is_complete && !is_last_try_ && (lines_ < most_lines || best.fields.empty())) return false;
    bool const ran_out = unfinished_ != nowhere || reached_ >= head_.size() || best.fields.empty();
    if (best.matches == 0 && !columns_.empty() && options_.separator == 0) {
      split_row const spaced = search(at, " ");
      // The words of one name, such as "full name", are no columns.
      bool const is_sure = spaced.matches > 1 || spaced.is_quoted || spaced.is_comment;
      if (spaced.matches != 0 && is_spaced(spaced, is_sure))
        return accept(spaced, spaced.fields, true);
    }
    if (!is_complete && is_last_try_ && best.matches == 0 && ran_out)
      refuse_if_endless(unfinished_ != nowhere ? unfinished_ : reached_);
    if (best.fields.empty()) fail({found_.path, ": the file is empty, so it has no header"});
    return accept(best, best.fields, true);
  }

  /// Whether one space separates the fields of the rows from `first` on. Columns that are lined up
  /// could hide gaps, so they need the user's word.
  [[nodiscard, gnu::cold]] bool is_spaced(split_row const& first, bool is_sure) const {
    std::size_t words = 0;
    for (std::string const& field : first.fields) words += field.empty() ? 0U : 1U;
    bool const has_header = options_.names.empty();
    std::size_t fields = has_header ? first.named : options_.names.size();
    is_sure &= has_header ? words + 1 >= fields : fits_names(first);
    dialect marks = with(' ');
    raw_rows rows(head_, first.end, marks);
    for (int count = 0; count < 20 && rows.next(); ++count) {
      if (count == 0 && first.is_quoted && rows.size() == fields + 1) ++fields;  // R's row names
      bool const is_repeat = rows.text() == between(first.start, first.end - 1);
      is_sure &= is_repeat || (rows.used() <= fields && fields <= rows.size());
    }
    marks.is_aligned = true;
    raw_rows aligned(head_, has_header || first.is_comment ? first.end : first.start, marks);
    if (is_sure || !aligned.next() || aligned.size() != (has_header ? words : fields))
      return is_sure;
    fail({place(first.start),
          ": the row has no separator but spaces; if they line up its columns, set ",
          setting(".separator", ' ')});
  }

  /// Whether a row has a field for each of `.names`, and no text past them.
  [[nodiscard]] bool fits_names(split_row const& row) const {
    return row.named <= options_.names.size() && options_.names.size() <= row.fields.size();
  }

  [[gnu::cold]] bool take_names(std::size_t at) {
    std::vector<std::string> const& names = options_.names;
    std::size_t first = at;
    if (raw_rows rows(head_, at, with(separators()[0])); options_.comment != 0)
      first = rows.next() ? rows.start() : rows.end();
    split_row chosen;
    for (char const separator : separators()) {
      split_row row = split(first, separator);
      if (fits_names(row) && fits_names(chosen) && names.size() > 1) {
        fail({place(row.start), ": the row splits into ", std::to_string(names.size()),
              " fields at both ", excerpt({&chosen.separator, 1}), " and ",
              excerpt({&separator, 1}), "; set .separator"});
      }
      if (!fits_names(chosen) && (fits_names(row) || row.fields.size() > chosen.fields.size()))
        chosen = std::move(row);
    }
    if (chosen.fields.size() < names.size()) refuse_if_too_wide();
    if (chosen.fields.empty() && !is_last_try_) return false;
    if (chosen.fields.empty() && !is_whole_file_) refuse_if_endless(at);
    if (chosen.fields.size() == 1 && names.size() > 1 && options_.separator == 0 &&
        !options_.short_rows) {
      split_row row = split(first, ' ');
      bool const is_data = row.has_number || row.is_quoted || row.matches > 1;
      if (is_data && is_spaced(row, true)) chosen = std::move(row);
    }
    bool const is_short = chosen.fields.size() < names.size() && !options_.short_rows;
    if (!chosen.fields.empty() && (is_short || chosen.named > names.size())) {
      fail({place(chosen.start), ": expected the ", std::to_string(names.size()),
            " fields of .names, found ", std::to_string(chosen.fields.size()),
            "; if this line is no data, drop it with .skip",
            is_short && chosen.fields.size() > 1
                ? "; if rows may leave out their last fields, set .short_rows = true"
                : "",
            advice_for_row(between(chosen.start, chosen.end), with(chosen.separator))});
    }
    bool is_header = chosen.fields.size() >= names.size();
    for (std::size_t i = 0; is_header && i < names.size(); ++i)
      is_header = equal_ignoring_case(chosen.fields[i], names[i]);
    if (!is_header) chosen.end = at;
    if (!is_header && options_.skip == 1) note_skipped_header(chosen.separator, at);
    return accept(chosen, names, is_header);
  }

  /// `.names` may replace a header, which joined files repeat all the same.
  [[gnu::cold]] void note_skipped_header(char separator, std::size_t rows_start) {
    split_row const row =
        split(head_.starts_with(byte_order_mark) ? byte_order_mark.size() : 0, separator);
    found_.is_header_skipped = fits_names(row) && !row.has_number && row.end <= rows_start;
    if (found_.is_header_skipped) found_.header = between(row.start, row.end - 1);
  }

  /// R writes the name of each row first, and gives that column no name.
  [[nodiscard, gnu::cold]] bool has_row_names(split_row const& header) const {
    raw_rows rows(head_, header.end, found_.marks);
    if (!header.is_quoted || !rows.next()) return false;
    return found_.marks.is_quoted(rows[0]) && rows.size() == header.fields.size() + 1 &&
           rows.used() == rows.size();
  }

  [[gnu::cold]] bool accept(split_row const& row, std::vector<std::string> const& names,
                            bool is_header) {
    found_.marks = with(row.separator);
    found_.rows_start = row.end;
    if (is_header) found_.header = between(row.start, row.end - 1);
    std::size_t const first = is_header && has_row_names(row) ? 1 : 0;
    found_.fields = first + std::max(names.size(), row.fields.size());
    found_.named_fields = first + (options_.names.empty() ? row.named : names.size());

    bool const has_header = options_.names.empty();
    std::string advice =
        has_header && row.matches == 0 ? "; if the file has no header, give .names" : "";
    if (!arrow_io::is_utf8(found_.header)) advice += join({"; ", not_utf8_cause});
    if (options_.escape == 0 && row.matches == 0 && contains(head_, "\\\""))
      advice += escape_advice;
    column_placer(names, first, found_, has_header ? place(row.start) : found_.path, advice)
        .place(options_, wanted_, columns_);
    return true;
  }

  [[gnu::cold]] void refuse_if_too_wide() const {
    if (too_wide_at_ != nowhere)
      fail({place(too_wide_at_), ": ", too_many_columns(options_.limits)});
  }

  [[gnu::cold]] void refuse_if_endless(std::size_t at) const {
    if (!is_whole_file_) fail({place(at), ": ", row_too_long(options_.limits, true)});
    if (unfinished_ != nowhere && found_.marks.quote != 0 &&
        contains(between(at, nowhere), found_.marks.quote))
      fail({place(at), ": ", unclosed_quote_cause, quote_advice});
  }

  [[nodiscard, gnu::cold]] std::string place(std::size_t offset) const {
    return join({found_.path, ", line ", std::to_string(line_at(head_, offset))});
  }

  std::string_view head_;
  csv_options const& options_;
  std::span<column_spec const> wanted_;
  std::span<column_spec const> columns_;
  layout& found_;
  input_stream const& input_;
  bool is_last_try_ = false;
  bool is_whole_file_ = false;
  /// The bytes that have been scanned.
  std::size_t work_ = 0;
  /// How far the last search went.
  int lines_ = 0;
  std::size_t reached_ = 0;
  /// The first row that has no end in the head, and the last that had too many fields.
  std::size_t unfinished_ = nowhere;
  std::size_t too_wide_at_ = nowhere;
};

}  // namespace sinter::detail::csv
