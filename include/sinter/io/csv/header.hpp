#pragma once

#include <sinter/core/element.hpp>
#include <sinter/core/error.hpp>
#include <sinter/io/csv/layout.hpp>
#include <sinter/io/csv/name_matcher.hpp>
#include <sinter/io/csv/options.hpp>
#include <sinter/io/csv/values.hpp>
#include <sinter/io/files/input.hpp>

#include <optional>
#include <span>
#include <string>
#include <vector>

// Works out from the start of a file how to read the rest.

namespace sinter::detail::csv {

/// The first row of some text, split by one separator.
struct split_row {
  char separator = ',';
  std::vector<std::string> fields;
  std::size_t start = 0;
  std::size_t end = 0;

  [[nodiscard]] std::size_t named_fields() const {
    std::size_t count = fields.size();
    while (count != 0 && fields[count - 1].empty()) --count;
    return count;
  }
};

class header_finder {
 public:
  /// The header must be among this many lines.
  static constexpr int most_lines = 200;

  /// `head` is whole lines from the start of a file, and is readable for a block beyond its end.
  header_finder(std::string_view head, csv_options const& options,
                std::span<column_spec const> wanted, layout& found, input_stream const& input)
      : head_(head), options_(options), wanted_(wanted), found_(found), input_(input) {}

  /// False if it needs more of the file. With `is_last_try` it fails instead.
  [[gnu::cold]] bool find(bool is_last_try, bool is_whole_file) {
    is_whole_file_ = is_whole_file;
    std::size_t at = head_.starts_with("\xEF\xBB\xBF") ? 3 : 0;
    for (std::size_t line = 0; line < options_.skip && at < head_.size(); ++line)
      at = next_line(at);
    return options_.names.empty() ? find_header(at, is_last_try) : take_names(at, is_last_try);
  }

 private:
  /// No wanted name is longer, so the rest of a longer field need not be looked at.
  static constexpr std::size_t most_name_bytes = 4096;

  [[nodiscard]] std::size_t next_line(std::size_t at) const {
    for (; at < head_.size(); at += block_bytes) {
      std::uint64_t const ends =
          equal_bits(head_.data() + at, '\r') | equal_bits(head_.data() + at, '\n');
      if (ends == 0) continue;
      at += static_cast<std::size_t>(std::countr_zero(ends));
      break;
    }
    if (at >= head_.size()) return head_.size();
    return at + (head_.substr(at, 2) == "\r\n" ? 2 : 1);
  }

  [[nodiscard]] std::string_view separators() const {
    if (options_.separator != 0) return {&options_.separator, 1};
    return options_.decimal == ',' ? ";\t|," : ",;\t|";
  }

  /// The first row from `at` on that is not blank. It has no fields if the head holds no such row.
  [[gnu::cold]] split_row split(std::size_t at, char separator) {
    input_.stop_if_interrupted();
    split_row row{separator, {}, at, at};
    // Rows of separators above the header are in the index too.
    std::size_t const most = std::min(options_.limits.columns, head_.size()) + 65536;
    bool const ends = index_.build(head_.data(), at, head_.size(), separator, 1, most) == 1 &&
                      index_.end() <= head_.size();
    work_ += (ends ? index_.end() : head_.size()) - at;
    for (std::size_t i = 0; ends && i < index_.fields(); ++i) add_field(row, index_.bounds() + i);
    row.end = ends ? index_.end() : at;
    if (index_.fields() >= most || row.fields.size() > options_.limits.columns) {
      too_wide_at_ = row.start;
      row.fields.clear();
    }
    return row;
  }

  [[gnu::cold]] void add_field(split_row& row, std::uint32_t const* bounds) const {
    std::size_t begin = std::uint32_t{bounds[0] + 1};
    for (; begin < bounds[1] && is_blank(head_[begin]); ++begin) {
      // A line end before the first text means that the earlier fields were a row of separators.
      if (head_[begin] == '\r' || head_[begin] == '\n') row.fields.clear();
    }
    if (row.fields.empty()) row.start = begin;
    std::string raw(head_.substr(begin, std::min(bounds[1] - begin, most_name_bytes)));
    field_text field{raw.data(), raw.data() + raw.size()};
    field.trim();
    if (field.is_quoted()) field.unquote();
    row.fields.emplace_back(field.view());
  }

