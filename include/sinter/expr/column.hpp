#pragma once

#include <sinter/expr/binding.hpp>
#include <sinter/expr/flatten.hpp>
#include <sinter/expr/row.hpp>

namespace sinter {
namespace ops {

template <class T, bool Optional>
struct column {
  using value = per_row<T, Optional>;
  static constexpr op_info info{.name = "column",
                                .kind = op_kind::source,
                                .element = element_type_of<T>,
                                .optional = Optional,
                                .result_type = detail::type_code<value>};
};

}  // namespace ops

namespace detail {

template <class Cell>
using matrix_for = matrix<std::conditional_t<sequence<Cell>, item_of<Cell>, bool>>;

/// The caller's items, of any type that converts exactly to `Item`.
template <class Given, class Item>
struct item_span : std::span<Given const> {
  using std::span<Given const>::span;
};

template <class Given, class Item>
struct find_cell<item_span<Given, Item>> {
  using type = list<Item>;
};

/// A list's items stay as they were given. The row path converts them if it must.
template <text Name, class Cell, class Given>
[[gnu::always_inline]] constexpr auto make_field(Given const& given) {
  if constexpr (!sequence<element_of<Cell>> || std::same_as<Given, std::nullopt_t>) {
    return field<Name, Cell>{Cell(given)};
  } else {
    using given_item = std::ranges::range_value_t<element_of<Given>>;
    using items = item_span<given_item, item_of<element_of<Cell>>>;
    using held = std::conditional_t<is_optional<Given>, std::optional<items>, items>;
    return field<Name, held>{held(given)};
  }
}

}  // namespace detail

template <text Name, class Cell>
struct column_t {
  using op = sinter::ops::column<element_of<Cell>, is_optional<Cell>>;
  using value = typename op::value;
  using ops = op_list<op>;
  static constexpr auto name = Name;
  static constexpr column_spec spec = field<Name, Cell>::spec;
  static constexpr detail::record record =
      detail::make_record(info_of<op>, label_of<Name>, nullptr, 0);

  /// With a range, a part of `columns(...)`. With one value, a part of `row(...)`.
  template <class Given>
  [[gnu::always_inline]] constexpr auto operator=(Given&& given) const {
    if constexpr (sequence<element_of<Cell>> &&
                  std::same_as<std::remove_cvref_t<Given>, detail::matrix_for<element_of<Cell>>>) {
      return binding<column_t>{{given.bound()}};
    } else if constexpr (detail::cell_range<Given, element_of<Cell>>) {
      using problem = detail::range_mistake<Name, element_of<Cell>, Given>;
      if constexpr (std::is_void_v<problem>) {
        return binding<column_t>{{detail::bind_column<element_of<Cell>>(given)}};
      } else {
        return problem{};
      }
    } else if constexpr (std::is_void_v<detail::value_mistake<Name, Cell, Given>>) {
      return detail::make_field<Name, Cell>(given);
    } else {
      return detail::value_mistake<Name, Cell, Given>{};
    }
  }
};

namespace mistakes {

template <text Column, class Given>
struct bad_column_type {
  static_assert(accepts<Column>,
                "sinter: a column holds a number, bool, std::string_view, time point, list<T> or "
                "vec<T>, or a std::optional of one; use std::string_view for any kind of text");
};

}  // namespace mistakes

namespace detail {

template <class T>
concept column_cell = cell<element_of<T>> && !owns_data<T> && !std::is_pointer_v<T>;

template <text Name, class T>
using column_type = std::conditional_t<
    column_cell<T>,
    column_t<Name, std::conditional_t<is_optional<T>, std::optional<element_of<T>>, element_of<T>>>,
    mistake<mistakes::bad_column_type<Name, T>>>;

}  // namespace detail

/// An input column. Only a `std::optional` column may have missing values.
template <text Name, class T>
inline constexpr detail::column_type<Name, T> column{};

}  // namespace sinter
