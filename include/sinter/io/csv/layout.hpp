#pragma once

#include <sinter/core/element.hpp>
#include <sinter/core/error.hpp>
#include <sinter/core/hash_index.hpp>
#include <sinter/io/csv/fields.hpp>
#include <sinter/io/csv/options.hpp>

#include <atomic>
#include <span>
#include <string>
#include <vector>

// Works out from the start of a file how to read the rest.

namespace sinter::detail::csv {

struct layout {
  std::string path;
  char separator = ',';
  /// The fields of a row. Those past `named_fields` have no name, and may be left out.
  std::size_t fields = 0;
  std::size_t named_fields = 0;
  /// The field of each wanted column.
  std::vector<std::size_t> field_of;
  /// The offset at which the rows start.
  std::size_t rows_start = 0;
  /// Whether a number has been read with a decimal point (1) and with a decimal comma (2).
  std::atomic<unsigned> decimal_marks = 0;
};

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

/// Finds columns among the names of a header: exactly, else ignoring case and surrounding spaces.
class name_matcher {
 public:
  static constexpr int absent = hash_index::absent;
  static constexpr int ambiguous = -2;

  explicit name_matcher(std::vector<std::string> const& names)
      : exact_(static_cast<int>(names.size()) + 1), loose_(static_cast<int>(names.size()) + 1) {
    for (std::size_t i = 0; i < names.size(); ++i) {
      for (int* const entry : {&exact_[fingerprint_of(names[i])], &loose_[loose_hash(names[i])]}) {
        *entry = *entry == absent ? static_cast<int>(i) : ambiguous;
      }
    }
  }

  int find(std::string_view name) {
    int const exact = exact_[fingerprint_of(name)];
    return exact != absent ? exact : loose_[loose_hash(name)];
  }

 private:
  static fingerprint loose_hash(std::string_view name) {
    std::string folded(name);
    for (char& letter : folded) letter = lower(letter);
    field_text trimmed{folded.data(), folded.data() + folded.size()};
    trimmed.trim();
    return fingerprint_of(trimmed.view());
  }

  hash_index exact_;
  hash_index loose_;
};

class layout_finder {
 public:
  /// The header must be among this many lines.
  static constexpr int most_lines = 200;

  /// `head` is whole lines from the start of a file, and is readable for a block beyond its end.
  layout_finder(std::string_view head, csv_options const& options,
                std::span<column_spec const> wanted, layout& found)
      : head_(head), options_(options), wanted_(wanted), found_(found) {}

  /// False if it needs more of the file. With `is_last_try` it fails instead.
  [[gnu::cold]] bool find(bool is_last_try) {
    refuse_binary();
    std::size_t at = head_.starts_with("\xEF\xBB\xBF") ? 3 : 0;
    for (std::size_t line = 0; line < options_.skip && at < head_.size(); ++line)
      at = next_line(at);
    return options_.names.empty() ? find_header(at, is_last_try) : take_names(at, is_last_try);
  }

 private:
  void refuse_binary() const {
    auto const refuse = [&](std::string_view what) { fail({found_.path, ": ", what}); };
    if (head_.starts_with("\xFF\xFE") || head_.starts_with("\xFE\xFF") ||
        head_.substr(0, 2).find('\0') != std::string_view::npos) {
      refuse("the file is UTF-16, UTF-32 or binary; save it as UTF-8");
    }
    if (head_.starts_with("\x1F\x8B")) refuse("the file is compressed with gzip; unpack it first");
    if (head_.starts_with("PK\x03\x04"))
      refuse("the file is a zip archive or a workbook; save it as CSV");
  }

  [[nodiscard]] std::size_t next_line(std::size_t at) const {
    at = head_.find_first_of("\r\n", at);
    if (at == std::string_view::npos) return head_.size();
    return at + (head_.substr(at, 2) == "\r\n" ? 2 : 1);
  }

  [[nodiscard]] std::string_view separators() const {
    if (options_.separator != 0) return {&options_.separator, 1};
    return options_.decimal == ',' ? ";\t|," : ",;\t|";
  }

  /// The first row from `at` on that is not blank. It has no fields if the head holds no such row.
  split_row split(std::size_t at, char separator) {
    split_row row{separator, {}, at, at};
    if (index_.build(head_.data(), at, head_.size(), separator, 1) == 0 ||
        index_.end() > head_.size())
      return row;
    row.end = index_.end();
    for (std::size_t i = 0; i < index_.fields(); ++i) {
      std::size_t const begin = std::uint32_t{index_.bounds()[i] + 1};
      std::string raw(head_.substr(begin, index_.bounds()[i + 1] - begin));
      field_text field{raw.data(), raw.data() + raw.size()};
      field.trim();
      // A line end before the first text means that the earlier fields were a row of separators.
      auto const lead = static_cast<std::size_t>(field.begin - raw.data());
      if (raw.find_first_of("\r\n") < lead) row.fields.clear();
      if (row.fields.empty()) row.start = begin + lead;
      if (field.is_quoted()) field.unquote();
      row.fields.emplace_back(field.view());
    }
    return row;
  }

