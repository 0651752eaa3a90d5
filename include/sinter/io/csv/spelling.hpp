#pragma once

#include <sinter/core/element.hpp>

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cmath>
#include <cstring>
#include <string_view>

// Spells one value as a CSV field. Each function writes at `out`, and returns the end.

namespace sinter::detail::csv {

/// Room enough for any value but text.
inline constexpr std::size_t most_value_bytes = 48;

inline char* spell(char* out, std::string_view text) { return out + text.copy(out, text.size()); }

inline char* spell(char* out, bool value) {
  std::memcpy(out, value ? "true " : "false", 5);  // NOLINT(bugprone-not-null-terminated-result)
  return out + (value ? 4 : 5);
}

template <integer T>
char* spell(char* out, T value) {
  return std::to_chars(out, out + most_value_bytes, value).ptr;
}

/// The fewest digits that read back as the same value. A whole number ends in ".0", so that readers
/// that guess types see a float.
template <real T>
char* spell(char* out, T value) {
  if (std::isnan(value)) return spell(out, std::string_view("NaN"));
  char* const end = std::to_chars(out, out + most_value_bytes, value).ptr;
  bool const looks_whole =
      value == std::trunc(value) && std::none_of(out, end, [](char c) { return c >= 'e'; });
  return looks_whole ? spell(end, std::string_view(".0")) : end;
}

template <int Count>
[[gnu::always_inline]] inline char* spell_digits(char* out, std::uint32_t value, char then) {
#pragma GCC unroll 9
  for (int i = Count - 1; i >= 0; --i, value /= 10) out[i] = static_cast<char>('0' + value % 10);
  out[Count] = then;
  return out + Count + 1;
}

/// ISO 8601, with every digit of the unit. Null outside the years 0 to 9999.
template <time_point T>
char* spell(char* out, T value) {
  namespace chrono = std::chrono;
  constexpr std::int64_t per_second = T::period::den;
  constexpr std::int64_t year_0 = -62'167'219'200;
  constexpr std::int64_t year_10000 = 253'402'300'800;
  std::int64_t const ticks = value.time_since_epoch().count();
  std::int64_t const fraction = ticks % per_second + (ticks % per_second < 0 ? per_second : 0);
  std::int64_t const seconds = ticks / per_second - (ticks % per_second < 0 ? 1 : 0);
  if (seconds < year_0 || seconds >= year_10000) return nullptr;

  auto const of_day = static_cast<std::uint32_t>((seconds - year_0) % 86'400);
  chrono::year_month_day const date(chrono::sys_days(chrono::days((seconds - of_day) / 86'400)));
  out = spell_digits<4>(out, static_cast<std::uint32_t>(int{date.year()}), '-');
  out = spell_digits<2>(out, unsigned{date.month()}, '-');
  out = spell_digits<2>(out, unsigned{date.day()}, 'T');
  out = spell_digits<2>(out, of_day / 3600, ':');
  out = spell_digits<2>(out, of_day / 60 % 60, ':');
  out = spell_digits<2>(out, of_day % 60, per_second == 1 ? 'Z' : '.');
  constexpr int places = per_second == 1'000 ? 3 : per_second == 1'000'000 ? 6 : 9;
  return per_second == 1 ? out
                         : spell_digits<places>(out, static_cast<std::uint32_t>(fraction), 'Z');
}

/// Whether a spreadsheet could take the text for a formula. The apostrophe is here so that dropping
/// one from the start of any field gives the text back.
inline bool needs_apostrophe(std::string_view text) {
  if (text.starts_with('\'')) return true;
  while (text.starts_with(' ')) text.remove_prefix(1);
  if (text.empty()) return false;
  if (static_cast<unsigned char>(text[0]) < ' ' || text[0] == '=' || text[0] == '+' ||
      text[0] == '-' || text[0] == '@')
    return true;
  // The full-width forms of those four, which East Asian versions accept.
  return text.starts_with("\xEF\xBC") &&
         (text.substr(2, 1) == "\x9D" || text.substr(2, 1) == "\x8B" ||
          text.substr(2, 1) == "\x8D" || text.substr(2, 1) == "\xA0");
}

/// Takes up to twice the text's size, and three bytes.
inline char* spell_quoted(char* out, std::string_view text, bool with_apostrophe) {
  *out++ = '"';
  if (with_apostrophe) *out++ = '\'';
  for (std::size_t quote = 0; (quote = text.find('"')) != std::string_view::npos;
       text.remove_prefix(quote + 1)) {
    out = spell(out, text.substr(0, quote + 1));
    *out++ = '"';
  }
  out = spell(out, text);
  *out++ = '"';
  return out;
}

/// Quotes the text only if it would not read back otherwise: an empty field is missing, and an
/// unquoted one is trimmed.
[[gnu::always_inline]] inline char* spell_verbatim(char* out, std::string_view text,
                                                   char separator) {
  bool needs_quotes = text.empty() || static_cast<unsigned char>(text.front()) <= ' ' ||
                      static_cast<unsigned char>(text.back()) <= ' ';
  for (char const byte : text)
    needs_quotes |= byte == separator || byte == '"' || byte == '\n' || byte == '\r';
  return needs_quotes ? spell_quoted(out, text, false) : spell(out, text);
}

}  // namespace sinter::detail::csv
