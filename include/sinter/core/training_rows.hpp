#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace sinter {

/// Says that the rows being transformed are those that were fitted, and which each one was. With
/// neither member set, they are the rows of one source, in their order.
struct training_rows {
  /// Where each fitted part starts among the rows, ascending from 0.
  std::span<std::uint64_t const> part_starts{};
  /// Or each row's number in its part.
  std::uint64_t const* numbers = nullptr;

  /// The number that a row had in its part when it was fitted.
  [[nodiscard]] constexpr std::uint64_t number_of(std::uint64_t row) const {
    if (numbers != nullptr) return numbers[row];
    if (part_starts.empty()) return row;
    std::size_t part = 0;
    for (std::size_t count = part_starts.size(); count > 1; count -= count / 2) {
      if (part_starts[part + count / 2] <= row) part += count / 2;
    }
    return row - part_starts[part];
  }
};

namespace detail {

inline constexpr training_rows rows_in_fitted_order{};

}  // namespace detail
}  // namespace sinter
