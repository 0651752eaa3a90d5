#pragma once

#include <sinter/core/element.hpp>
#include <sinter/io/csv/words.hpp>

#include <fast_float/fast_float.h>

#include <charconv>
#include <cmath>
#include <cstring>
#include <limits>
#include <string_view>

// Reads one field as a value. A number is read whole or not at all.

namespace sinter::detail::csv {

enum class reading : std::uint8_t { ok, malformed, fractional, out_of_range, rounded };

[[gnu::always_inline]] inline std::uint64_t eight_bytes(char const* text) {
  std::uint64_t bytes = 0;
  std::memcpy(&bytes, text, sizeof bytes);
  return bytes;
}

/// The commonest kind of number, without a branch on its length: the first one to eight bytes of
/// `digits`.
[[gnu::always_inline]] inline bool read_digits(std::uint64_t digits, std::size_t size,
                                               std::uint32_t& value) {
  if (size - 1 >= 8) return false;
  digits = (digits ^ 0x3030303030303030U) << (64 - 8 * size);
  if (((digits | (digits + 0x7676767676767676U)) & 0x8080808080808080U) != 0) return false;
  // Joins neighbours: digits into pairs, pairs into fours, fours into the number.
  digits = (digits * (10 << 8 | 1) >> 8U) & 0x00FF00FF00FF00FFU;
  digits = (digits * (100 << 16 | 1) >> 16U) & 0x0000FFFF0000FFFFU;
  value = static_cast<std::uint32_t>(digits * (10000ULL << 32U | 1U) >> 32U);
  return true;
}

/// Up to sixteen digits, perhaps after a minus sign. Eight bytes past the text must be readable.
[[gnu::always_inline]] inline bool read_signed_digits(std::string_view text, std::int64_t& value) {
  bool const is_negative = text.starts_with('-');
  text.remove_prefix(is_negative ? 1 : 0);
  std::size_t const split = text.size() > 8 ? text.size() - 8 : 0;
  std::uint32_t high = 0;
  std::uint32_t low = 0;
  if (split != 0 && !read_digits(eight_bytes(text.data()), split, high)) return false;
  if (!read_digits(eight_bytes(text.data() + split), text.size() - split, low)) return false;
  value = (std::int64_t{high} * 100'000'000 + low) * (is_negative ? -1 : 1);
  return true;
}

/// Up to seven digits and a decimal mark, perhaps after a minus sign. Both the digits and the power
/// of ten are exact in a float, so their quotient is rounded correctly.
template <real T>
[[gnu::always_inline]] inline bool read_short_decimal(std::string_view text, char mark, T& value) {
  bool const is_negative = text.starts_with('-');
  text.remove_prefix(is_negative ? 1 : 0);
  if (text.size() > 8) return false;
  std::uint64_t const bytes = eight_bytes(text.data());
  // Digits have this bit, and neither mark has.
  auto const point = static_cast<std::size_t>(std::countr_zero(~bytes & 0x1010101010101010U)) / 8;
  if (point >= text.size() || text[point] != mark) return false;
  std::uint64_t const before = (std::uint64_t{1} << 8 * point) - 1;
  std::uint32_t digits = 0;
  if (!read_digits((bytes & before) | (bytes >> 8U & ~before), text.size() - 1, digits))
    return false;
  static constexpr T powers[] = {1, 10, 100, 1'000, 10'000, 100'000, 1'000'000, 10'000'000};
  value = static_cast<T>(static_cast<std::int32_t>(digits)) / powers[text.size() - 1 - point];
  value *= static_cast<T>(1 - 2 * int{is_negative});
  return true;
}

template <real T>
[[gnu::always_inline]] inline bool read_finite(std::string_view text, char mark, T& value) {
  if (read_short_decimal(text, mark, value)) return true;
  auto const read = fast_float::from_chars_advanced(
      text.data(), text.data() + text.size(), value,
      fast_float::parse_options(fast_float::chars_format::general, mark));
  return read.ec == std::errc{} && read.ptr == text.data() + text.size() && std::isfinite(value);
}

/// The spellings that pandas and pyarrow know, and the question mark.
inline bool is_missing_word(std::string_view text) {
  return text.empty() || is_one_of(text,
                                   "na|nan|null|n/a|?|none|nat|<na>|#n/a|#na|#n/a "
                                   "n/a|-nan|1.#ind|-1.#ind|1.#qnan|-1.#qnan");
}

/// Whether the text is like 1.234, which in much of the world is a whole number.
[[gnu::noinline]] inline bool could_group_thousands(std::string_view text, char mark) {
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  if (text.size() < 5 || text.size() > 7 || text[0] == '0') return false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (i + 4 == text.size() ? text[i] != mark : !is_digit(text[i])) return false;
  }
  return true;
}

inline std::string_view without_plus(std::string_view text) {
  return text.size() > 1 && text[0] == '+' && text[1] != '-' ? text.substr(1) : text;
}

template <real T>
[[gnu::noinline]] reading read_value(std::string_view text, char decimal, T& value) {
  text = without_plus(text);
  char const* const end = text.data() + text.size();
  auto const read = fast_float::from_chars_advanced(
      text.data(), end, value,
      fast_float::parse_options(fast_float::chars_format::general, decimal));
  if (read.ptr != end || text.empty() || std::isnan(value)) return reading::malformed;
  bool const spelt_infinite = lower(text.back()) == 'f' || lower(text.back()) == 'y';
  return std::isinf(value) && !spelt_infinite ? reading::out_of_range : reading::ok;
}

/// `3`, `3.0` and `1e+16` are whole. `3.5` is not. It never goes through a float, so it is exact.
[[gnu::noinline]] inline reading read_whole(std::string_view text, char decimal,
                                            __int128_t& value) {
  bool const is_negative = text.starts_with('-');
  if (is_negative || text.starts_with('+')) text.remove_prefix(1);
  std::size_t size = 0;
  std::int64_t digits = 0;
  std::int64_t point = -1;
  for (; size < text.size(); ++size) {
    if (text[size] == decimal && point < 0) {
      point = digits;
    } else if (is_digit(text[size])) {
      ++digits;
    } else {
      break;
    }
  }
  std::int32_t exponent = 0;
  if (size != text.size()) {
    std::string_view const rest = without_plus({text.data() + size + 1, text.size() - size - 1});
    auto const read = std::from_chars(rest.data(), rest.data() + rest.size(), exponent);
    if (lower(text[size]) != 'e' || read.ec != std::errc{} || read.ptr != rest.data() + rest.size())
      return reading::malformed;
  }
  if (digits == 0) return reading::malformed;

  std::int64_t places = (point < 0 ? digits : point) + exponent;
  value = 0;
  for (char const digit : std::string_view(text.data(), size)) {
    if (digit == decimal) continue;
    if (--places >= 0) value = 10 * value + (digit - '0');
    if (places < 0 && digit != '0') return reading::fractional;
    if (value >> 64U != 0) return reading::out_of_range;
  }
  for (; places > 0 && value != 0 && value >> 64U == 0; --places) value *= 10;
  // A spreadsheet saves a long id as it shows it, such as 1.23457E+17.
  if (value >> 53U != 0 && (digits == 5 || digits == 6) && contains(text, "E+"))
    return reading::rounded;
  value = is_negative ? -value : value;
  return reading::ok;
}

template <integer T>
reading read_value(std::string_view text, char decimal, T& value) {
  __int128_t wide = 0;
  reading const status = read_whole(text, decimal, wide);
  value = static_cast<T>(wide);
  return status == reading::ok && value != wide ? reading::out_of_range : status;
}

inline reading read_value(std::string_view text, char decimal, bool& value) {
  value = is_one_of(text, "true|t|yes|y");
  if (value || is_one_of(text, "false|f|no|n")) return reading::ok;
  __int128_t whole = 0;
  if (read_whole(text, decimal, whole) != reading::ok || whole < 0 || whole > 1)
    return reading::malformed;
  value = whole == 1;
  return reading::ok;
}

/// A number with a decimal point, for code that is not worth compiling fast_float again.
[[gnu::cold]] inline bool read_double(std::string_view text, double& value) {
  text = without_plus(text);
  auto const read = std::from_chars(text.data(), text.data() + text.size(), value);
  return read.ec == std::errc{} && read.ptr == text.data() + text.size() && !std::isnan(value);
}

/// With either decimal mark.
[[gnu::cold]] inline bool is_number(std::string_view text) {
  __int128_t ignored = 0;
  return read_whole(text, contains(text, ',') ? ',' : '.', ignored) != reading::malformed;
}

}  // namespace sinter::detail::csv
