#pragma once

#include <cstddef>
#include <iterator>

// The cells that hold several values. Like `std::string_view`, they own nothing.

namespace sinter {
namespace detail {

/// A list or vec as the runtime sees it.
struct untyped_items {
  void const* first = nullptr;
  std::size_t count = 0;
};

/// Adds `next` to `run` if that leaves no gap between their items, which have `size` bytes each.
[[gnu::always_inline]] inline bool extend(untyped_items& run, untyped_items const& next,
                                          std::size_t size) {
  if (run.count == 0) run.first = next.first;
  if (next.first != static_cast<char const*>(run.first) + run.count * size && next.count != 0)
    return false;
  run.count += next.count;
  return true;
}

template <class T>
struct items : untyped_items {
  using value_type = T;

  constexpr items() = default;
  constexpr items(T const* values, std::size_t size) : untyped_items{values, size} {}

  [[nodiscard]] T const* data() const { return static_cast<T const*>(first); }
  [[nodiscard]] std::size_t size() const { return count; }
  [[nodiscard]] bool empty() const { return count == 0; }
  [[nodiscard]] T const* begin() const { return data(); }
  [[nodiscard]] T const* end() const { return data() + count; }
  [[nodiscard]] T const& operator[](std::size_t index) const { return data()[index]; }
};

}  // namespace detail

/// Any number of values in each row.
template <class T>
struct list : detail::items<T> {
  using detail::items<T>::items;
};

/// The same number of values in each row. That width is known only at run time.
template <class T>
struct vec : detail::items<T> {
  using detail::items<T>::items;
};

namespace detail {

template <class Cell>
struct sequence_traits {
  using item = Cell;
  static constexpr bool is_list = false;
  static constexpr bool is_vec = false;
};

template <class T>
struct sequence_traits<list<T>> : sequence_traits<void> {
  using item = T;
  static constexpr bool is_list = true;
};

template <class T>
struct sequence_traits<vec<T>> : sequence_traits<void> {
  using item = T;
  static constexpr bool is_vec = true;
};

}  // namespace detail

template <class Cell>
concept list_cell = detail::sequence_traits<Cell>::is_list;

template <class Cell>
concept vec_cell = detail::sequence_traits<Cell>::is_vec;

template <class Cell>
concept sequence = list_cell<Cell> || vec_cell<Cell>;

/// The `T` of a list or vec. Any other type is its own item.
template <class Cell>
using item_of = typename detail::sequence_traits<Cell>::item;

}  // namespace sinter

template <class T>
inline constexpr bool std::ranges::enable_borrowed_range<sinter::list<T>> = true;

template <class T>
inline constexpr bool std::ranges::enable_borrowed_range<sinter::vec<T>> = true;
