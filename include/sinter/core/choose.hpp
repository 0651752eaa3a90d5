#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <type_traits>

namespace sinter::detail {

template <std::size_t Size>
using unsigned_of_size = std::conditional_t<
    Size == 1, std::uint8_t,
    std::conditional_t<Size == 2, std::uint16_t,
                       std::conditional_t<Size == 4, std::uint32_t, std::uint64_t>>>;

/// `condition ? a : b` by masking bits. Data makes such conditions unpredictable, and GCC would
/// branch on them, which also stops it from vectorising the loop.
template <class T>
[[gnu::always_inline]] inline T choose(bool condition, T a, T b) {
  if constexpr (std::is_same_v<T, bool>) {
    return choose<std::uint8_t>(condition, a, b) != 0;
  } else if constexpr (std::is_scalar_v<T>) {
    using bits = unsigned_of_size<sizeof(T)>;
    auto const mask = static_cast<bits>(bits{0} - bits{condition});
    auto const differences = std::bit_cast<bits>(a) ^ std::bit_cast<bits>(b);
    return std::bit_cast<T>(static_cast<bits>(std::bit_cast<bits>(b) ^ (differences & mask)));
  } else if constexpr (requires { a.present; }) {
    return {choose(condition, a.value, b.value), choose(condition, a.present, b.present)};
  } else if constexpr (requires { a.time_since_epoch(); }) {
    return std::bit_cast<T>(
        choose(condition, a.time_since_epoch().count(), b.time_since_epoch().count()));
  } else {
    return {choose(condition, a.data(), b.data()), choose(condition, a.size(), b.size())};
  }
}

#pragma GCC diagnostic push
#if !defined(__clang__)
#pragma GCC diagnostic ignored "-Wuninitialized"
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
/// `value_or(0)` without a branch: the bytes in the value's place are masked if they mean nothing.
template <class T>
  requires std::is_arithmetic_v<T>
[[gnu::always_inline]] inline T value_or_zero(std::optional<T> const& cell) {
  static constexpr std::optional<T> example(T{});
  auto const place =
      reinterpret_cast<char const*>(&*example) - reinterpret_cast<char const*>(&example);
  using bits = unsigned_of_size<sizeof(T)>;
  bits stored = 0;
  std::memcpy(&stored, reinterpret_cast<char const*>(&cell) + place, sizeof stored);
  return std::bit_cast<T>(static_cast<bits>(stored & (bits{0} - bits{cell.has_value()})));
}
#pragma GCC diagnostic pop

}  // namespace sinter::detail
