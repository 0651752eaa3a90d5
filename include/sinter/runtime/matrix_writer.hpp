#pragma once

#include <sinter/runtime/row_steps.hpp>

#include <algorithm>
#include <span>

namespace sinter {

/// What `stack` has written.
struct matrix_shape {
  std::size_t rows = 0;
  std::size_t columns = 0;
};

namespace detail {

template <class Cell>
std::size_t width_of(Cell const& cell) {
  if constexpr (sequence<Cell>) return cell.size();
  return 1;
}

/// Writes rows, one after another. Each of `Outputs` says which values it `fits`, and names itself
/// in an `error`.
template <class T, class... Outputs>
class matrix_writer {
 public:
  explicit matrix_writer(std::span<T> buffer) : rest_(buffer) {}

  /// `cell_of(Output{})` gives an output's cell. False after a failure.
  template <class CellOf>
  [[gnu::always_inline]] bool add_row(CellOf cell_of) {
    std::size_t index = 0;
    [[maybe_unused]] bool const done[] = {put<Outputs>(cell_of(Outputs{}), widths_[index++])...};
    ++shape_.rows;
    return !has_failed();
  }

  /// The quick way for `rows` rows without vecs: `fill(put_row)` calls `put_row(cell_of)` for each,
  /// and returns whether it could. If anything is amiss the result is false, and `add_row` tells
  /// what.
  template <class Fill>
  [[gnu::always_inline]] bool add_all(std::size_t rows, Fill fill) {
    if (rows == 0 || rows > rest_.size() / sizeof...(Outputs)) return false;
    if (!fill_unchecked(rest_.data(), fill)) return false;
    std::fill_n(widths_, sizeof...(Outputs), 1);
    shape_.rows = rows;
    return true;
  }

  void fail_with(row_error why) {
    if (!has_failed()) failure_ = why;
  }

  [[gnu::always_inline]] result<matrix_shape, row_error> finish() {
    if (has_failed()) return {std::nullopt, failure_};
    for (std::size_t const width : widths_) shape_.columns += width;
    return result<matrix_shape, row_error>(shape_);
  }

 private:
  [[nodiscard]] bool has_failed() const { return !failure_.cause().empty(); }

  /// The matrix overlaps nothing, so what the rows share stays in registers.
  template <class Fill>
  [[gnu::always_inline]] static bool fill_unchecked(T* __restrict next, Fill fill) {
    int misfits = 0;
    auto const put_cell = [&]<class Output>(Output, auto cell) __attribute__((always_inline)) {
      misfits |= int{!Output::fits(cell)};
      *next++ = static_cast<T>(cell);
      return true;
    };
    bool const is_complete = fill([&](auto cell_of) __attribute__((always_inline)) {
      [[maybe_unused]] bool const done[] = {put_cell(Outputs{}, cell_of(Outputs{}))...};
    });
    return is_complete && misfits == 0;
  }

  template <class Output, class Cell>
  [[gnu::always_inline]] bool put(Cell const& cell, std::size_t& known_width) {
    std::size_t const width = width_of(cell);
    if (sequence<Cell> && shape_.rows != 0 && width != known_width) [[unlikely]]
      return refuse<Output>("the vec changes its width");
    if (width > rest_.size()) [[unlikely]]
      return refuse<Output>("the buffer is too small");
    known_width = width;

    item_of<Cell> const* items = nullptr;
    if constexpr (sequence<Cell>) {
      items = cell.data();
    } else {
      items = &cell;
    }
    bool all_fit = true;
    for (std::size_t i = 0; i < width; ++i) {
      all_fit &= Output::fits(items[i]);
      rest_[i] = static_cast<T>(items[i]);
    }
    rest_ = rest_.subspan(width);
    return all_fit || refuse<Output>("the matrix's type cannot hold this value exactly");
  }

  template <class Output>
  [[gnu::always_inline]] bool refuse(std::string_view cause) {
    fail_with(Output::error(cause));
    return false;
  }

  std::span<T> rest_;
  std::size_t widths_[sizeof...(Outputs)]{};
  matrix_shape shape_;
  row_error failure_;
};

}  // namespace detail
}  // namespace sinter
