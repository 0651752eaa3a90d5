#pragma once

#include <sinter/analyzers/token_list.hpp>
#include <sinter/analyzers/token_literals.hpp>
#include <sinter/expr/call.hpp>
#include <sinter/expr/operand.hpp>

// Vocabularies that are given and not fitted.

namespace sinter {
namespace detail {

template <class T, class Range>
token_list<T> list_of_tokens(Range const& given) {
  auto next = std::ranges::begin(given);
  return token_list<T>({std::ranges::size(given)}, [&](std::size_t /*id*/) {
    return scored_token<T>{static_cast<T>(*next++)};
  });
}

template <class Cell>
inline constexpr bool is_token_list = false;

template <class T>
inline constexpr bool is_token_list<token_list<T>> = true;

/// A container whose values can be tokens of type `T`.
template <class Range, class T, class Value = element_of<std::ranges::range_value_t<Range>>>
concept tokens_for = !is_token_list<Range> &&
                     ((integer<T> && integer<Value>) || (!integer<T> && std::same_as<Value, T>));

}  // namespace detail

namespace functions {

template <class T, class Range>
struct index_tokens : row_function<checked<token_list<T>>(Range)> {
  static constexpr std::string_view name = "index_tokens";

  static checked<token_list<T>> eval(Range const& given) {
    if constexpr (integer<T>) {
      for (auto const token : given) {
        if (!std::in_range<T>(token)) return {{}, false, "a token does not fit the column's type"};
      }
    }
    token_list<T> tokens = detail::list_of_tokens<T>(given);
    bool const distinct = tokens.first_repeat() == tokens.size();
    return {std::move(tokens), distinct, "a token is listed twice"};
  }
};

template <class Literals>
struct written_tokens : row_function<token_list<std::string_view>()> {
  static constexpr std::string_view name = "vocabulary_of";
  static constexpr auto attributes = Literals::attributes("");

  static token_list<std::string_view> eval() {
    return detail::list_of_tokens<std::string_view>(Literals::template values<std::string_view>);
  }
};

template <class Vocabulary>
struct vocabulary_size : row_function<std::int64_t(Vocabulary)> {
  static constexpr std::string_view name = "vocabulary_size";
  static std::int64_t eval(Vocabulary const& tokens) { return std::ssize(tokens); }
};

}  // namespace functions

namespace mistakes {

template <text First>
struct repeated_token {
  static_assert(accepts<First>, "sinter: this vocabulary lists a token twice; remove one");
};

template <text Column>
struct not_a_vocabulary {
  static_assert(accepts<Column>,
                "sinter: this needs a vocabulary of the same token type; pass vocabulary(x), "
                "vocabulary_of<\"a\", \"b\">, or a param that is a token_list or a std::vector");
};

}  // namespace mistakes

/// A constant vocabulary of strings, in id order. For integers, write `constant<std::array{...}>`.
template <text First, text... Rest>
inline constexpr std::conditional_t<
    detail::token_literals<First, Rest...>::template suit<std::string_view>(),
    call_t<functions::written_tokens<detail::token_literals<First, Rest...>>>,
    mistake<mistakes::repeated_token<First>>>
    vocabulary_of{};

/// A fitted or supplied vocabulary for tokens of type `T`.
template <class V, class T>
concept vocabulary_expression =
    statistic_expression<V> &&
    (std::same_as<cell_t<V>, token_list<T>> || detail::tokens_for<cell_t<V>, T>);

namespace detail {

template <class T, class V>
struct find_token_list : found<call<functions::index_tokens<T, cell_t<V>>, V>> {};

template <class T, class V>
  requires is_token_list<cell_t<V>>
struct find_token_list<T, V> : found<V> {};

/// V as an expression of a `token_list<T>`.
template <class T, class V>
using as_token_list = typename find_token_list<T, V>::type;

template <class V>
concept any_vocabulary =
    statistic_expression<V> && (is_token_list<cell_t<V>> || tokens_for<cell_t<V>, std::int64_t> ||
                                tokens_for<cell_t<V>, std::string_view>);

}  // namespace detail

/// How many tokens a vocabulary has, reserved ones included: an int64. See also `cardinality`.
template <class V>
constexpr auto vocabulary_size(V /*vocabulary*/) {
  if constexpr (detail::any_vocabulary<V>) {
    return call<functions::vocabulary_size<cell_t<V>>, V>{};
  } else if constexpr (expression<V>) {
    return mistake<mistakes::not_a_vocabulary<detail::subject_of<V>>>{};
  } else {
    return detail::operand_mistake<"vocabulary_size", detail::need::elements, V>{};
  }
}

}  // namespace sinter
