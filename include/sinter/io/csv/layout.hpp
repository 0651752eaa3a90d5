#pragma once

#include <sinter/core/error.hpp>
#include <sinter/core/fixed_array.hpp>
#include <sinter/core/limits.hpp>
#include <sinter/io/csv/fields.hpp>

#include <atomic>
#include <string>

namespace sinter::detail::csv {

/// How to read the rows of one file.
struct layout {
  static constexpr std::size_t absent = ~std::size_t{0} - 1;

  std::string path;
  char separator = ',';
  /// The fields of a row. Those past `named_fields` have no name, and may be left out.
  std::size_t fields = 0;
  std::size_t named_fields = 0;
  /// The field of each wanted column.
  fixed_array<std::size_t> field_of;
  /// The field of each column that `bad_rows` judges by, or `absent`.
  fixed_array<std::size_t> judged_field_of;
  /// The offset at which the rows start.
  std::size_t rows_start = 0;
  /// Whether the first rows of a semicolon file show that 1.234 is not 1234.
  bool shows_decimal_point = false;
  /// Whether a number has been read with a decimal point (1) and with a decimal comma (2).
  std::atomic<unsigned> decimal_marks = 0;
};

[[gnu::cold]] inline std::string too_many_columns(limits const& most) {
  return join(
      {"the row has more than ", std::to_string(most.columns), " fields; raise .limits.columns"});
}

[[gnu::cold]] inline std::string row_too_long(limits const& most, bool in_quotes) {
  return join({"the row is longer than ", std::to_string(most.row_bytes), " bytes; ",
               in_quotes ? "close its quote, or " : "", "raise .limits.row_bytes"});
}

}  // namespace sinter::detail::csv
