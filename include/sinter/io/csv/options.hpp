#pragma once

#include <sinter/core/limits.hpp>
#include <sinter/io/csv/bad_rows.hpp>
#include <sinter/io/csv/words.hpp>

#include <charconv>
#include <concepts>
#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace sinter {

namespace detail {

struct missing_meaning;
struct time_meaning;

}  // namespace detail

/// Some text that applies to every column, or to one.
template <class Meaning>
struct column_setting {
  std::string text;
  /// Empty for every column.
  std::string column;

  column_setting(char const* given) : text(given) {}
  column_setting(std::string given) : text(std::move(given)) {}

  template <number T>
    requires std::same_as<Meaning, detail::missing_meaning>
  column_setting(T given) {
    char digits[48];
    text.assign(digits, std::to_chars(digits, digits + sizeof digits, given).ptr);
  }

  static column_setting in(std::string column, std::string text) {
    column_setting setting(std::move(text));
    setting.column = std::move(column);
    return setting;
  }
};

/// A field that stands for a missing value: `"?"` in any column, or `missing_in("job", "?")`. In a
/// column of numbers, a marker such as `-200` or `"-200"` matches every spelling of its value.
using missing_marker = column_setting<detail::missing_meaning>;

/// How times are spelt: `"%d/%m/%Y"` in every time column, or `time_format_in("paid", "%s")`.
using time_format = column_setting<detail::time_meaning>;

inline missing_marker missing_in(std::string column, std::string text) {
  return missing_marker::in(std::move(column), std::move(text));
}

template <number T>
missing_marker missing_in(std::string column, T value) {
  return missing_marker::in(std::move(column), missing_marker(value).text);
}

inline time_format time_format_in(std::string column, std::string format) {
  return time_format::in(std::move(column), std::move(format));
}

/// For `.quote`: a quote is plain text wherever it is.
inline constexpr char no_quote = 0;

struct csv_options {
  /// The columns of a file that has no header.
  std::vector<std::string> names{};
  /// Lines to drop from the start of each file.
  std::size_t skip = 0;
  std::vector<missing_marker> missing{};
  /// 0 finds it: comma, semicolon, tab, bar or one space. A space here means any run of spaces and
  /// tabs.
  char separator = 0;
  /// 0 means a point; in a semicolon file, a point or a comma but not both.
  char decimal = 0;
  /// A time column that has none is ISO 8601, or in another form that cannot be misread.
  std::vector<time_format> time_formats{};
  /// Without it, a bad row is an error.
  std::optional<bad_rows> skip_bad_rows{};
  sinter::limits limits{};
  /// A name that iconv knows, such as "windows-1252" or "UTF-16"; or "bytes" for text that is taken
  /// as it is. Empty means UTF-8.
  std::string encoding{};
  /// Unset means a double quote, and that the first rows show how the file's writer used it.
  std::optional<char> quote{};
  /// Makes the next character plain text, as a backslash does for Spark and PostgreSQL. 0 for none.
  char escape = 0;
  /// Lines that start with it are dropped. 0 for none.
  char comment = 0;
  /// Groups the digits of numbers: a comma, a point, a space or an apostrophe. 0 for none.
  char thousands = 0;
  /// A sign that may stand before or after a number, such as "$". If it is set, even to "", `(5)`
  /// and `5-` are negative.
  std::optional<std::string> currency{};
  /// Whether spaces and tabs around unquoted text are dropped.
  bool trim = true;
  /// Whether a row may leave out its last fields, which are then missing.
  bool short_rows = false;
  /// Whether rows with no value at all count at the end of a file, as they do between other rows.
  bool keep_trailing_rows = false;
  /// Rows to drop from the end of each file, not counting blank ones. Unset means none, and that a
  /// last row which looks like a total or a note is an error.
  std::optional<std::size_t> skip_footer{};
  /// Whether a row that repeats the header is dropped. Unset means yes, unless it could be data.
  std::optional<bool> skip_repeated_headers{};
};

namespace detail::csv {

[[gnu::noinline]] inline void refuse_bad_marks(csv_options const& options) {
  auto const is_among = [](char mark, std::string_view allowed) {
    return mark == 0 || allowed.find(mark) != std::string_view::npos;
  };
  if (!is_among(options.decimal, ".,")) fail({"csv: .decimal must be a point or a comma"});
  if (!is_among(options.thousands, ".,' ") ||
      (options.thousands != 0 && options.thousands == options.decimal))
    fail(
        {"csv: .thousands must be a comma, a point, a space or an apostrophe, and differ from "
         ".decimal"});

  char const marks[] = {options.separator, options.quote.value_or('"'), options.escape,
                        options.comment};
  for (std::size_t i = 0; i < std::size(marks); ++i) {
    if (marks[i] == 0) continue;
    // The others cannot be a separator that may be found.
    bool const is_taken =
        i != 0 && (is_blank(marks[i]) || (options.separator == 0 && is_among(marks[i], ",;|")));
    if (is_taken || is_among(marks[i], "\r\n") || is_among(marks[i], {marks, i})) {
      fail(
          {"csv: .separator, .quote, .escape and .comment must differ and be no line end; only "
           ".separator can be a space or a tab, and it must be set if another is a comma, a "
           "semicolon or a bar"});
    }
  }
}

}  // namespace detail::csv
}  // namespace sinter
