#pragma once

#include <sinter/core/name.hpp>

#include <cstddef>
#include <string_view>

// Makes names from a pattern such as "{}_z", at compile time.

namespace sinter::detail {

/// Where the {} is, or `npos`.
template <text Pattern>
inline constexpr std::size_t hole_in = [] {
  // Not string_view::find, which GCC cannot evaluate under UBSan.
  for (std::size_t i = 0; i + 1 < sizeof Pattern.chars; ++i) {
    if (Pattern.chars[i] == '{' && Pattern.chars[i + 1] == '}') return i;
  }
  return std::string_view::npos;
}();

template <std::size_t Size>
constexpr text<Size> fill_hole(char const* pattern, std::size_t hole, char const* filling,
                               std::size_t length) {
  char filled[Size]{};
  for (std::size_t i = 0; i < hole; ++i) filled[i] = pattern[i];
  for (std::size_t i = 0; i < length; ++i) filled[hole + i] = filling[i];
  for (std::size_t i = hole + length; i + 1 < Size; ++i) filled[i] = pattern[i - length + 2];
  return filled;
}

/// `Pattern` with `Filling` in place of its {}.
template <text Pattern, text Filling>
inline constexpr auto filled = fill_hole<sizeof Pattern.chars + sizeof Filling.chars - 3>(
    Pattern.chars, hole_in<Pattern>, Filling.chars, sizeof Filling.chars - 1);

constexpr std::size_t digits_in(std::size_t value) {
  return value < 10 ? 1 : 1 + digits_in(value / 10);
}

template <std::size_t Digits>
constexpr text<Digits + 1> spell(std::size_t value) {
  char spelt[Digits + 1]{};
  for (std::size_t i = Digits; i != 0; value /= 10)
    spelt[--i] = static_cast<char>('0' + value % 10);
  return spelt;
}

}  // namespace sinter::detail
