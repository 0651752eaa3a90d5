#pragma once

#include <sinter/core/choose.hpp>
#include <sinter/expr/exact_integers.hpp>
#include <sinter/expr/guard.hpp>
#include <sinter/expr/operand.hpp>

#include <functional>

// Comparisons, conditions and `where`. A missing operand makes the result missing.

namespace sinter {
namespace functions {

/// Strings point to memory, so they are touched only in rows that exist.
template <class T>
inline constexpr evaluation evaluation_for =
    std::same_as<T, std::string_view> ? evaluation::guarded : evaluation::branchless;

template <text Name, class Relation, class T>
struct compare : row_function<bool(T, T), evaluation_for<T>> {
  static constexpr std::string_view name = label_of<Name>.text;
  static constexpr bool takes_tokens = std::same_as<T, std::string_view>;
  static bool eval(T a, T b) { return Relation{}(a, b); }
};

/// For a uint64 and a signed integer, which only 128 bits hold both of.
template <text Name, class Relation, class A, class B>
struct compare_mixed : row_function<bool(A, B)> {
  static constexpr std::string_view name = label_of<Name>.text;
  static bool eval(A a, B b) { return Relation{}(__int128_t{a}, __int128_t{b}); }
};

struct logical_not : row_function<bool(bool)> {
  static constexpr std::string_view name = "not";
  static bool eval(bool x) { return !x; }
};

/// `Cell` is a `maybe` if a branch is optional, so that only the chosen one counts.
template <class Cell>
struct where : row_function<Cell(bool, Cell, Cell)> {
  static constexpr std::string_view name = "where";
  using id_inputs = std::index_sequence<1, 2>;
  static Cell eval(bool condition, Cell a, Cell b) { return detail::choose(condition, a, b); }
};

}  // namespace functions

namespace detail {

/// Whether rounding A to a double could make it equal B.
template <class A, class B>
concept may_round_to =
    meeting_expressions<A, B> && std::same_as<common_t<A, B>, double> && beyond_doubles<A> &&
    !requires { requires(B::known > -0x1p53 && B::known < 0x1p53); };

template <text Name, class Relation, class A, class B>
constexpr auto find_comparison() {
  if constexpr (may_round_to<A, B> || may_round_to<B, A>) {
    return found<
        call<functions::compare_unrounded<Name, Relation, value_t<A>, value_t<B>>, A, B>>{};
  } else if constexpr (meeting_expressions<A, B>) {
    return found<call<functions::compare<Name, Relation, common_t<A, B>>, A, B>>{};
  } else if constexpr (alike_expressions<A, B>) {
    return found<call<functions::compare_mixed<Name, Relation, value_t<A>, value_t<B>>, A, B>>{};
  } else {
    return found<pair_mistake<Name, A, B>>{};
  }
}

template <text Name, class Relation, class A, class B>
using comparison = typename decltype(find_comparison<Name, Relation, A, B>())::type;

template <class Op>
using makes_gaps =
    std::bool_constant<requires { requires wrapping<typename Op::function::result>::is_maybe; }>;

/// B counts only where A does not settle the result, and can fail only there. But the result is
/// missing if B is, so a B that decides for itself when it is missing has to see every row.
template <text Name, class Relation, class A, class B>
constexpr auto find_connective() {
  if constexpr (!condition_expression<A> || !condition_expression<B>) {
    return found<operand_mistake<Name, need::conditions, A, B>>{};
  } else {
    using function = functions::compare<Name, Relation, bool>;
    using plain = call<function, A, B>;
    if constexpr (boost::mp11::mp_any_of<typename B::ops, makes_gaps>::value) {
      return found<plain>{};
    } else {
      constexpr bool unsettled = !Relation{}(true, false);
      return found<guarded_call<plain, function, A, operand_of<plain, B, A, unsettled>>>{};
    }
  }
}

template <text Name, class Relation, class A, class B>
using connective = typename decltype(find_connective<Name, Relation, A, B>())::type;

template <class T, class A, class B>
using where_for = functions::where<maybe_if<T, A::value::optional || B::value::optional>>;

template <class Condition, class A, class B>
constexpr auto find_where() {
  // One condition chooses between whole lists, which may differ in length.
  constexpr bool alike = scalar_expression<Condition> && std::same_as<cell_t<A>, cell_t<B>>;
  constexpr bool whole = alike && list_cell<cell_t<A>>;
  using chosen = std::conditional_t<whole, cell_t<A>, common_t<A, B>>;
  using function = hand_on<where_for<chosen, A, B>, Condition, A, B>;
  using plain = call<function, Condition, A, B>;
  constexpr bool can_fail = A::record.failing == op_kind::row || B::record.failing == op_kind::row;
  if constexpr (alike && sequence_expression<A> && can_fail) {
    // So does it between vecs here, since one that is not chosen is left empty.
    return found<guarded_call<plain, where_for<cell_t<A>, A, B>, Condition,
                              guarded<A, Condition, true>, guarded<B, Condition, false>>>{};
  } else {
    return found<guarded_call<plain, function, Condition, operand_of<plain, A, Condition, true>,
                              operand_of<plain, B, Condition, false>>>{};
  }
}

}  // namespace detail

template <class A, class B>
  requires some_expression<A, B>
constexpr auto operator==(A const& /*a*/, B const& /*b*/) {
  return detail::comparison<"equal", std::equal_to<>, A, B>{};
}

template <class A, class B>
  requires some_expression<A, B>
constexpr auto operator!=(A const& /*a*/, B const& /*b*/) {
  return detail::comparison<"not_equal", std::not_equal_to<>, A, B>{};
}

template <class A, class B>
  requires some_expression<A, B>
constexpr auto operator<(A const& /*a*/, B const& /*b*/) {
  return detail::comparison<"less", std::less<>, A, B>{};
}

template <class A, class B>
  requires some_expression<A, B>
constexpr auto operator<=(A const& /*a*/, B const& /*b*/) {
  return detail::comparison<"less_equal", std::less_equal<>, A, B>{};
}

template <class A, class B>
  requires some_expression<A, B>
constexpr auto operator>(A const& /*a*/, B const& /*b*/) {
  return detail::comparison<"greater", std::greater<>, A, B>{};
}

template <class A, class B>
  requires some_expression<A, B>
constexpr auto operator>=(A const& /*a*/, B const& /*b*/) {
  return detail::comparison<"greater_equal", std::greater_equal<>, A, B>{};
}

template <class A, class B>
  requires some_expression<A, B>
constexpr auto operator&&(A const& /*a*/, B const& /*b*/) {
  return detail::connective<"and", std::bit_and<bool>, A, B>{};
}

template <class A, class B>
  requires some_expression<A, B>
constexpr auto operator||(A const& /*a*/, B const& /*b*/) {
  return detail::connective<"or", std::bit_or<bool>, A, B>{};
}

template <class X>
  requires some_expression<X, X>
constexpr auto operator!(X /*x*/) {
  if constexpr (condition_expression<X>) {
    return call<functions::logical_not, X>{};
  } else {
    return detail::operand_mistake<"not", detail::need::conditions, X>{};
  }
}

/// `a` where the condition holds, else `b`. Only the branch that is chosen can fail.
template <class Condition, class A, class B>
constexpr auto where(Condition /*condition*/, A /*a*/, B /*b*/) {
  if constexpr (!condition_expression<Condition>) {
    return detail::operand_mistake<"where", detail::need::conditions, Condition>{};
  } else if constexpr (!meeting_expressions<A, B>) {
    return detail::pair_mistake<"where", A, B>{};
  } else {
    return typename decltype(detail::find_where<Condition, A, B>())::type{};
  }
}

}  // namespace sinter
