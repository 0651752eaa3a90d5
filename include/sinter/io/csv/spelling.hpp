#pragma once

#include <sinter/core/choose.hpp>
#include <sinter/core/element.hpp>
#include <sinter/core/simd.hpp>
#include <sinter/io/csv/quoting.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <chrono>
#include <cmath>
#include <cstring>
#include <limits>
#include <string_view>
#include <utility>

// Spells one value as a CSV field. Each function writes at `out`, and returns the end.

namespace sinter::detail::csv {

/// Room enough for any value but text, and for what is written past the end of text.
inline constexpr std::size_t most_value_bytes = 68;

inline char* spell(char* out, bool value) {
  std::memcpy(out, value ? "true " : "false", 5);  // NOLINT(bugprone-not-null-terminated-result)
  return out + (value ? 4 : 5);
}

inline constexpr std::uint64_t eight_places = 100'000'000;
inline constexpr std::uint64_t zero_digits = 0x3030303030303030U;

/// The eight decimal digits of a number below 10^8, one to a byte, the first in the lowest.
[[gnu::always_inline]] inline std::uint64_t eight_digits(std::uint64_t value) {
  // Splits every part in two at once. Each product and shift is a division that is exact here.
  std::uint64_t const fours = value / 10'000 | value % 10'000 << 32U;
  std::uint64_t const hundreds = fours * 5243 >> 19U & 0x0000007F0000007FU;
  std::uint64_t const pairs = hundreds | (fours - 100 * hundreds) << 16U;
  std::uint64_t const tens = pairs * 103 >> 10U & 0x000F000F000F000FU;
  return tens | (pairs - 10 * tens) << 8U;
}

/// Unlike `to_chars`, it has no branch on the exact number of digits.
inline char* spell_size(char* out, std::uint64_t value) {
  bool const is_first = value < eight_places;
  if (!is_first) out = spell_size(out, value / eight_places);
  std::uint64_t const digits = eight_digits(value % eight_places);
  int const zeros = is_first ? std::countr_zero(digits | std::uint64_t{1} << 56U) / 8 : 0;
  std::uint64_t const text = (digits | zero_digits) >> 8 * zeros;
  std::memcpy(out, &text, sizeof text);
  return out + 8 - zeros;
}

template <integer T>
char* spell(char* out, T value) {
  bool const is_negative = std::cmp_less(value, 0);
  auto const bits = static_cast<std::uint64_t>(+value);
  *out = '-';
  return spell_size(out + (is_negative ? 1 : 0), is_negative ? 0 - bits : bits);
}

/// A positive value from 0.0001 on that is neither whole nor a power of two. In that range the
/// shortest digits can be found exactly in 128 bits, much faster than by `to_chars`.
template <real T>
char* spell_fraction(char* out, T value) {
  static constexpr auto fives = [] {
    std::array<std::uint64_t, 22> powers{1};
    for (std::size_t i = 1; i < powers.size(); ++i) powers[i] = 5 * powers[i - 1];
    return powers;
  }();
  constexpr int stored_bits = std::numeric_limits<T>::digits - 1;
  auto const bits = std::uint64_t{std::bit_cast<unsigned_of_size<sizeof(T)>>(value)};
  std::uint64_t const one = std::uint64_t{1} << stored_bits;

  // The value is significand / 2^halvings. With `places` decimal places, the numbers that round to
  // it span between one and ten units of the last place, and end on no whole unit.
  std::uint64_t const significand = bits % one + one;
  unsigned const halvings = std::numeric_limits<T>::max_exponent - 1 + stored_bits -
                            static_cast<unsigned>(bits >> stored_bits);
  unsigned const places = (halvings * 78913 >> 18U) + 1;  // 78913 / 2^18 is log10(2)
  unsigned const shift = halvings - places + 1;
  __uint128_t const scaled = __uint128_t{2 * significand} * fives[places];
  auto const below = static_cast<std::uint64_t>((scaled - fives[places]) >> shift);
  auto const highest = static_cast<std::uint64_t>((scaled + fives[places]) >> shift);

  // At most one of those units ends in a zero. If none does, take the nearest, and of two the even.
  std::uint64_t const is_odd = static_cast<std::uint64_t>(scaled >> shift) & 1U;
  auto const nearest = static_cast<std::uint64_t>(
      (scaled + (std::uint64_t{1} << (shift - 1)) - 1 + is_odd) >> shift);
  std::uint64_t const round = highest - highest % 10;
  std::uint64_t const units = choose(round > below, round, nearest);

  auto const whole = static_cast<std::uint64_t>(static_cast<std::int64_t>(value));
  std::uint64_t const fraction = units - (whole * fives[places] << places);
  std::uint64_t const digits[] = {
      sizeof(T) == 4 ? 0 : eight_digits(fraction / eight_places / eight_places),
      eight_digits(fraction / eight_places % eight_places), eight_digits(fraction % eight_places)};
  int zeros = std::countl_zero(digits[2]) / 8;
  if (digits[2] == 0)
    zeros += digits[1] != 0 ? std::countl_zero(digits[1]) / 8 : 8 + std::countl_zero(digits[0]) / 8;

  std::uint64_t const text[6] = {digits[0] | zero_digits, digits[1] | zero_digits,
                                 digits[2] | zero_digits};
  out = spell_size(out, whole);
  *out++ = '.';
  std::memcpy(out, reinterpret_cast<char const*>(text) + 24 - places, 24);
  return out + places - zeros;
}

/// The fewest digits that read back as the same value. A whole number ends in ".0", so that readers
/// that guess types see a float.
template <real T>
char* spell(char* out, T value) {
  if (std::isnan(value)) return spell(out, std::string_view("NaN"));
  *out = '-';
  out += std::signbit(value) ? 1 : 0;
  value = std::abs(value);

  constexpr std::uint64_t all_whole_from = std::uint64_t{1} << (std::numeric_limits<T>::digits - 1);
  if (value < static_cast<T>(all_whole_from)) {
    auto const whole = static_cast<std::int64_t>(value);
    if (static_cast<T>(whole) == value) return spell(spell(out, whole), std::string_view(".0"));
    bool const is_power_of_two =
        std::bit_cast<unsigned_of_size<sizeof(T)>>(value) % all_whole_from == 0;
    if (value >= static_cast<T>(0.0001) && !is_power_of_two) return spell_fraction(out, value);
  }
  char* const end = std::to_chars(out, out + most_value_bytes - 1, value).ptr;
  bool const looks_whole = std::all_of(out, end, [](char c) { return c >= '0' && c <= '9'; });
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

/// Quotes the text only if it would not read back otherwise: an empty field or `\N` is missing,
/// and an unquoted one is trimmed. With `is_padded`, 64 bytes past the text can be read and
/// written.
[[gnu::always_inline]] inline char* spell_verbatim(char* out, std::string_view text, char separator,
                                                   bool is_padded = false) {
  std::uint64_t special = 0;
  if (is_padded) {
    for (std::size_t at = 0; at < text.size(); at += 64) {
      char const* const block = text.data() + at;
      std::uint64_t const within =
          ~std::uint64_t{0} >> (64 - std::min<std::size_t>(text.size() - at, 64));
      special |= within & (equal_bits(block, separator) | equal_bits(block, '"') |
                           equal_bits(block, '\n') | equal_bits(block, '\r'));
      std::memcpy(out + at, block, 64);
    }
  } else {
    char const specials[] = {separator, '"', '\n', '\r'};
    special =
        text.find_first_of(specials, 0, std::size(specials)) != std::string_view::npos ? 1 : 0;
    spell(out, text);
  }
  bool const is_plain = special == 0 && !text.empty() &&
                        static_cast<unsigned char>(text.front()) > ' ' &&
                        static_cast<unsigned char>(text.back()) > ' ' && text != "\\N";
  return is_plain ? out + text.size() : spell_quoted(out, text, false);
}

}  // namespace sinter::detail::csv
