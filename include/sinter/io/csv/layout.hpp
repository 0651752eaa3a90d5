#pragma once

#include <sinter/core/element.hpp>
#include <sinter/core/fixed_array.hpp>
#include <sinter/io/csv/dialect.hpp>

#include <atomic>
#include <string>

namespace sinter::detail::csv {

/// What is known of one field of every row.
struct field_facts {
  /// `none` if the pipeline does not read it.
  element_type type = element_type::none;
  /// All its text is quoted, as R writes it, so NA without quotes is no text.
  bool bare_na_is_missing = false;
};

/// How to read the rows of one file. All but `field_of` follows from the start of the file, the
/// options and the columns of the whole pipeline, so it is the same in every pass.
struct layout {
  static constexpr std::size_t absent = ~std::size_t{0} - 1;

  std::string path;

  // header.hpp settles these.

  dialect marks;
  /// The header as the file spells it. Empty if there is none.
  std::string header;
  /// It is only the line that `.skip = 1` drops above rows that have `.names`.
  bool is_header_skipped = false;
  /// The offset at which the rows start.
  std::size_t rows_start = 0;
  /// The fields of a row. Those past `named_fields` have no name, and may be left out.
  std::size_t fields = 0;
  std::size_t named_fields = 0;
  /// One for each of `fields`.
  fixed_array<field_facts> columns;
  /// The field of each column that this pass wants.
  fixed_array<std::size_t> field_of;
  /// The field of each column that `bad_rows` judges by, or `absent`.
  fixed_array<std::size_t> judged_field_of;
  /// Every column that is read is optional, so a row with no value at all is a row.
  bool keeps_missing_rows = false;
  /// A missing value is `\N`, so an empty field is empty text.
  bool has_null_mark = false;

  // conventions.hpp settles these.

  /// 0 if it may be either, though not both.
  char decimal = '.';
  /// The mark of the first number in the first rows that cannot be misread, or 0.
  char shown_decimal = 0;
  /// If `decimal` is 0, the mark that numbers have had so far.
  std::atomic<char> seen_decimal = 0;
  /// Every name is quoted, though some need not be.
  bool has_quoted_header = false;
  /// `""` is missing in a text column that is optional.
  bool quotes_everything = false;
  /// Numbers are quoted too, so `""` is missing in any column.
  bool quoted_empty_is_missing = false;
  /// Nothing shows that the file's writer quotes, so a quote may be plain text.
  bool doubts_quotes = false;
  /// Nothing shows whether escapes count outside quotes.
  bool doubts_escapes = false;
  /// Text with no blank or double quote at either end is a value as it stands.
  bool has_plain_text = true;

  /// Bytes that differ if two pipelines would read one column of the file differently.
  [[nodiscard, gnu::cold]] std::string identity() const {
    char const facts[] = {marks.separator,
                          marks.quote,
                          decimal == 0 ? shown_decimal : decimal,
                          keeps_missing_rows ? 'k' : '-',
                          quotes_everything ? 'q' : '-',
                          quoted_empty_is_missing ? 'm' : '-'};
    return std::string(facts, sizeof facts) + std::to_string(rows_start) + ' ' +
           std::to_string(fields) + ' ';
  }
};

}  // namespace sinter::detail::csv
