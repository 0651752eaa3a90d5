#pragma once

#include <sinter/analyzers/keyed_scope.hpp>
#include <sinter/expr/math.hpp>
#include <sinter/mappers/token_of.hpp>

// The expression that turns values of another back into those of its column. A row function takes
// part by declaring its `inverse`, or through a static `invert(y, terms...)` beside its
// `eval(x, terms...)`.

namespace sinter {
namespace functions {

template <class Function, class Parameters = typename Function::parameters>
struct inverted;

template <class Function, class X, class... Terms>
struct inverted<Function, boost::mp11::mp_list<X, Terms...>>
    : row_function<double(double, Terms...), evaluation::guarded> {
  static constexpr std::string_view name = "invert";
  [[gnu::visibility("hidden")]] static constexpr attribute attributes[] = {{"", Function::name}};
  static constexpr bool exact = false;
  [[gnu::noinline]] static double eval(double y, Terms const&... terms) {
    return Function::invert(y, terms...);
  }
};

}  // namespace functions

namespace mistakes {

template <text Function, text Column>
struct not_invertible {
  static_assert(accepts<Function, Column>,
                "sinter: this step cannot be undone; scalers, look-ups, log, exp, sqrt and "
                "arithmetic with constants or statistics can");
};

}  // namespace mistakes

namespace detail {

template <class X, class Y>
constexpr auto undo(Y y);

template <class X>
using cannot_undo = mistake<
    mistakes::not_invertible<text<X::op::info.name.size() + 1>(X::op::info.name), subject_of<X>>>;

template <class Function, class... Inputs>
using inverse_call = call<Function, Inputs...>;

template <class X, class Y>
constexpr auto undo_with_invert(Y /*y*/) {
  using inverse = functions::inverted<function_of<X>>;
  using parameters = typename function_of<X>::parameters;
  if constexpr (X::op::info.inputs.ports() == boost::mp11::mp_size<parameters>::value) {
    using operands = boost::mp11::mp_replace_front<all_inputs<X>, Y>;
    return undo<input_of<X, 0>>(
        boost::mp11::mp_apply<inverse_call, boost::mp11::mp_push_front<operands, inverse>>{});
  } else {  // a key has been added
    using scope = keyed_scope<false, input_of<X, 1>>;
    return undo<input_of<X, 0>>(typename scope::template apply<inverse, Y, input_of<X, 2>>{});
  }
}

template <class X, class Y>
constexpr auto undo_unary(Y y) {
  using inner = input_of<X, 0>;
  constexpr undone_by step = declared_inverse<function_of<X>>;
  if constexpr (step == undone_by::identity) {
    return undo<inner>(y);
  } else if constexpr (step == undone_by::negate) {
    return undo<inner>(-y);
  } else if constexpr (step == undone_by::exp) {
    return undo<inner>(exp(y));
  } else if constexpr (step == undone_by::expm1) {
    return undo<inner>(expm1(y));
  } else if constexpr (step == undone_by::exp2 || step == undone_by::exp10) {
    return undo<inner>(pow(constant<(step == undone_by::exp2 ? 2 : 10)>, y));
  } else if constexpr (step == undone_by::log) {
    return undo<inner>(log(y));
  } else if constexpr (step == undone_by::log1p) {
    return undo<inner>(log1p(y));
  } else if constexpr (step == undone_by::square) {
    return undo<inner>(y * y);
  } else {
    return found<cannot_undo<X>>{};
  }
}

/// One operand has rows.
template <class X, class Y>
constexpr auto undo_binary(Y y) {
  constexpr bool rows_first = row_expression<input_of<X, 0>>;
  using inner = input_of<X, rows_first ? 0 : 1>;
  using other = input_of<X, rows_first ? 1 : 0>;
  constexpr undone_by step = declared_inverse<function_of<X>>;
  if constexpr (!statistic_expression<other>) {
    return found<cannot_undo<X>>{};
  } else if constexpr (step == undone_by::identity) {
    return undo<inner>(y);
  } else if constexpr (step == undone_by::subtract) {
    return undo<inner>(y - other{});
  } else if constexpr (step == undone_by::divide) {
    return undo<inner>(y / other{});
  } else if constexpr (step == undone_by::add) {
    return undo<inner>(
        std::conditional_t<rows_first, decltype(y + other{}), decltype(other{} - y)>{});
  } else if constexpr (step == undone_by::multiply) {
    return undo<inner>(
        std::conditional_t<rows_first, decltype(y * other{}), decltype(other{} / y)>{});
  } else {
    return found<cannot_undo<X>>{};
  }
}

/// `found` of the expression, or of the mistake. `y` stands for values of X.
template <class X, class Y>
constexpr auto undo([[maybe_unused]] Y y) {
  if constexpr (X::op::info.kind == op_kind::source) {
    return found<Y>{};
  } else if constexpr (X::op::info.kind != op_kind::row || !numeric_expression<X>) {
    return found<cannot_undo<X>>{};
  } else if constexpr (requires { &function_of<X>::invert; }) {
    return undo_with_invert<X>(y);
  } else if constexpr (X::op::info.inputs.ports() == 1) {
    return undo_unary<X>(y);
  } else if constexpr (X::op::info.inputs.ports() == 2) {
    return undo_binary<X>(y);
  } else {
    return found<cannot_undo<X>>{};
  }
}

}  // namespace detail
}  // namespace sinter
