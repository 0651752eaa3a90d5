#pragma once

#include <sinter/core/workspace.hpp>
#include <sinter/mappers/unicode_tables.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <span>
#include <string_view>

// Letter case and white space in UTF-8. A byte that is no part of a well-formed character has
// neither, and passes through.

namespace sinter::detail::unicode {

struct code_point {
  char32_t value;
  /// In bytes.
  std::size_t size;
};

inline constexpr code_point stray_byte{0x110000, 1};

/// `text` is not empty.
inline code_point first_of(std::string_view text) {
  auto const lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return {lead, 1};
  auto const size = static_cast<std::size_t>(std::countl_one(lead));
  if (size < 2 || size > 4 || size > text.size()) return stray_byte;
  char32_t value = lead & (0x7FU >> size);
  for (std::size_t i = 1; i < size; ++i) {
    auto const next = static_cast<unsigned char>(text[i]);
    if ((next & 0xC0U) != 0x80) return stray_byte;
    value = value << 6U | (next & 0x3FU);
  }
  constexpr char32_t least[] = {0x80, 0x800, 0x10000};
  return value >= least[size - 2] ? code_point{value, size} : stray_byte;
}

/// `text` is not empty.
inline code_point last_of(std::string_view text) {
  for (std::size_t size = 1; size <= std::min<std::size_t>(4, text.size()); ++size) {
    code_point const found = first_of(text.substr(text.size() - size));
    if (found.size == size && found.value != stray_byte.value) return found;
  }
  return stray_byte;
}

/// Returns the end of what it wrote.
inline char* encode(char32_t value, char* out) {
  unsigned const more = value < 0x80 ? 0 : value < 0x800 ? 1 : value < 0x10000 ? 2 : 3;
  constexpr unsigned leads[] = {0, 0xC0, 0xE0, 0xF0};
  *out++ = static_cast<char>(leads[more] | value >> (6 * more));
  for (unsigned left = more; left != 0; --left)
    *out++ = static_cast<char>(0x80U | (value >> (6 * (left - 1)) & 0x3FU));
  return out;
}

inline bool has(std::span<char32_t const> property, code_point each) {
  return (std::upper_bound(property.begin(), property.end(), each.value) - property.begin()) % 2 ==
         1;
}

inline char32_t simple_lower_case(char32_t value) {
  auto const* const run =
      std::partition_point(std::begin(lower_case), std::end(lower_case),
                           [value](case_run const& each) { return each.last < value; });
  bool const is_upper = run != std::end(lower_case) && value >= run->first &&
                        ((value - run->first) & (run->step - 1)) == 0;
  return is_upper ? static_cast<char32_t>(static_cast<int>(value) + run->shift) : value;
}

/// Unicode's Final_Sigma: a cased letter comes before and none after, not counting marks.
inline bool ends_word(std::string_view before, std::string_view after) {
  while (!before.empty() && has(case_ignorable, last_of(before)))
    before.remove_suffix(last_of(before).size);
  while (!after.empty() && has(case_ignorable, first_of(after)))
    after.remove_prefix(first_of(after).size);
  return !before.empty() && has(cased, last_of(before)) &&
         (after.empty() || !has(cased, first_of(after)));
}

/// Unicode's default conversion, which depends on no language. `text` has its ASCII lowered.
[[gnu::noinline]] inline std::string_view lowered(workspace& memory, std::string_view text) {
  constexpr char32_t capital_sigma = 0x3A3;
  constexpr char32_t final_sigma = 0x3C2;
  constexpr char32_t capital_i_with_dot = 0x130;
  constexpr char32_t dot_above = 0x307;

  // At most, two bytes become three.
  char* const start = memory.allocate<char>(0, text.size() + text.size() / 2);
  char* out = start;
  for (std::size_t at = 0; at < text.size();) {
    auto const [value, size] = first_of(text.substr(at));
    char32_t const lower = size == 1 ? value : simple_lower_case(value);
    if (lower == value) {
      for (std::size_t i = 0; i < size; ++i) *out++ = text[at + i];
    } else if (value == capital_sigma && ends_word(text.substr(0, at), text.substr(at + size))) {
      out = encode(final_sigma, out);
    } else {
      out = encode(lower, out);
      if (value == capital_i_with_dot) out = encode(dot_above, out);
    }
    at += size;
  }
  auto const written = static_cast<std::size_t>(out - start);
  return {memory.allocate<char>(written), written};
}

[[gnu::noinline]] inline std::string_view stripped(std::string_view text) {
  while (!text.empty() && has(white_space, first_of(text))) text.remove_prefix(first_of(text).size);
  while (!text.empty() && has(white_space, last_of(text))) text.remove_suffix(last_of(text).size);
  return text;
}

}  // namespace sinter::detail::unicode
