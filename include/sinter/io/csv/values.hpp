#pragma once

#include <sinter/core/element.hpp>
#include <sinter/io/csv/fields.hpp>
#include <sinter/io/csv/words.hpp>

#include <fast_float/fast_float.h>

#include <charconv>
#include <cmath>
#include <cstring>
#include <limits>
#include <string_view>

// Reads one field as a value. A number is read whole or not at all.

namespace sinter::detail::csv {

enum class reading : std::uint8_t { ok, malformed, fractional, out_of_range };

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

inline bool is_missing_word(std::string_view text) {
  for (std::string_view const word : {"", "na", "n/a", "nan", "null", "?"}) {
    if (equal_ignoring_case(text, word)) return true;
  }
  return false;
}

/// Whether the text is like 1.234, which in much of the world is a whole number.
inline bool could_group_thousands(std::string_view text) {
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  std::size_t const point = text.find_first_not_of("0123456789");
  return point >= 1 && point <= 3 && text[0] != '0' && text[point] == '.' &&
         text.size() == point + 4 &&
         text.find_first_not_of("0123456789", point + 1) == std::string_view::npos;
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

/// Whether some field of semicolon-separated rows is a number whose point cannot group thousands.
[[gnu::cold]] inline bool shows_decimal_point(std::string_view rows) {
  constexpr std::string_view around = "; \t\"\r\n";
  for (std::size_t point = rows.find('.'); point != std::string_view::npos;
       point = rows.find('.', point)) {
    std::size_t const begin = rows.find_last_of(around, point) + 1;
    point = rows.find_first_of(around, point);
    std::string_view const word = rows.substr(begin, point - begin);
    bool const is_whole = point != std::string_view::npos;
    if (float value = 0; is_whole && !word.ends_with('.') && !could_group_thousands(word) &&
                         read_value(word, '.', value) != reading::malformed)
      return true;
  }
  return false;
}

/// What to do about a field that is no value of its type.
[[gnu::cold]] inline std::string_view advice_for(std::string_view text, element_type type,
                                                 char decimal) {
  auto const has_any = [&](std::string_view bytes) {
    return text.find_first_of(bytes) != std::string_view::npos;
  };
  bool const has_digit = has_any("0123456789") || text.find("\xEF\xBC") != std::string_view::npos;
  if (!has_digit || text.starts_with('#'))
    return "if it stands for a missing value, list it in .missing";
  if (is_time(type)) {
    if (text.find_first_not_of("0123456789") >= 5 && text.size() >= 5 &&
        (text.size() == 5 || text[5] == '.'))
      return "if it is a spreadsheet's count of days, format the column as dates and save it again";
    return R"(state any other spelling in .time_formats, such as "%d/%m/%Y", "%m/%d/%Y" or "%s")";
  }
  if (type == element_type::boolean) return "write true, yes or 1, or their opposites";
  if (has_any(decimal == ',' ? "." : ","))
    return "set .decimal to the file's decimal mark, and save numbers without thousands separators";
  return "save numbers in ASCII digits with a leading minus sign, and no units, brackets or spaces";
}

}  // namespace sinter::detail::csv
