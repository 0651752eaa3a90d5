#pragma once

#include <sinter/runtime/row_error.hpp>

#include <limits>
#include <optional>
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
  /// `numbers_rows`: a failure says which row it is in.
  [[gnu::always_inline]] matrix_writer(std::span<T> buffer, bool numbers_rows)
      : rest_(buffer), numbers_rows_(numbers_rows) {}
  matrix_writer(matrix_writer const&) = delete;
  matrix_writer& operator=(matrix_writer const&) = delete;
  [[gnu::always_inline]] ~matrix_writer() = default;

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
    shape_.rows = rows;
    return true;
  }

  /// The failure is in the row that would be written next.
  [[gnu::always_inline]] void fail_with(row_error why) {
    if (has_failed()) return;
    failure_ = std::move(why);
    if (numbers_rows_) failure_.set_row(shape_.rows);
  }

  [[gnu::always_inline]] result<matrix_shape, row_error> finish() {
    if (has_failed()) return {std::nullopt, std::move(failure_)};
    for (std::size_t const width : widths_) shape_.columns += width;
    return result<matrix_shape, row_error>(shape_);
  }

 private:
  [[nodiscard]] bool has_failed() const { return !failure_.cause().empty(); }

  /// Returns whether the value fits. Only a float matrix is given optional values.
  template <class Output, class Value>
  [[gnu::always_inline]] static bool convert(Value const& value, T& out) {
    if constexpr (is_optional<Value>) {
      if (value.has_value()) return convert<Output>(*value, out);
      out = std::numeric_limits<T>::quiet_NaN();
      return true;
    } else {
      out = static_cast<T>(value);
      return Output::fits(value);
    }
  }

  /// The matrix overlaps nothing, so what the rows share stays in registers.
  template <class Fill>
  [[gnu::always_inline]] static bool fill_unchecked(T* __restrict next, Fill fill) {
    int misfits = 0;
    auto const put_cell = [&]<class Output>(Output, auto cell) __attribute__((always_inline)) {
      misfits |= int{!convert<Output>(cell, *next++)};
      return true;
    };
    bool const is_complete = fill([&](auto cell_of) __attribute__((always_inline)) {
      [[maybe_unused]] bool const done[] = {put_cell(Outputs{}, cell_of(Outputs{}))...};
    });
    return is_complete && misfits == 0;
  }

  template <class Output, sequence Cell>
  [[gnu::always_inline]] bool put(std::optional<Cell> const& cell, std::size_t& known_width) {
    if (cell.has_value()) return put<Output>(*cell, known_width);
    return refuse<Output>("a vec that is missing cannot be spread over columns");
  }

  template <class Output, class Cell>
  [[gnu::always_inline]] bool put(Cell const& cell, std::size_t& known_width) {
    std::size_t const width = width_of(cell);
    if (sequence<Cell> && shape_.rows != 0 && width != known_width) [[unlikely]]
      return refuse<Output>("the vec changes its width");
    if (width > rest_.size()) [[unlikely]]
      return refuse<Output>("the buffer is too small");
    known_width = width;

    bool all_fit = true;
    if constexpr (sequence<Cell>) {
      auto const* const items = cell.data();
      for (std::size_t i = 0; i < width; ++i) all_fit &= convert<Output>(items[i], rest_[i]);
    } else {
      all_fit = convert<Output>(cell, rest_[0]);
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
  bool numbers_rows_;
  /// Before any row has come, a vec has no columns.
  std::size_t widths_[sizeof...(Outputs)]{std::size_t{Outputs::is_single()}...};
  matrix_shape shape_;
  row_error failure_;
};

}  // namespace detail
}  // namespace sinter
