#pragma once

#include <sinter/core/converts_to.hpp>
#include <sinter/core/element.hpp>
#include <sinter/core/error.hpp>
#include <sinter/core/schema.hpp>

#include <bit>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <utility>

// A number that is read or written changes its type only if that is exact, or rounds a double to a
// float.

namespace sinter::detail {

/// Every stored number fits one of these, which keeps the pairs of types few.
template <class T>
concept wide_number =
    std::same_as<T, std::int64_t> || std::same_as<T, std::uint64_t> || std::same_as<T, double>;

/// Converts `count` values, or stops at one that does not convert. Returns how many it did.
template <wide_number From>
using converter = std::size_t (*)(From const* values, std::size_t count, void* target);

template <class To, wide_number From>
std::size_t convert_numbers(From const* values, std::size_t count, void* target) {
  auto* const converted = static_cast<To*>(target);
  for (std::size_t i = 0; i < count; ++i) {
    if (!converts_to<To>(values[i])) return i;
    converted[i] = static_cast<To>(values[i]);
  }
  return count;
}

/// Null unless `type` is a number or `bool`.
template <wide_number From>
converter<From> converter_to(element_type type) {
  converter<From> chosen = nullptr;
  visit_scalar(type, [&]<class To>(found<To>) {
    if constexpr (std::is_arithmetic_v<To>) chosen = convert_numbers<To, From>;
  });
  return chosen;
}

constexpr bool is_real(element_type type) {
  return type == element_type::float32 || type == element_type::float64;
}

template <class From>
[[gnu::cold]] std::string conversion_failure(From value, element_type type) {
  char digits[32];
  std::string_view const spelt(digits, std::to_chars(digits, digits + sizeof digits, value).ptr);
  return join({spelt, " does not fit ", name_of(type),
               real<From> && is_real(type) ? "" : " exactly",
               "; declare the column with the type that is stored, and cast it if need be"});
}

}  // namespace sinter::detail
