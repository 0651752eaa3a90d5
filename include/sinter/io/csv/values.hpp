#pragma once

#include <sinter/core/element.hpp>
#include <sinter/io/csv/fields.hpp>

#include <fast_float/fast_float.h>

#include <charconv>
#include <cmath>
#include <cstring>
#include <limits>
#include <string_view>

// Reads one field as a value. A number is read whole or not at all.

namespace sinter::detail::csv {

enum class reading : std::uint8_t { ok, malformed, fractional, out_of_range };

/// The commonest kind of number, without a branch on its length: one to eight digits. Eight bytes
/// must be readable.
[[gnu::always_inline]] inline bool read_digits(char const* text, std::size_t size,
                                               std::uint32_t& value) {
  if (size - 1 >= 8) return false;
  std::uint64_t digits = 0;
  std::memcpy(&digits, text, sizeof digits);
  digits = (digits ^ 0x3030303030303030U) << (64 - 8 * size);
  if (((digits | (digits + 0x7676767676767676U)) & 0x8080808080808080U) != 0) return false;
  // Joins neighbours: digits into pairs, pairs into fours, fours into the number.
  digits = (digits * (10 << 8 | 1) >> 8U) & 0x00FF00FF00FF00FFU;
  digits = (digits * (100 << 16 | 1) >> 16U) & 0x0000FFFF0000FFFFU;
  value = static_cast<std::uint32_t>(digits * (10000ULL << 32U | 1U) >> 32U);
  return true;
}

inline bool is_missing_word(std::string_view text) {
  for (std::string_view const word : {"", "na", "n/a", "nan", "null", "?"}) {
    if (equal_ignoring_case(text, word)) return true;
  }
  return false;
}

inline std::string_view without_plus(std::string_view text) {
  return text.size() > 1 && text[0] == '+' && text[1] != '-' ? text.substr(1) : text;
}

template <real T>
reading read_value(std::string_view text, char decimal, T& value) {
  text = without_plus(text);
  char const* const end = text.data() + text.size();
  auto const read = fast_float::from_chars_advanced(
      text.data(), end, value,
      fast_float::parse_options(fast_float::chars_format::general, decimal));
  if (read.ptr != end || text.empty() || std::isnan(value)) return reading::malformed;
  bool const spelt_infinite = lower(text.back()) == 'f' || lower(text.back()) == 'y';
  return std::isinf(value) && !spelt_infinite ? reading::out_of_range : reading::ok;
}

/// `3`, `3.0` and `3e0` are integers. `3.5` is not.
template <integer T>
reading read_value(std::string_view text, char decimal, T& value) {
  text = without_plus(text);
  char const* const end = text.data() + text.size();
  auto const read = std::from_chars(text.data(), end, value);
  std::string_view const rest(read.ptr, end);
  bool const only_zeros_follow =
      rest.empty() ||
      (rest[0] == decimal && rest.find_first_not_of('0', 1) == std::string_view::npos);
  if (read.ec != std::errc::invalid_argument && only_zeros_follow) {
    return read.ec == std::errc{} ? reading::ok : reading::out_of_range;
  }

  double wide = 0;
  if (reading const status = read_value(text, decimal, wide); status != reading::ok) return status;
  bool const has_exponent = text.find_first_of("eE") != std::string_view::npos;
  if (wide != std::trunc(wide) || (!has_exponent && read.ec == std::errc{}))
    return reading::fractional;
  if (!(std::abs(wide) < 0x1p53) || !std::in_range<T>(static_cast<std::int64_t>(wide)))
    return reading::out_of_range;
  value = static_cast<T>(wide);
  return reading::ok;
}

inline reading read_value(std::string_view text, char /*decimal*/, bool& value) {
  constexpr std::string_view words[] = {"0", "1", "false", "true", "no", "yes", "f", "t", "n", "y"};
  for (std::size_t i = 0; i < std::size(words); ++i) {
    if (!equal_ignoring_case(text, words[i])) continue;
    value = i % 2 == 1;
    return reading::ok;
  }
  return reading::malformed;
}

}  // namespace sinter::detail::csv
