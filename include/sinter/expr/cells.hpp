#pragma once

#include <sinter/core/element.hpp>
#include <sinter/core/workspace.hpp>

#include <iterator>
#include <limits>
#include <span>

// How a value of a user's stands for a cell: a `std::string` for a `std::string_view`, and any
// sized range of values for a list or a vec.

namespace sinter::detail {

template <class Given>
concept item_range = std::ranges::sized_range<Given const> && !element<element_of<Given>> &&
                     item_element<element_of<std::ranges::range_value_t<Given>>> &&
                     !is_optional<std::ranges::range_value_t<Given>> &&
                     !std::same_as<std::ranges::range_reference_t<Given const>, std::string>;

template <class Given>
struct find_cell {
  using type = Given;
};

template <item_range Given>
  requires(!sequence<Given>)
struct find_cell<Given> {
  using type = list<element_of<std::ranges::range_value_t<Given>>>;
};

/// The cell that a value stands for, without `std::optional`.
template <class Given>
using cell_of = typename find_cell<element_of<Given>>::type;

template <class From, class To>
concept lossless_item = std::same_as<From, To> ||
                        (number<From> && number<To> && (integer<From> || real<To>) &&
                         (std::is_unsigned_v<From> || std::is_signed_v<To>) &&
                         std::numeric_limits<From>::digits <= std::numeric_limits<To>::digits);

/// Whether every `From` is also exactly a `To`.
template <class From, class To>
concept lossless = sequence<From> == sequence<To> && lossless_item<item_of<From>, item_of<To>>;

/// Whether a range holds `T`s side by side, so that a list can point into it.
template <class Given, class T>
concept holds_items = std::ranges::contiguous_range<Given const> &&
                      std::same_as<std::ranges::range_value_t<Given>, T>;

template <class Given>
concept needs_conversion =
    sequence<cell_of<Given>> && !holds_items<element_of<Given>, item_of<cell_of<Given>>>;

/// `memory` is used only for a range whose items must be converted.
template <class Cell, class Given>
[[gnu::always_inline]] inline Cell as_cell(Given const& given, [[maybe_unused]] workspace* memory) {
  using item = item_of<Cell>;
  if constexpr (!sequence<Cell>) {
    return static_cast<Cell>(given);
  } else if constexpr (holds_items<Given, item>) {
    return {std::ranges::data(given), std::ranges::size(given)};
  } else {
    auto const size = static_cast<std::size_t>(std::ranges::size(given));
    item* const converted = memory->allocate<item>(size);
    item* next = converted;
    for (auto const& each : given) *next++ = static_cast<item>(each);
    return {converted, size};
  }
}

/// Whether a value of this type, not a reference, takes its text or items with it when it dies.
template <class Given, class Plain = std::remove_cv_t<Given>>
concept owns_data =
    !std::is_reference_v<Given> &&
    (std::same_as<Plain, std::string> || std::same_as<Plain, std::optional<std::string>> ||
     (item_range<element_of<Given>> && !std::ranges::borrowed_range<element_of<Given>>));

}  // namespace sinter::detail
