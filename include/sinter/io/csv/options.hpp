#pragma once

#include <cstddef>
#include <string>
#include <utility>
#include <vector>

namespace sinter {

/// A field that stands for a missing value: `"?"` in any column, or `missing_in("job", "?")`.
struct missing_marker {
  std::string text;
  /// Empty for every column.
  std::string column;

  missing_marker(char const* marker) : text(marker) {}
  missing_marker(std::string marker) : text(std::move(marker)) {}
};

inline missing_marker missing_in(std::string column, std::string text) {
  missing_marker marker(std::move(text));
  marker.column = std::move(column);
  return marker;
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
  /// A longer row is refused, so that an unclosed quote cannot swallow the file. At most 1 GiB.
  std::size_t max_row_bytes = std::size_t{64} << 20U;
};

}  // namespace sinter
