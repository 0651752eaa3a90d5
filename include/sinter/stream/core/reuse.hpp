#pragma once

#include <cstddef>
#include <optional>
#include <utility>

// A cursor with `next_into` writes over an earlier element. Freeing a batch of long strings would
// hand their memory back to the system, and the next batch would fault it in again.

namespace sinter::stream::detail {

template <class Cursor, class Element>
concept overwrites = requires(Cursor& cursor, Element& spent) { cursor.next_into(spent); };

/// `next`, for such a cursor.
template <class Element, class Cursor>
std::optional<Element> next_into_fresh(Cursor& cursor) {
  std::optional<Element> element(std::in_place);
  if (!cursor.next_into(*element)) element.reset();
  return element;
}

/// Empties a string or vector. It keeps its memory, unless that was for one far longer value.
template <class Container>
void clear_for_reuse(Container& spent) {
  constexpr std::size_t always_kept = 4096;
  if (spent.capacity() > always_kept && spent.capacity() / 4 > spent.size()) [[unlikely]] {
    Container().swap(spent);
  }
  spent.clear();
}

}  // namespace sinter::stream::detail
