#pragma once

#include <sinter/analyzers/keyed_scope.hpp>
#include <sinter/expr/math.hpp>
#include <sinter/mappers/token_of.hpp>

// The expression that turns values of another back into those of its column. A scaler takes part
// through a static `invert(y, terms)` beside its `eval(x, terms)`.

namespace sinter {
namespace functions {

template <class Function, class Terms = boost::mp11::mp_second<typename Function::parameters>>
struct inverted : row_function<double(double, Terms), evaluation::guarded> {
  static constexpr std::string_view name = "invert";
  static constexpr attribute attributes[] = {{"", Function::name}};
  static constexpr bool exact = false;
  [[gnu::noinline]] static double eval(double y, Terms const& terms) {
    return Function::invert(y, terms);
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

template <class X, class Y>
constexpr auto undo_scaler(Y /*y*/) {
  using inverse = functions::inverted<function_of<X>>;
  if constexpr (X::op::info.inputs.ports() == 2) {
    return undo<input_of<X, 0>>(call<inverse, Y, input_of<X, 1>>{});
  } else {
    using scope = keyed_scope<false, input_of<X, 1>>;
    return undo<input_of<X, 0>>(typename scope::template apply<inverse, Y, input_of<X, 2>>{});
  }
}

template <class X, class Y>
constexpr auto undo_unary(Y y) {
  using inner = input_of<X, 0>;
  constexpr std::string_view name = X::op::info.name;
  if constexpr (name == "identity" || name == "cast") {
    return undo<inner>(y);
  } else if constexpr (name == "negate") {
    return undo<inner>(-y);
  } else if constexpr (name == "log") {
    return undo<inner>(exp(y));
  } else if constexpr (name == "log1p") {
    return undo<inner>(expm1(y));
  } else if constexpr (name == "log2" || name == "log10") {
    return undo<inner>(pow(constant<(name == "log2" ? 2 : 10)>, y));
  } else if constexpr (name == "exp") {
    return undo<inner>(log(y));
  } else if constexpr (name == "expm1") {
    return undo<inner>(log1p(y));
  } else if constexpr (name == "sqrt") {
    return undo<inner>(y * y);
  } else {
    return found<cannot_undo<X>>{};
  }
}

/// One operand has rows. Filling and clipping leave the values that a model should predict alone.
template <class X, class Y>
constexpr auto undo_binary(Y y) {
  constexpr bool rows_first = row_expression<input_of<X, 0>>;
  using inner = input_of<X, rows_first ? 0 : 1>;
  using other = input_of<X, rows_first ? 1 : 0>;
  constexpr std::string_view name = X::op::info.name;
  if constexpr (!statistic_expression<other>) {
    return found<cannot_undo<X>>{};
  } else if constexpr (name == "fill_missing" || name == "minimum" || name == "maximum") {
    return undo<inner>(y);
  } else if constexpr (name == "add") {
    return undo<inner>(y - other{});
  } else if constexpr (name == "multiply") {
    return undo<inner>(y / other{});
  } else if constexpr (name == "subtract") {
    return undo<inner>(
        std::conditional_t<rows_first, decltype(y + other{}), decltype(other{} - y)>{});
  } else if constexpr (name == "divide") {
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
  } else if constexpr (X::op::info.kind != op_kind::row || !numeric_expression<X> ||
                       requires { typename function_of<X>::user_type; }) {
    return found<cannot_undo<X>>{};
  } else if constexpr (requires { &function_of<X>::invert; }) {
    return undo_scaler<X>(y);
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
