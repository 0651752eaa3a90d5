#pragma once

#include <sinter/graph/op.hpp>

#include <bit>
#include <cstdint>
#include <span>

namespace sinter::detail {

/// Some rows of one input of an operation, or with `is_row` false the statistic that all share.
struct observed_input {
  void const* values;
  /// A byte for each row, or null if none is missing.
  void const* present;
  element_type type;
  bool is_row;
};

/// Is shown what the user's functions and combiners are given while a pipeline is fitted.
class input_observer {
 public:
  /// The first rows, and a few after each power of two in case the data is sorted. The choice does
  /// not depend on threads, and takes no time to speak of.
  static constexpr std::size_t rows_wanted(std::uint64_t first, std::size_t rows) {
    constexpr std::uint64_t first_rows = 16384;
    constexpr std::uint64_t later_rows = 256;
    std::uint64_t const end = first < first_rows ? first_rows : std::bit_floor(first) + later_rows;
    return first >= end ? 0 : end - first < rows ? end - first : rows;
  }

  /// Any number of threads may call it.
  virtual void observe(op_info const& op, std::span<observed_input const> inputs,
                       std::size_t rows) = 0;

 protected:
  ~input_observer() = default;
};

}  // namespace sinter::detail
