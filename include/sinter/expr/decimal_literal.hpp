#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <string_view>

// Reads the digits of a `_k` literal at compile time.

namespace sinter::detail {

/// A number literal as `digits * 10^exponent`.
struct decimal {
  __uint128_t digits = 0;
  int exponent = 0;
  bool is_real = false;
  bool valid = true;
};

constexpr decimal read_decimal(std::string_view literal) {
  constexpr __uint128_t most_digits = __uint128_t{1} << 118U;
  decimal number;
  std::size_t const exponent_at = literal.find_first_of("eE");
  for (char const each : literal.substr(0, exponent_at)) {
    if (each == '.') {
      number.is_real = true;
    } else if (each >= '0' && each <= '9') {
      bool const has_room = number.digits < most_digits;
      if (has_room) number.digits = number.digits * 10 + static_cast<unsigned>(each - '0');
      number.exponent += (has_room ? 0 : 1) - (number.is_real ? 1 : 0);
    } else if (each != '\'') {
      number.valid = false;
    }
  }
  if (exponent_at != std::string_view::npos) {
    int written = 0;
    for (char const each : literal.substr(exponent_at)) {
      if (each >= '0' && each <= '9' && written < 1000) written = written * 10 + (each - '0');
    }
    number.exponent += literal[exponent_at + 1] == '-' ? -written : written;
    number.is_real = true;
  }
  bool const is_octal = literal.size() > 1 && literal[0] == '0';
  bool const is_huge = number.digits > std::numeric_limits<std::int64_t>::max();
  if (!number.is_real && (is_octal || is_huge)) number.valid = false;
  return number;
}

/// The nearest double, or -1 if it is out of range. No library reads numbers at compile time, so
/// this scales a 120-bit fraction, which leaves over 50 bits to round from.
constexpr double nearest_double(decimal number) {
  if (number.digits == 0) return 0;
  constexpr __uint128_t top = __uint128_t{1} << 123U;
  __uint128_t fraction = number.digits;
  int twos = 0;
  bool inexact = false;
  for (int tens = number.exponent; tens != 0; tens += tens > 0 ? -1 : 1) {
    for (; fraction < top / 2; --twos) fraction *= 2;
    for (; fraction >= top; ++twos) {
      inexact = inexact || fraction % 2 != 0;
      fraction /= 2;
    }
    inexact = inexact || (tens < 0 && fraction % 10 != 0);
    fraction = tens > 0 ? fraction * 10 : fraction / 10;
  }
  auto value = static_cast<double>(fraction | (inexact ? 1U : 0U));
  for (; twos > 0; --twos) {
    if (value > std::numeric_limits<double>::max() / 2) return -1;
    value *= 2;
  }
  for (; twos < 0; ++twos) {
    if (value < std::numeric_limits<double>::min() * 2) return -1;
    value /= 2;
  }
  return value;
}

}  // namespace sinter::detail
