#pragma once

#include <sinter/core/error.hpp>
#include <sinter/io/arrow/utf8.hpp>
#include <sinter/io/csv/decoration.hpp>
#include <sinter/io/csv/layout.hpp>
#include <sinter/io/files/encoding.hpp>

#include <string>
#include <string_view>

// Why a field or a row cannot be read, and the option that would read it.

namespace sinter::detail::csv {

inline constexpr std::string_view stray_text_cause =
    "text follows the closing quote; double a quote that is inside a quoted field";
inline constexpr std::string_view unclosed_quote_cause = "a quote in this row is never closed";
inline constexpr std::string_view quote_advice =
    "; if the file's quotes are plain text, set .quote = no_quote";
inline constexpr std::string_view escape_advice =
    R"(; if a backslash escapes the next character, as for Spark and PostgreSQL, set .escape = '\\')";
inline constexpr std::string_view joined_rows_doubt =
    "quotes join lines that are each a whole row; set .quote = no_quote if they are plain text, or "
    ".quote = '\"' if this is one row";
inline constexpr std::string_view escape_doubt =
    " may or may not hold escapes; set .quote = no_quote if PostgreSQL or MySQL wrote the file, or "
    ".quote = '\"' if only quoted text has them";
inline constexpr std::string_view mixed_marks_doubt =
    " has another decimal mark than other numbers in the file; if one mark groups thousands, set "
    ".thousands to it";

[[gnu::cold]] inline std::string setting(std::string_view option, char mark) {
  return join({option, " = '", mark == '\'' ? "\\" : "", {&mark, 1}, "'"});
}

[[gnu::cold]] inline std::string thousands_doubt(char mark) {
  return join({" may have a decimal ", mark == '.' ? "point" : "comma",
               " or a thousands separator; set ", setting(".thousands", mark), " or ",
               setting(".decimal", mark)});
}

[[gnu::cold]] inline std::string too_many_columns(limits const& most) {
  return join(
      {"the row has more than ", std::to_string(most.columns), " fields; raise .limits.columns"});
}

[[gnu::cold]] inline std::string row_too_long(limits const& most, bool in_quotes) {
  return join({"the row is longer than ", std::to_string(most.row_bytes), " bytes; ",
               in_quotes ? "set .quote = no_quote, close its quote, or " : "",
               "raise .limits.row_bytes"});
}

[[gnu::cold]] inline std::string field_count_cause(std::size_t count, layout const& file) {
  std::string_view advice = "; quote a field that holds the separator";
  if (file.fields == 1)
    advice =
        "; quote a field that holds the separator, or set .decimal or .thousands if it is part of "
        "a number";
  if (count < file.named_fields)
    advice = "; if rows may leave out their last fields, set .short_rows = true";
  if (count < file.named_fields && file.marks.is_aligned)
    advice = "; a gap needs a marker such as NA, unless it is last and .short_rows = true";
  return join(
      {"expected ", std::to_string(file.fields), " fields, found ", std::to_string(count), advice});
}

/// The options that the text of a faulty row calls for, whatever the fault.
[[gnu::cold]] inline std::string advice_for_row(std::string_view row, dialect const& marks) {
  std::string advice;
  row = trimmed(row);
  char const escaped_separator[] = {'\\', marks.separator};
  bool const has_escape =
      contains(row, "\\\"") || contains(row, "\\N") || contains(row, {escaped_separator, 2});
  if (marks.escape == 0 && has_escape) advice += escape_advice;
  if (marks.comment == 0 && !row.empty() && contains("#%!", row[0]))
    advice += join({"; if the line is a comment, set ", setting(".comment", row[0])});
  return advice;
}

/// Advice that holds for a field of any type, or nothing.
[[gnu::cold]] inline std::string_view advice_for_word(std::string_view text,
                                                      column_spec const& spec) {
  if (!arrow_io::is_utf8(text)) return not_utf8_cause;
  if (equal_ignoring_case(text, spec.name))
    return "if another header starts here, split the file, or make both headers the same";
  bool const has_digit =
      text.find_first_of("0123456789") != std::string_view::npos || contains(text, "\xEF\xBC");
  if (!has_digit || text.starts_with('#'))
    return "if it stands for a missing value, list it in .missing";
  return {};
}

[[gnu::cold]] inline std::string bad_time_cause(std::string_view text, reading status,
                                                column_spec const& spec, std::string_view format) {
  if (status == reading::fractional)
    return join({excerpt(text), " is finer than the column's unit; declare a finer one"});
  if (status == reading::out_of_range)
    return join({excerpt(text), " is out of range for the column's unit"});
  if (!format.empty())
    return join({excerpt(text), " is not a valid time in the format '", format, "'"});
  std::string_view advice = advice_for_word(text, spec);
  bool const counts_days = is_number(text) && std::min(text.find('.'), text.size()) == 5;
  if (counts_days)
    advice = "if it is a spreadsheet's count of days, format the column as dates and save it again";
  if (advice.empty())
    advice = R"(state any other spelling in .time_formats, such as "%d/%m/%Y", "%m/%d/%Y" or "%s")";
  return join(
      {excerpt(text), " is not a valid ISO 8601 time, such as 2024-01-31T09:30:00Z; ", advice});
}

/// What stands beside the digits, if it looks like a currency: `$`, `R$`, `CHF` or `zł`, but not
/// `kg` or `%`.
[[gnu::cold]] inline std::string_view currency_in(std::string_view text) {
  constexpr std::string_view of_number = "0123456789()+-.,' |\u00A0|\u202F|\u2009|\u2212";
  constexpr std::string_view ascii = of_number.substr(0, of_number.find('|'));
  for (std::size_t before = 0; before != text.size();) {
    before = text.size();
    take_affix(text, of_number.substr(ascii.size() + 1), true);
    while (!text.empty() && contains(ascii, text.front())) text.remove_prefix(1);
    while (!text.empty() && contains(ascii, text.back())) text.remove_suffix(1);
  }
  bool const is_code = text.size() == 3 && text.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ") ==
                                               std::string_view::npos;
  bool const is_sign =
      text.size() <= 4 && (contains(text, '$') || !arrow_io::is_ascii(text) || text == "kr");
  return is_code || is_sign ? text : "";
}

/// Each set of options that would read the text as a number. They are found by trying them.
[[gnu::cold]] inline std::string settings_that_read(std::string_view text,
                                                    csv_options const& options) {
  std::string const currency(options.currency ? std::string_view(*options.currency)
                                              : currency_in(text));
  bool const has_signs = !currency.empty() || contains(text, '(') || text.ends_with('-');
  std::string room;
  auto const reads = [&](char thousands, char decimal) {
    __int128_t ignored = 0;
    std::string_view const plain =
        without_decoration(text, thousands, has_signs ? &currency : nullptr, room);
    return thousands != decimal && read_whole(plain, decimal, ignored) != reading::malformed;
  };
  std::string advice;
  for (char const decimal : {'.', ','}) {
    char thousands = options.thousands;
    for (char const other : {',', '.', ' ', '\''}) {
      if (thousands == 0 && !reads(0, decimal) && reads(other, decimal)) thousands = other;
    }
    if (!reads(thousands, decimal) ||
        (options.decimal != decimal && options.decimal != 0 && reads(thousands, options.decimal)))
      continue;
    std::string settings;
    if (thousands != options.thousands) settings += " and " + setting(".thousands", thousands);
    bool const is_implied =
        options.decimal == decimal || (options.decimal == 0 && (decimal == '.' || thousands != 0));
    if (!is_implied && (contains(text, decimal) || thousands == options.decimal))
      settings += " and " + setting(".decimal", decimal);
    if (has_signs && !options.currency) settings += join({" and .currency = \"", currency, "\""});
    if (settings.empty() || advice.ends_with(settings.c_str() + 4)) continue;
    advice += join({advice.empty() ? "set" : ", or", settings.c_str() + 4});
  }
  return advice;
}

[[gnu::cold]] inline std::string bad_number_cause(std::string_view text, reading status,
                                                  column_spec const& spec,
                                                  csv_options const& options) {
  std::string_view const type = name_of(spec.type);
  if (status == reading::out_of_range) return join({excerpt(text), " does not fit ", type});
  if (status == reading::rounded)
    return join({excerpt(text),
                 " has lost its last digits in a spreadsheet; format the column as text and save "
                 "it again, or declare it as double"});
  if (status == reading::fractional)
    return join({excerpt(text), " is not a whole number, but the column is ", type});
  std::string advice(advice_for_word(text, spec));
  if (advice.empty() && spec.type == element_type::boolean)
    advice = "write true, yes or 1, or their opposites";
  if (advice.empty()) advice = settings_that_read(text, options);
  if (advice.empty() && options.thousands != 0 && contains(text, options.thousands))
    advice = "digits between .thousands must be in groups of three";
  if (advice.empty())
    advice = "save numbers in ASCII digits with no unit, or read the column as text";
  return join({excerpt(text), " is not a valid ", type, "; ", advice});
}

}  // namespace sinter::detail::csv
