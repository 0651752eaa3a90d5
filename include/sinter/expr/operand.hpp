#pragma once

#include <sinter/core/mistake.hpp>
#include <sinter/expr/record.hpp>

#include <type_traits>
#include <utility>

// What functions ask of their operands, and the type in which two operands meet.

namespace sinter {

template <class X>
concept element_expression = expression<X> && element<value_t<X>>;

/// Numbers, or conditions as 0 and 1.
template <class X>
concept numeric_expression = expression<X> && std::is_arithmetic_v<value_t<X>>;

template <class X>
concept integer_expression = expression<X> && integer<value_t<X>>;

template <class X>
concept condition_expression = expression<X> && std::same_as<value_t<X>, bool>;

template <class X>
concept string_expression = expression<X> && std::same_as<value_t<X>, std::string_view>;

template <class X>
concept token_expression = string_expression<X> || integer_expression<X>;

template <class X>
concept time_expression = expression<X> && time_point<value_t<X>>;

/// A list or a vec in each row. The concepts above look at its items.
template <class X>
concept sequence_expression = expression<X> && sequence<cell_t<X>>;

template <class X>
concept vec_expression = expression<X> && vec_cell<cell_t<X>>;

/// One value in each row, or one in all.
template <class X>
concept scalar_expression = expression<X> && element<cell_t<X>>;

/// It has a value for each row, so it can be analysed.
template <class X>
concept row_expression = expression<X> && X::value::is_row;

template <class X>
concept statistic_expression = expression<X> && !X::value::is_row;

/// Two numbers, two strings, or two time points of one unit.
template <class A, class B>
concept alike_expressions =
    (numeric_expression<A> && numeric_expression<B>) ||
    (string_expression<A> && string_expression<B>) ||
    (time_expression<A> && time_expression<B> && std::same_as<value_t<A>, value_t<B>>);

/// An operator applies if one side belongs to a definition; the other is then checked in words.
template <class A, class B>
concept some_expression = expression<A> || expression<B> || reported<A> || reported<B>;

namespace mistakes {

template <text Function, class Given>
struct plain_value {
  static_assert(accepts_type<Given>,
                "sinter: a plain value cannot be part of an expression; write a constant such as "
                "1.0_k or \"UNK\"_k, or a sinter::param for a value known only at run time");
};

template <text Function, class Given>
struct several_expressions {
  static_assert(accepts_type<Given>,
                "sinter: this is not one expression; use each(group, rule) for a group, "
                "get<\"name\"> for a pipeline, and .ids or .weights for tfidf");
};

template <text Function, text Column>
struct needs_numbers {
  static_assert(accepts<Column>,
                "sinter: this function needs numbers; declare the column as a number, or turn "
                "strings into ids with compute_and_apply_vocabulary");
};

template <text Function, text Column>
struct needs_integers {
  static_assert(accepts<Column>, "sinter: this function needs integers; use sinter::cast first");
};

template <text Function, text Column>
struct needs_condition {
  static_assert(accepts<Column>,
                "sinter: this function needs a condition; write a comparison such as x > 0_k");
};

template <text Function, text Column>
struct needs_vocabulary_tokens {
  static_assert(accepts<Column>,
                "sinter: a vocabulary needs strings or integers; use bucketize for real numbers");
};

template <text Function, text Column>
struct needs_tokens {
  static_assert(accepts<Column>,
                "sinter: this function needs strings or integers; use bucketize for real numbers");
};

template <text Function, text Column>
struct needs_ids {
  static_assert(accepts<Column>,
                "sinter: this function needs integers; declare the column as an integer, or turn "
                "strings into ids with compute_and_apply_vocabulary");
};

template <text Function, text Column>
struct text_as_condition {
  static_assert(accepts<Column>,
                "sinter: this function needs a condition; compare the text, as in x == \"yes\"_k");
};

template <text Function, text Column>
struct condition_as_token {
  static_assert(accepts<Column>,
                "sinter: this function needs strings or integers; turn a condition into 0 and 1 "
                "with sinter::cast<int>");
};

template <text Function, text Column>
struct time_as_operand {
  static_assert(accepts<Column>,
                "sinter: this function cannot take a time point; use sinter::epoch_seconds(t), as "
                "for the time between two, or a calendar part such as sinter::hour(t)");
};

template <text Function, text Column>
struct needs_single_values {
  static_assert(accepts<Column>,
                "sinter: this function needs numbers or strings, not a whole vocabulary or list; "
                "use apply_vocabulary or apply_buckets on it, or read it in sinter::apply");
};

template <text Function, text Column>
struct needs_one_value_a_row {
  static_assert(accepts<Column>,
                "sinter: this function needs one value in each row, not a list or vec; reduce it "
                "first, for example with sinter::apply");
};

template <text Function, text Column>
struct needs_vec {
  static_assert(accepts<Column>,
                "sinter: this needs the same number of values in each row; declare the column as "
                "sinter::vec<T>, or pad a list to a fixed width");
};

template <text Function, text Column>
struct needs_rows {
  static_assert(accepts<Column>,
                "sinter: an analyzer needs a value for each row, but this is one value for the "
                "whole dataset; pass a column or row work");
};

template <text Function, text Left, text Right>
struct unlike_operands {
  static_assert(accepts<Left, Right>,
                "sinter: these operands have no common type; use strings with strings and numbers "
                "with numbers, and cast a uint64 that meets a signed integer");
};

template <text Function, text Left, text Right>
struct unlike_times {
  static_assert(accepts<Left, Right>,
                "sinter: a time point meets only another of the same unit; take "
                "sinter::epoch_seconds of each time first");
};

}  // namespace mistakes

namespace detail {

enum class need : std::uint8_t {
  elements,
  numbers,
  integers,
  conditions,
  tokens,
  vocabulary_tokens
};

template <class X>
inline constexpr auto subject_of =
    text_of<(X::record.subject->hash != 0 ? X::record.subject : &label_of<"a constant">)>;

template <need Need, class X>
concept meets_need = Need == need::elements || (Need == need::numbers && numeric_expression<X>) ||
                     (Need == need::integers && integer_expression<X>) ||
                     (Need == need::conditions && condition_expression<X>) ||
                     (Need >= need::tokens && token_expression<X>);

/// The remedy depends both on what is needed and on what was given.
template <text Function, need Need, class X>
constexpr auto find_unmet_need() {
  constexpr auto column = subject_of<X>;
  if constexpr (time_expression<X>) {
    return found<mistake<mistakes::time_as_operand<Function, column>>>{};
  } else if constexpr (Need == need::numbers) {
    return found<mistake<mistakes::needs_numbers<Function, column>>>{};
  } else if constexpr (Need == need::integers && string_expression<X>) {
    return found<mistake<mistakes::needs_ids<Function, column>>>{};
  } else if constexpr (Need == need::integers) {
    return found<mistake<mistakes::needs_integers<Function, column>>>{};
  } else if constexpr (Need == need::conditions && string_expression<X>) {
    return found<mistake<mistakes::text_as_condition<Function, column>>>{};
  } else if constexpr (Need == need::conditions) {
    return found<mistake<mistakes::needs_condition<Function, column>>>{};
  } else if constexpr (condition_expression<X>) {
    return found<mistake<mistakes::condition_as_token<Function, column>>>{};
  } else if constexpr (Need == need::vocabulary_tokens) {
    return found<mistake<mistakes::needs_vocabulary_tokens<Function, column>>>{};
  } else {
    return found<mistake<mistakes::needs_tokens<Function, column>>>{};
  }
}

template <text Function, need Need, class X>
constexpr auto find_operand_mistake() {
  if constexpr (reported<X>) {
    return found<invalid>{};
  } else if constexpr (!expression<X> && std::is_empty_v<X>) {
    return found<mistake<mistakes::several_expressions<Function, X>>>{};
  } else if constexpr (!expression<X>) {
    return found<mistake<mistakes::plain_value<Function, X>>>{};
  } else if constexpr (!element_expression<X>) {
    return found<mistake<mistakes::needs_single_values<Function, subject_of<X>>>>{};
  } else if constexpr (!meets_need<Need, X>) {
    return find_unmet_need<Function, Need, X>();
  } else {
    return no_mistake{};
  }
}

/// The mistake in the first operand that does not meet the need, or void.
template <text Function, need Need, class... X>
using operand_mistake =
    first_mistake<typename decltype(find_operand_mistake<Function, Need, X>())::type...>;

template <text Function, need Need, class X>
constexpr auto find_analyzer_mistake() {
  if constexpr (!std::is_void_v<operand_mistake<Function, Need, X>> || row_expression<X>) {
    return found<operand_mistake<Function, Need, X>>{};
  } else {
    return found<mistake<mistakes::needs_rows<Function, subject_of<X>>>>{};
  }
}

/// The same for operands that must also have rows.
template <text Function, need Need, class... X>
using analyzer_mistake =
    first_mistake<typename decltype(find_analyzer_mistake<Function, Need, X>())::type...>;

template <text Function, class A, class B>
constexpr auto find_pair_mistake() {
  if constexpr (element_expression<A> && element_expression<B> &&
                (time_expression<A> || time_expression<B>)) {
    return found<mistake<mistakes::unlike_times<Function, subject_of<A>, subject_of<B>>>>{};
  } else if constexpr (element_expression<A> && element_expression<B>) {
    return found<mistake<mistakes::unlike_operands<Function, subject_of<A>, subject_of<B>>>>{};
  } else {
    return found<operand_mistake<Function, need::elements, A, B>>{};
  }
}

/// Why two operands cannot meet.
template <text Function, class A, class B>
using pair_mistake = typename decltype(find_pair_mistake<Function, A, B>())::type;

/// Whether X is an integer constant that `T` can hold.
template <class X, class T>
concept constant_within = integer<T> && integer_expression<X> && std::in_range<T>(X::known);

template <class A, class B>
constexpr auto find_common_type() {
  using a = value_t<A>;
  using b = value_t<B>;
  if constexpr (std::same_as<a, b> || (real<a> && A::value::is_row && !B::value::is_row) ||
                constant_within<B, a>) {
    return found<a>{};
  } else if constexpr ((real<b> && B::value::is_row && !A::value::is_row) ||
                       constant_within<A, b>) {
    return found<b>{};
  } else if constexpr (real<a> || real<b>) {
    return found<double>{};
  } else if constexpr (std::is_signed_v<a> == std::is_signed_v<b>) {
    return found<std::conditional_t<(sizeof(a) > sizeof(b) || std::same_as<b, bool>), a, b>>{};
  } else if constexpr (std::same_as<a, std::uint64_t> || std::same_as<b, std::uint64_t>) {
    return found<void>{};
  } else {
    return found<std::int64_t>{};
  }
}

/// The type in which two operands meet, or void. A constant or statistic takes a row's float type,
/// and an integer meets any other float as a double.
template <class A, class B>
using common_t = typename decltype(find_common_type<A, B>())::type;

/// `T` if it is a float type. Integers become doubles, which hold them exactly up to 2^53.
template <class T>
using real_for = std::conditional_t<real<T>, T, double>;

/// What scaling X gives: floats keep their type, and integers give a float.
template <class X>
using scaled_type = std::conditional_t<real<value_t<X>>, value_t<X>, float>;

}  // namespace detail

template <class A, class B>
concept meeting_expressions = alike_expressions<A, B> && !std::is_void_v<detail::common_t<A, B>>;

}  // namespace sinter
