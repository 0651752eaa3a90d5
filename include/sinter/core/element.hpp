#pragma once

#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

#if defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__
#error "sinter: -ffinite-math-only (part of -ffast-math) hides NaN and infinity; build without it"
#endif

namespace sinter {

template <class T>
concept character = std::same_as<T, char> || std::same_as<T, wchar_t> || std::same_as<T, char8_t> ||
                    std::same_as<T, char16_t> || std::same_as<T, char32_t>;

template <class T>
concept integer = std::integral<T> && !std::same_as<T, bool> && !character<T> && sizeof(T) <= 8;

template <class T>
concept real = std::same_as<T, float> || std::same_as<T, double>;

template <class T>
concept number = integer<T> || real<T>;

/// What one cell of a column holds.
template <class T>
concept element = number<T> || std::same_as<T, bool> || std::same_as<T, std::string_view>;

/// Saved fingerprints include these values.
enum class element_type : std::uint8_t {
  none,
  boolean,
  int8,
  int16,
  int32,
  int64,
  uint8,
  uint16,
  uint32,
  uint64,
  float32,
  float64,
  string,
};

namespace detail {

template <class T>
[[gnu::always_inline]] constexpr bool is_nan(T const& value) {
  if constexpr (real<T>) return __builtin_isnan(value);
  return false;
}

template <class T>
constexpr element_type find_element_type() {
  if constexpr (integer<T>) {
    auto const smallest = std::is_signed_v<T> ? element_type::int8 : element_type::uint8;
    return static_cast<element_type>(static_cast<int>(smallest) + std::countr_zero(sizeof(T)));
  } else if constexpr (real<T>) {
    return sizeof(T) == 4 ? element_type::float32 : element_type::float64;
  } else if constexpr (std::same_as<T, bool>) {
    return element_type::boolean;
  } else {
    return element<T> ? element_type::string : element_type::none;
  }
}

template <class T>
struct cell_traits {
  using type = T;
  static constexpr bool optional = false;
};

// `long` and `long long` are one element type where they have one size.
template <integer T>
  requires(sizeof(T) == 8)
struct cell_traits<T> {
  using type = std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>;
  static constexpr bool optional = false;
};

template <class T>
  requires std::same_as<T, std::string> || std::same_as<T, char const*> || std::same_as<T, char*>
struct cell_traits<T> {
  using type = std::string_view;
  static constexpr bool optional = false;
};

template <class T>
struct cell_traits<std::optional<T>> {
  using type = typename cell_traits<T>::type;
  static constexpr bool optional = true;
};

}  // namespace detail

template <class T>
inline constexpr element_type element_type_of = detail::find_element_type<T>();

/// The element that a C++ value stands for: `std::optional<std::string>` gives `std::string_view`.
template <class Cell>
using element_of = typename detail::cell_traits<std::remove_cvref_t<Cell>>::type;

template <class Cell>
inline constexpr bool is_optional = detail::cell_traits<std::remove_cvref_t<Cell>>::optional;

constexpr std::size_t size_of(element_type type) {
  constexpr std::size_t sizes[] = {0, 1, 1, 2, 4, 8, 1, 2, 4, 8, 4, 8, sizeof(std::string_view)};
  return sizes[static_cast<int>(type)];
}

constexpr std::string_view name_of(element_type type) {
  constexpr std::string_view names[] = {"",      "bool",   "int8",   "int16",  "int32",
                                        "int64", "uint8",  "uint16", "uint32", "uint64",
                                        "float", "double", "string"};
  return names[static_cast<int>(type)];
}

/// A column as a run asks for it, or as a source or table offers it.
struct column_spec {
  std::string_view name;
  element_type type = element_type::none;
  bool optional = false;
};

}  // namespace sinter