  [[nodiscard]] std::size_t count_wanted(std::vector<std::string> const& names) const {
    name_matcher matcher(names);
    std::size_t count = 0;
    for (column_spec const& column : wanted_)
      count += matcher.find(column.name) != name_matcher::absent ? 1U : 0U;
    return count;
  }

  /// The row at `at`, split in the way that finds the most wanted names, and then the most fields.
  std::pair<split_row, std::size_t> best_split(std::size_t at) {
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

  bool find_header(std::size_t at, bool is_last_try) {
    std::pair<split_row, std::size_t> closest;
    int lines = 0;
    for (; lines < most_lines && at < head_.size(); ++lines) {
      auto candidate = best_split(at);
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
    if (!is_last_try && lines < most_lines) return false;
    if (closest.first.fields.empty()) {
      bool const is_blank_file = !head_.empty() && head_.find('"') == std::string_view::npos;
      fail({found_.path,
            is_blank_file
                ? ": the file is empty, so it has no header"
                : ": the first row never ends; close its quote, or raise .max_row_bytes"});
    }
    return accept(closest.first, closest.first.fields, closest.first.end);  // says what is absent
  }

  bool take_names(std::size_t at, bool is_last_try) {
    std::vector<std::string> const& names = options_.names;
    split_row chosen;
    for (char const separator : separators()) {
      split_row row = split(at, separator);
      bool const fits = row.named_fields() <= names.size() && names.size() <= row.fields.size();
      bool const fitted =
          chosen.named_fields() <= names.size() && names.size() <= chosen.fields.size();
      if (fits && fitted && names.size() > 1) {
        fail({place(row), ": the row splits into ", std::to_string(names.size()),
              " fields at both ", excerpt({&chosen.separator, 1}), " and ",
              excerpt({&separator, 1}), "; set .separator"});
      }
      if (!fitted && (fits || row.fields.size() > chosen.fields.size())) chosen = std::move(row);
    }
    if (chosen.fields.empty() && !is_last_try) return false;
    if (!chosen.fields.empty() &&
        (chosen.fields.size() < names.size() || chosen.named_fields() > names.size())) {
      fail({place(chosen), ": expected the ", std::to_string(names.size()),
            " fields of .names, found ", std::to_string(chosen.fields.size()),
            "; if this line is no data, drop it with .skip"});
    }
    bool is_header = !chosen.fields.empty();
    for (std::size_t i = 0; is_header && i < names.size(); ++i)
      is_header = equal_ignoring_case(chosen.fields[i], names[i]);
    return accept(chosen, names, is_header ? chosen.end : at);
  }

  bool accept(split_row const& row, std::vector<std::string> const& names, std::size_t rows_start) {
    name_matcher matcher(names);
    std::vector<bool> taken(names.size());
    found_.field_of.clear();
    for (column_spec const& column : wanted_) {
      int const match = matcher.find(column.name);
      auto const field = static_cast<std::size_t>(match);
      if (match < 0 || taken[field]) refuse_column(row, names, column.name, match);
      taken[field] = true;
      found_.field_of.push_back(field);
    }
    for (missing_marker const& marker : options_.missing) {
      bool const is_misspelt =
          !marker.column.empty() && matcher.find(marker.column) == name_matcher::absent;
      if (is_misspelt) refuse_column(row, names, marker.column, name_matcher::absent);
    }
    found_.separator = row.separator;
    found_.fields = std::max(names.size(), row.fields.size());
    found_.named_fields = options_.names.empty() ? row.named_fields() : names.size();
    for (std::size_t const field : found_.field_of)
      found_.named_fields = std::max(found_.named_fields, field + 1);
    found_.rows_start = rows_start;
    return true;
  }

  [[noreturn]] void refuse_column(split_row const& row, std::vector<std::string> const& names,
                                  std::string_view column, int match) const {
    constexpr std::size_t most_shown = 50;
    std::string shown;
    for (std::size_t i = 0; i < std::min(names.size(), most_shown); ++i)
      shown += join({i == 0 ? "" : ", ", excerpt(names[i])});
    bool const has_header = options_.names.empty();
    fail(
        {has_header ? place(row) : found_.path, ": column '", column, "' ",
         match == name_matcher::absent      ? "is absent"
         : match == name_matcher::ambiguous ? "matches more than one name"
                                            : "matches the same name as another column",
         "; the names are ", shown, names.size() > most_shown ? ", ..." : "",
         has_header && count_wanted(names) == 0 ? "; if the file has no header, give .names" : ""});
  }

  [[nodiscard]] std::string place(split_row const& row) const {
    line_counter lines;
    lines.pass(head_.substr(0, row.start));
    return join({found_.path, ", line ", std::to_string(lines.line)});
  }

  std::string_view head_;
  csv_options const& options_;
  std::span<column_spec const> wanted_;
  layout& found_;
  field_index index_;
};

}  // namespace sinter::detail::csv
