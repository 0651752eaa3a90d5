#pragma once

#include <sinter/core/error.hpp>
#include <sinter/stream/core/archive.hpp>

#include <algorithm>
#include <cstddef>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

// Makes the sequences in a batch equally long. An element is a sequence, a tuple of elements, or a
// scalar; a string is a scalar.

namespace sinter::stream::detail {

template <class T>
concept sequence = !std::same_as<T, std::string> && requires(T& items) {
  items.emplace_back();
  items.size();
};

template <class T>
inline constexpr bool has_sequence = sequence<T>;

template <class First, class Second>
inline constexpr bool has_sequence<std::pair<First, Second>> =
    has_sequence<First> || has_sequence<Second>;

template <class... Parts>
inline constexpr bool has_sequence<std::tuple<Parts...>> = (has_sequence<Parts> || ...);

/// Pads with `T{}`.
struct default_padding {};

/// Calls `visit(std::integral_constant<std::size_t, I>)` for each part of a tuple type.
template <class Tuple, class Visit>
void for_each_part(Visit visit) {
  [&]<std::size_t... Part>(std::index_sequence<Part...>) {
    (visit(std::integral_constant<std::size_t, Part>{}), ...);
  }(std::make_index_sequence<std::tuple_size_v<Tuple>>{});
}

/// A tuple of values has one for each part of the element; any other value serves all parts.
template <std::size_t Part, class Value>
auto const& padding_of_part(Value const& value) {
  if constexpr (tuple_like<Value>) {
    return std::get<Part>(value);
  } else {
    return value;
  }
}

template <class T, class Value>
T filler(Value const& value) {
  if constexpr (std::same_as<Value, default_padding> || has_sequence<T>) {
    return T{};
  } else {
    return static_cast<T>(value);
  }
}

/// Pads `peers`, which stand at the same place in each element, to `length`, or to the longest of
/// them if that is 0. Sequences within them are padded to their longest.
template <class T, class Value>
void pad_together(std::vector<T*> const& peers, std::size_t length, Value const& value) {
  if constexpr (sequence<T>) {
    using item = typename T::value_type;
    for (T const* peer : peers) length = std::max(length, peer->size());
    for (T* peer : peers) {
      if constexpr (std::is_arithmetic_v<item> && requires { peer->resize(length, item{}); })
        peer->resize(length, filler<item>(value));
      while (peer->size() < length) peer->push_back(filler<item>(value));
    }
    if constexpr (has_sequence<item>) {
      std::vector<item*> items;
      for (T* peer : peers) {
        for (item& each : *peer) items.push_back(&each);
      }
      pad_together(items, 0, value);
    }
  } else if constexpr (has_sequence<T>) {
    for_each_part<T>([&](auto part) {
      std::vector<std::tuple_element_t<part, T>*> parts;
      parts.reserve(peers.size());
      for (T* peer : peers) parts.push_back(&std::get<part>(*peer));
      pad_together(parts, length, padding_of_part<part>(value));
    });
  }
}

/// The length of the longest of an element's outermost sequences.
template <class T>
std::size_t outer_length(T const& element) {
  std::size_t longest = 0;
  if constexpr (sequence<T>) {
    longest = element.size();
  } else if constexpr (has_sequence<T>) {
    for_each_part<T>(
        [&](auto part) { longest = std::max(longest, outer_length(std::get<part>(element))); });
  }
  return longest;
}

/// How to pad: to a fixed length, or to each batch's longest if that is 0.
template <class Value>
struct padding {
  std::size_t length;
  Value value;

  /// Made before batching, so that an element that is too long fails alone.
  template <class T>
  void check(T const& element) const {
    if (length == 0 || outer_length(element) <= length) return;
    fail({"cannot pad a sequence of ", std::to_string(outer_length(element)), " items to length ",
          std::to_string(length)});
  }

  template <class T>
  void apply(std::vector<T>& batch) const {
    std::vector<T*> peers;
    peers.reserve(batch.size());
    for (T& element : batch) peers.push_back(&element);
    pad_together(peers, length, value);
  }
};

}  // namespace sinter::stream::detail
