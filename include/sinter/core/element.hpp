#pragma once

#include <sinter/core/sequence.hpp>
#include <sinter/core/strict_math.hpp>

#include <bit>
#include <chrono>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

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

namespace detail {

template <class T, class... Units>
concept time_in = (std::same_as<T, std::chrono::sys_time<Units>> || ...);

}  // namespace detail

/// A moment in UTC.
template <class T>
concept time_point = detail::time_in<T, std::chrono::seconds, std::chrono::milliseconds,
                                     std::chrono::microseconds, std::chrono::nanoseconds>;

/// What a list or vec holds.
template <class T>
concept item_element = number<T> || std::same_as<T, bool> || std::same_as<T, std::string_view>;

/// A single value.
template <class T>
concept element = item_element<T> || time_point<T>;

/// What one cell of a column holds.
template <class T>
concept cell = element<T> || (sequence<T> && item_element<item_of<T>>);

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
  time_s,
  time_ms,
  time_us,
  time_ns,
  /// One of these two is added to the type of the items.
  list = 0x40,
  vec = 0x80,
};

constexpr element_type item_type(element_type type) {
  return static_cast<element_type>(static_cast<unsigned>(type) & 0x3FU);
}
constexpr element_type list_of(element_type item) {
  return static_cast<element_type>(static_cast<int>(item) + static_cast<int>(element_type::list));
}
constexpr element_type vec_of(element_type item) {
  return static_cast<element_type>(static_cast<int>(item) + static_cast<int>(element_type::vec));
}
constexpr bool is_sequence(element_type type) { return type >= element_type::list; }
constexpr bool is_vec(element_type type) { return type >= element_type::vec; }
constexpr bool is_time(element_type type) {
  return type >= element_type::time_s && type <= element_type::time_ns;
}

/// Whether data of one type can be read as the other. A vec is a list whose width is checked.
constexpr bool interchangeable(element_type a, element_type b) {
  return item_type(a) == item_type(b) && is_sequence(a) == is_sequence(b);
}

namespace detail {

/// One bit for each type of single value.
using type_set = std::uint32_t;
inline constexpr type_set all_types = ~type_set{0};

constexpr type_set set_of(element_type type) {
  return type_set{1} << static_cast<unsigned>(item_type(type));
}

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
  } else if constexpr (time_point<T>) {
    auto const per_second = T::period::den;
    int const finer = int{per_second > 1} + int{per_second > 1'000} + int{per_second > 1'000'000};
    return static_cast<element_type>(static_cast<int>(element_type::time_s) + finer);
  } else if constexpr (sequence<T> && cell<T>) {
    constexpr element_type item = find_element_type<item_of<T>>();
    return vec_cell<T> ? vec_of(item) : list_of(item);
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

// Days, hours and minutes are held as seconds.
template <std::integral Count, std::intmax_t Seconds>
struct cell_traits<std::chrono::sys_time<std::chrono::duration<Count, std::ratio<Seconds>>>> {
  using type = std::chrono::sys_seconds;
  static constexpr bool optional = false;
};

template <integer T>
struct cell_traits<list<T>> : cell_traits<void> {
  using type = list<typename cell_traits<T>::type>;
};

template <integer T>
struct cell_traits<vec<T>> : cell_traits<void> {
  using type = vec<typename cell_traits<T>::type>;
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

/// The bytes of one cell in a tile.
constexpr std::size_t size_of(element_type type) {
  constexpr std::size_t view = sizeof(std::string_view);
  constexpr std::uint8_t sizes[] = {0, 1, 1, 2, 4, 8, 1, 2, 4, 8, 4, 8, view, 8, 8, 8, 8};
  return is_sequence(type) ? view : sizes[static_cast<int>(type)];
}

namespace detail {

inline constexpr std::string_view type_names[][3] = {
    {"", "", ""},
    {"bool", "list<bool>", "vec<bool>"},
    {"int8", "list<int8>", "vec<int8>"},
    {"int16", "list<int16>", "vec<int16>"},
    {"int32", "list<int32>", "vec<int32>"},
    {"int64", "list<int64>", "vec<int64>"},
    {"uint8", "list<uint8>", "vec<uint8>"},
    {"uint16", "list<uint16>", "vec<uint16>"},
    {"uint32", "list<uint32>", "vec<uint32>"},
    {"uint64", "list<uint64>", "vec<uint64>"},
    {"float", "list<float>", "vec<float>"},
    {"double", "list<double>", "vec<double>"},
    {"string", "list<string>", "vec<string>"},
    {"time (s)"},
    {"time (ms)"},
    {"time (us)"},
    {"time (ns)"},
};

}  // namespace detail

constexpr std::string_view name_of(element_type type) {
  return detail::type_names[static_cast<int>(item_type(type))]
                           [int{is_sequence(type)} + int{is_vec(type)}];
}

/// A column as a run asks for it, or as a source or table offers it.
struct column_spec {
  std::string_view name;
  element_type type = element_type::none;
  bool optional = false;
};

}  // namespace sinter
