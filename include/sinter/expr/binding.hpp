#pragma once

#include <sinter/core/choose.hpp>
#include <sinter/core/element.hpp>
#include <sinter/core/error.hpp>
#include <sinter/core/mistake.hpp>
#include <sinter/core/name.hpp>
#include <sinter/core/simd.hpp>
#include <sinter/core/tile.hpp>
#include <sinter/expr/cells.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <iterator>
#include <limits>
#include <memory>

// Ties a user's values to a column without copying them.

namespace sinter {
namespace detail {

template <class Range>
concept indexable = std::ranges::random_access_range<Range> && std::ranges::sized_range<Range>;

/// Values somewhere in memory, and the function that presents some of them as a tile.
struct bound_column {
  std::size_t rows = 0;
  /// An iterator to the first row, which stays valid when the range it came from was a view.
  std::shared_ptr<void const> begin;
  tile (*read)(void const* begin, std::size_t first, std::size_t rows,
               tile_target scratch) = nullptr;
};

template <class T, class Cell>
[[gnu::always_inline]] inline void store_cell(Cell const& cell, tile_target target,
                                              std::size_t row) {
  T& value = static_cast<T*>(target.values)[row];
  if constexpr (is_optional<Cell>) {
    target.present[row] = cell.has_value();
    if constexpr (number<typename Cell::value_type>) {
      value = static_cast<T>(value_or_zero(cell));
    } else {
      value = cell.has_value() ? as_cell<T>(*cell, target.memory) : T{};
    }
  } else {
    value = as_cell<T>(cell, target.memory);
  }
}

/// Takes a cell as it is, where a struct's accessor would take one member.
struct whole_cell {
  template <class Cell>
  static constexpr Cell const& of(Cell const& cell) {
    return cell;
  }
};

template <class T, class Iterator, class Projection>
tile read_tile(void const* begin, std::size_t first, std::size_t rows, tile_target scratch) {
  using stored = std::iter_value_t<Iterator>;
  auto at = *static_cast<Iterator const*>(begin) + static_cast<std::ptrdiff_t>(first);
  if constexpr (std::is_pointer_v<Iterator> && std::same_as<stored, T>) {
    return {at, nullptr};
  } else {
    constexpr std::size_t run = 16;
    for (std::size_t row = 0; row < rows;) {
      if constexpr (std::is_pointer_v<Iterator> && sizeof(stored) <= 16)
        prefetch_beyond<run * sizeof(stored)>(static_cast<void const*>(at));
      for (std::size_t const end = std::min(rows, row + run); row < end; ++row, ++at) {
        stored const& each = *at;
        store_cell<T>(Projection::of(each), scratch, row);
      }
    }
    constexpr bool optional = is_optional<decltype(Projection::of(std::declval<stored&>()))>;
    return {scratch.values, optional ? scratch.present : nullptr};
  }
}

template <class Range>
auto first_of_range(Range& range) {
  if constexpr (std::ranges::contiguous_range<Range>) {
    return static_cast<std::ranges::range_value_t<Range> const*>(std::ranges::data(range));
  } else {
    return std::ranges::begin(range);
  }
}

template <class T, class Projection = whole_cell, indexable Range>
bound_column bind_column(Range& range) {
  using iterator = decltype(first_of_range(range));
  return {static_cast<std::size_t>(std::ranges::size(range)),
          std::make_shared<iterator>(first_of_range(range)), &read_tile<T, iterator, Projection>};
}

}  // namespace detail

/// Values in row-major order, as the data of a vec column: `pixels = sinter::matrix(values, 784)`.
template <item_element T>
class matrix {
 public:
  template <detail::holds_items<T> Range>
  matrix(Range const& values, std::size_t width)
      : values_(std::ranges::data(values), std::ranges::size(values)), width_(width) {
    if (width == 0 || values_.size() % width != 0) {
      fail({"a matrix of ", std::to_string(values_.size()), " values cannot have rows of ",
            std::to_string(width)});
    }
  }
  /// It would be gone before it is read.
  template <detail::holds_items<T> Range>
    requires(!std::ranges::borrowed_range<Range>)
  matrix(Range const&& values, std::size_t width) = delete;

  [[nodiscard]] detail::bound_column bound() const {
    return {values_.size() / width_, std::make_shared<matrix>(*this), &read};
  }

 private:
  static tile read(void const* self, std::size_t first, std::size_t rows, tile_target scratch) {
    auto const& whole = *static_cast<matrix const*>(self);
    auto* const cells = static_cast<vec<T>*>(scratch.values);
    for (std::size_t row = 0; row < rows; ++row)
      cells[row] = {whole.values_.data() + (first + row) * whole.width_, whole.width_};
    return {cells, nullptr};
  }

  std::span<T const> values_;
  std::size_t width_;
};

template <class Range>
matrix(Range const&, std::size_t) -> matrix<std::ranges::range_value_t<Range>>;

/// Ranges tied to columns, as `age = ages` makes them. `Columns` have a `spec`.
template <class... Columns>
struct binding {
  static constexpr std::array<column_spec, sizeof...(Columns)> schema{Columns::spec...};
  std::array<detail::bound_column, sizeof...(Columns)> bound;
};

namespace mistakes {

template <text Column, class Given>
struct narrowing {
  static_assert(accepts<Column>,
                "sinter: this value does not convert exactly to the column's type; give that type "
                "(39.0F for a float), or declare the column with the type you have");
};

template <text Column>
struct temporary_data {
  static_assert(accepts<Column>,
                "sinter: this temporary would be gone before it is read; keep it in a variable");
};

template <text Column>
struct missing_in_required {
  static_assert(accepts<Column>,
                "sinter: this column is not optional, so it cannot be given a missing value; "
                "declare it as std::optional<T>");
};

}  // namespace mistakes

namespace detail {

/// A range of cells for a column of `T`, as opposed to one string or one list.
template <class Given, class T = void>
concept cell_range = indexable<Given> && !character<std::ranges::range_value_t<Given>> &&
                     !(sequence<T> && item_range<std::remove_cvref_t<Given>>);

/// What is wrong with tying `Range`, a forwarding reference's type, to a column of `T`.
template <text Column, class T, class Range>
using range_mistake =
    first_mistake<mistake_if<!lossless<cell_of<std::ranges::range_value_t<Range>>, T>,
                             mistakes::narrowing<Column, std::ranges::range_value_t<Range>>>,
                  mistake_if<!std::ranges::borrowed_range<Range> ||
                                 owns_data<std::ranges::range_reference_t<Range>>,
                             mistakes::temporary_data<Column>>>;

/// The same for one value and a column of `Cell`.
template <text Column, class Cell, class Given, class Plain = std::decay_t<Given const&>>
using value_mistake = first_mistake<
    mistake_if<!is_optional<Cell> && (is_optional<Plain> || std::same_as<Plain, std::nullopt_t>),
               mistakes::missing_in_required<Column>>,
    mistake_if<!std::same_as<Plain, std::nullopt_t> && !lossless<cell_of<Plain>, element_of<Cell>>,
               mistakes::narrowing<Column, Plain>>,
    mistake_if<owns_data<Given>, mistakes::temporary_data<Column>>>;

}  // namespace detail
}  // namespace sinter
