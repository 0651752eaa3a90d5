#pragma once

#include <sinter/io/common/numbers.hpp>
#include <sinter/io/files/spread.hpp>

#include <algorithm>
#include <charconv>
#include <limits>
#include <utility>

namespace sinter {

/// What the cells of a NumPy matrix can be.
template <class T>
concept npy_element = number<T> || std::same_as<T, bool>;

namespace detail::npy {

constexpr bool is_refused(element_type type) {
  return is_ragged_list(type) || item_type(type) > element_type::float64;
}

/// Lays out a chunk row after row, with each vec spread over columns.
template <npy_element T>
class matrix_filler {
 public:
  /// Errors start with `where`.
  matrix_filler(output_chunk const& chunk, std::string_view where)
      : columns_(spread(chunk, where)),
        rows_(chunk.rows()),
        first_row_(chunk.first_row),
        where_(where) {
    for (spread_column const& column : columns_) width_ += column.width;
  }

  [[nodiscard]] std::size_t width() const { return width_; }

  /// `matrix` has room for `width()` values for each row.
  void fill(T* matrix) const {
    // Few enough rows to stay in the first-level cache while each output is put into them.
    std::size_t const step = std::max<std::size_t>(16, 16384 / (width_ * sizeof(T) + 1));
    for (std::size_t begin = 0; begin < rows_; begin += step) {
      block rows{begin, std::min(begin + step, rows_), matrix + begin * width_};
      for (spread_column const& column : columns_) {
        visit_scalar(item_type(column.spec->type), [&]<class From>(found<From>) {
          if constexpr (npy_element<From>) fill_column<From>(column, rows);
        });
        rows.out += column.width;
      }
    }
  }

 private:
  /// Some rows of a chunk, and where one output's first cell of them goes.
  struct block {
    std::size_t begin;
    std::size_t end;
    T* out;
  };

  template <class From>
  void fill_column(spread_column const& column, block rows) const {
    std::size_t const width = column.width;
    From const* values = column.values->values<From>() + column.first + rows.begin * width;
    auto const convert = [&](From value, std::size_t row) {
      if (!converts_to<T>(value)) [[unlikely]]
        refuse_inexact(column, first_row_ + row, +value);
      return static_cast<T>(value);
    };

    T* out = rows.out;
    std::size_t const row_width = width_;
    if (is_sequence(column.spec->type)) {
      for (std::size_t row = rows.begin; row < rows.end; ++row, out += row_width) {
        for (std::size_t item = 0; item < width; ++item) out[item] = convert(*values++, row);
      }
    } else if (!column.spec->optional) {
      for (std::size_t row = rows.begin; row < rows.end; ++row, out += row_width)
        *out = convert(*values++, row);
    } else {
      for (std::size_t row = rows.begin; row < rows.end; ++row, out += row_width, ++values)
        *out = column.values->present(column.first + row) ? convert(*values, row)
                                                          : missing(column, first_row_ + row);
    }
  }

  [[nodiscard]] T missing(spread_column const& column, std::uint64_t row) const {
    if constexpr (real<T>) return std::numeric_limits<T>::quiet_NaN();
    refuse_value(where_, row, column.spec->name,
                 "the value is missing, which only a float matrix can show; use fill_missing");
  }

  template <class From>
  [[noreturn, gnu::cold]] void refuse_inexact(spread_column const& column, std::uint64_t row,
                                              From value) const {
    char digits[32];
    std::string_view const spelt(digits, std::to_chars(digits, std::end(digits), value).ptr);
    refuse_value(where_, row, column.spec->name,
                 join({name_of(element_type_of<T>), " cannot hold ", spelt,
                       "; choose a wider type, or cast the output"}));
  }

  std::vector<spread_column> columns_;
  std::size_t rows_;
  std::uint64_t first_row_;
  std::string_view where_;
  std::size_t width_ = 0;
};

}  // namespace detail::npy
}  // namespace sinter