  void refuse_if_too_wide() const {
    if (too_wide_at_) fail({place(*too_wide_at_), ": ", too_many_columns(options_.limits)});
  }

  void refuse_if_endless(std::size_t at) const {
    if (!is_whole_file_) fail({place(at), ": ", row_too_long(options_.limits, true)});
    if (head_.find('"', at) != std::string_view::npos)
      fail({place(at), ": a quote in this row is never closed"});
  }

  [[nodiscard, gnu::cold]] std::size_t count_wanted(std::vector<std::string> const& names) const {
    name_matcher matcher(names);
    std::size_t count = 0;
    for (column_spec const& column : wanted_)
      count += matcher.find(column.name) != name_matcher::absent ? 1U : 0U;
    return count;
  }

  /// The row at `at`, split in the way that finds the most wanted names, and then the most fields.
  [[gnu::cold]] std::pair<split_row, std::size_t> best_split(std::size_t at) {
    std::pair<split_row, std::size_t> best;
    for (char const separator : separators()) {
      split_row row = split(at, separator);
      std::size_t const count = count_wanted(row.fields);
      if (count > best.second ||
          (count == best.second && row.fields.size() > best.first.fields.size())) {
        best = {std::move(row), count};
      }
    }
    return best;
  }

  [[gnu::cold]] bool find_header(std::size_t at, bool is_last_try) {
    std::pair<split_row, std::size_t> closest;
    std::optional<std::size_t> unfinished;
    // Quotes can make each line's row reach far past the next line. That must not take long.
    std::size_t const most_work = 12 * head_.size() + (std::size_t{1} << 20U);
    int lines = 0;
    for (; lines < most_lines && at < head_.size() && work_ < most_work; ++lines) {
      too_wide_at_.reset();
      auto candidate = best_split(at);
      if (candidate.second != wanted_.size() || wanted_.empty()) refuse_if_too_wide();
      if (!unfinished && candidate.first.fields.empty() && !is_blank(head_[at])) unfinished = at;
      at = next_line(std::max(at, candidate.first.start));
      if (candidate.first.fields.empty()) continue;
      if (candidate.second == wanted_.size()) {
        // A title can happen to hold the names, if few are wanted. The real header is wider.
        auto const below = best_split(candidate.first.end);
        bool const is_title = below.second == wanted_.size() && !wanted_.empty() &&
                              below.first.named_fields() > candidate.first.named_fields();
        if (is_title) continue;
        return accept(candidate.first, candidate.first.fields, candidate.first.end);
      }
      if (candidate.second > closest.second || closest.first.fields.empty())
        closest = std::move(candidate);
    }
    if (!is_last_try && (lines < most_lines || closest.first.fields.empty())) return false;
    bool const ran_out = unfinished || at == head_.size() || closest.first.fields.empty();
    if (is_last_try && closest.second == 0 && ran_out) refuse_if_endless(unfinished.value_or(at));
    if (closest.first.fields.empty())
      fail({found_.path, ": the file is empty, so it has no header"});
    return accept(closest.first, closest.first.fields, closest.first.end);  // says what is absent
  }

  [[gnu::cold]] bool take_names(std::size_t at, bool is_last_try) {
    std::vector<std::string> const& names = options_.names;
    split_row chosen;
    for (char const separator : separators()) {
      split_row row = split(at, separator);
      bool const fits = row.named_fields() <= names.size() && names.size() <= row.fields.size();
      bool const fitted =
          chosen.named_fields() <= names.size() && names.size() <= chosen.fields.size();
      if (fits && fitted && names.size() > 1) {
        fail({place(row.start), ": the row splits into ", std::to_string(names.size()),
              " fields at both ", excerpt({&chosen.separator, 1}), " and ",
              excerpt({&separator, 1}), "; set .separator"});
      }
      if (!fitted && (fits || row.fields.size() > chosen.fields.size())) chosen = std::move(row);
    }
    if (chosen.fields.size() < names.size()) refuse_if_too_wide();
    if (chosen.fields.empty() && !is_last_try) return false;
    if (chosen.fields.empty() && !is_whole_file_) refuse_if_endless(at);
    if (!chosen.fields.empty() &&
        (chosen.fields.size() < names.size() || chosen.named_fields() > names.size())) {
      fail({place(chosen.start), ": expected the ", std::to_string(names.size()),
            " fields of .names, found ", std::to_string(chosen.fields.size()),
            "; if this line is no data, drop it with .skip"});
    }
    bool is_header = !chosen.fields.empty();
    for (std::size_t i = 0; is_header && i < names.size(); ++i)
      is_header = equal_ignoring_case(chosen.fields[i], names[i]);
    return accept(chosen, names, is_header ? chosen.end : at);
  }

