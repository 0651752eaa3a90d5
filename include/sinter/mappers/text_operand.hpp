#pragma once

#include <sinter/expr/call.hpp>
#include <sinter/expr/operand.hpp>

// What the mappers of text and of lists ask of their operands and options.

namespace sinter {

/// A string in an option, of up to `capacity` bytes.
struct short_text {
  static constexpr std::size_t capacity = 64;

  char chars[capacity]{};
  /// Beyond `capacity` if it did not fit.
  std::size_t size = 0;

  constexpr short_text() = default;
  template <std::size_t Size>
  constexpr short_text(char const (&literal)[Size]) : size(Size - 1) {
    for (std::size_t i = 0; i < size && i < capacity; ++i) chars[i] = literal[i];
  }

  [[nodiscard]] constexpr bool fits() const { return size <= capacity; }
};

namespace mistakes {

template <text Function, text Column>
struct needs_text {
  static_assert(accepts<Column>,
                "sinter: this function needs strings; declare the column as std::string_view");
};

template <text Function, text Column>
struct needs_list {
  static_assert(accepts<Column>,
                "sinter: this function needs a list in each row; declare the column as "
                "sinter::list<T>, or use sinter::split on text");
};

}  // namespace mistakes

namespace detail {

/// As a template argument no longer than it needs to be.
template <short_text Text>
inline constexpr text<Text.size + 1> exact_text{std::string_view(Text.chars, Text.size)};

template <text Function, class X>
constexpr auto find_text_mistake() {
  if constexpr (string_expression<X> || !element_expression<X>) {
    return found<operand_mistake<Function, need::elements, X>>{};
  } else {
    return found<mistake<mistakes::needs_text<Function, subject_of<X>>>>{};
  }
}

/// Void if X is strings, or lists of them.
template <text Function, class X>
using text_mistake = typename decltype(find_text_mistake<Function, X>())::type;

template <text Function, need Need, class X>
constexpr auto find_list_mistake() {
  if constexpr (sequence_expression<X> || !element_expression<X>) {
    return found<operand_mistake<Function, Need, X>>{};
  } else {
    return found<mistake<mistakes::needs_list<Function, subject_of<X>>>>{};
  }
}

/// Void if X is lists or vecs whose items meet the need.
template <text Function, need Need, class X>
using list_mistake = typename decltype(find_list_mistake<Function, Need, X>())::type;

}  // namespace detail
}  // namespace sinter
