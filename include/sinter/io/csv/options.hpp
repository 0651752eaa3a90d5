#pragma once

#include <sinter/core/limits.hpp>
#include <sinter/io/csv/bad_rows.hpp>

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

  static column_setting in(std::string column, std::string text) {
    column_setting setting(std::move(text));
    setting.column = std::move(column);
    return setting;
  }
};

/// A field that stands for a missing value: `"?"` in any column, or `missing_in("job", "?")`.
using missing_marker = column_setting<detail::missing_meaning>;

/// How times are spelt: `"%d/%m/%Y"` in every time column, or `time_format_in("paid", "%s")`.
using time_format = column_setting<detail::time_meaning>;

inline missing_marker missing_in(std::string column, std::string text) {
  return missing_marker::in(std::move(column), std::move(text));
}

inline time_format time_format_in(std::string column, std::string format) {
  return time_format::in(std::move(column), std::move(format));
}

struct csv_options {
  /// The columns of a file that has no header.
  std::vector<std::string> names{};
  /// Lines to drop from the start of each file.
  std::size_t skip = 0;
  std::vector<missing_marker> missing{};
  /// 0 finds it: comma, semicolon, tab or bar.
  char separator = 0;
  /// 0 means a point; in a semicolon file, a point or a comma but not both.
  char decimal = 0;
  /// A time column that has none is ISO 8601, or has a date that cannot be misread.
  std::vector<time_format> time_formats{};
  /// Without it, a bad row is an error.
  std::optional<bad_rows> skip_bad_rows{};
  sinter::limits limits{};
  /// A name that iconv knows, such as "windows-1252" or "UTF-16"; or "bytes" for text that is taken
  /// as it is. Empty means UTF-8.
  std::string encoding{};
};

namespace detail::csv {

inline void check_separator(char separator) {
  if (std::string_view("\"\r\n ").find(separator) != std::string_view::npos)
    fail({"csv: .separator cannot be a quote, a space or a line end"});
}

}  // namespace detail::csv
}  // namespace sinter