  [[gnu::cold]] bool accept(split_row const& row, std::vector<std::string> const& names,
                            std::size_t rows_start) {
    name_matcher matcher(names);
    fixed_array<bool> taken(names.size());
    found_.field_of = fixed_array<std::size_t>(wanted_.size());
    for (std::size_t i = 0; i < wanted_.size(); ++i) {
      column_spec const& column = wanted_[i];
      int const match = matcher.find(column.name);
      auto const field = static_cast<std::size_t>(match);
      if (match < 0 || taken[field]) refuse_column(row, names, column.name, match);
      taken[field] = true;
      found_.field_of[i] = field;
    }
    auto const refuse_if_misspelt = [&](std::string const& column) {
      if (!column.empty() && matcher.find(column) == name_matcher::absent)
        refuse_column(row, names, column, name_matcher::absent);
    };
    for (missing_marker const& marker : options_.missing) refuse_if_misspelt(marker.column);
    for (time_format const& format : options_.time_formats) refuse_if_misspelt(format.column);
    found_.separator = row.separator;
    found_.fields = std::max(names.size(), row.fields.size());
    found_.named_fields = options_.names.empty() ? row.named_fields() : names.size();
    for (std::size_t const field : found_.field_of)
      found_.named_fields = std::max(found_.named_fields, field + 1);
    found_.rows_start = rows_start;
    found_.shows_decimal_point =
        row.separator == ';' &&
        shows_decimal_point(head_.substr(std::min(rows_start, head_.size()), 65536));
    if (options_.skip_bad_rows) find_judged_columns(matcher);
    return true;
  }

  /// A file may lack some, as one to be transformed lacks the label.
  [[gnu::cold]] void find_judged_columns(name_matcher& matcher) {
    std::span<column_spec const> const judged = options_.skip_bad_rows->columns();
    fixed_array<bool> taken(found_.named_fields);
    found_.judged_field_of = fixed_array<std::size_t>(judged.size());
    for (std::size_t i = 0; i < judged.size(); ++i) {
      auto const field = static_cast<std::size_t>(matcher.find(judged[i].name));
      bool const is_there = field < found_.named_fields && !taken[field];
      if (is_there) taken[field] = true;
      found_.judged_field_of[i] = is_there ? field : layout::absent;
    }
  }

  [[noreturn, gnu::cold]] void refuse_column(split_row const& row,
                                             std::vector<std::string> const& names,
                                             std::string_view column, int match) const {
    constexpr std::size_t most_shown = 50;
    std::string shown;
    for (std::size_t i = 0; i < std::min(names.size(), most_shown); ++i)
      shown += join({i == 0 ? "" : ", ", excerpt(names[i])});
    bool const has_header = options_.names.empty();
    fail(
        {has_header ? place(row.start) : found_.path, ": column '", column, "' ",
         match == name_matcher::absent      ? "is absent"
         : match == name_matcher::ambiguous ? "matches more than one name"
                                            : "matches the same name as another column",
         "; the names are ", shown, names.size() > most_shown ? ", ..." : "",
         has_header && count_wanted(names) == 0 ? "; if the file has no header, give .names" : ""});
  }

  [[nodiscard, gnu::cold]] std::string place(std::size_t offset) const {
    line_counter lines;
    lines.pass(head_.substr(0, offset));
    return join({found_.path, ", line ", std::to_string(lines.line)});
  }

  std::string_view head_;
  csv_options const& options_;
  std::span<column_spec const> wanted_;
  layout& found_;
  input_stream const& input_;
  field_index index_;
  bool is_whole_file_ = false;
  /// The bytes that have been scanned.
  std::size_t work_ = 0;
  std::optional<std::size_t> too_wide_at_;
};

}  // namespace sinter::detail::csv
