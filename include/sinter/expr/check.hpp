#pragma once

#include <sinter/expr/call.hpp>
#include <sinter/expr/operand.hpp>

namespace sinter {
namespace functions {

struct require : row_function<checked<bool>(bool)> {
  static constexpr std::string_view name = "check";
  static constexpr std::string_view failure = "the check failed";
  static checked<bool> eval(bool condition) { return {condition, condition}; }
};

struct all_items : row_function<bool(list<bool>), evaluation::guarded> {
  static constexpr std::string_view name = "all";
  static bool eval(list<bool> conditions) {
    return std::find(conditions.begin(), conditions.end(), false) == conditions.end();
  }
};

}  // namespace functions

namespace ops {

/// Like `row`, but of its own kind, so that it keeps its name and is never fused.
template <class Function, class Input>
struct check : row<Function, Input> {
  static constexpr op_info info =
      detail::function_info<Function, typename check::value, Input>(op_kind::check);
};

}  // namespace ops

template <text Name, class Condition>
struct check_t {
  using op = sinter::ops::check<functions::require, typename Condition::value>;
  using ops = detail::ops_with<op, Condition>;
  static constexpr detail::record record =
      detail::make_record(info_of<op>, label_of<Name>, detail::records_of<Condition>, 1);
};

/// X, with a control edge from each check.
template <class X, class... Checks>
struct after_t {
  using op = sinter::ops::row<functions::identity<cell_t<X>>, typename X::value>;
  using value = typename op::value;
  using ops = detail::ops_with<op, X, Checks...>;
  static constexpr detail::record record = detail::make_record(
      info_of<op>, no_label, detail::records_of<X, Checks...>, 1, sizeof...(Checks));
};

namespace detail {

template <class X>
concept row_check = definition_node<X> && X::op::info.kind == op_kind::check;

}  // namespace detail

namespace mistakes {

template <text Column>
struct not_a_check {
  static_assert(accepts<Column>,
                "sinter: after(x, ...) takes named checks; write check<\"name\">(condition)");
};

}  // namespace mistakes

/// An assertion on each row, which runs wherever an `after` names it. A missing condition passes,
/// and a list of conditions passes if all do.
template <text Name, class Condition>
constexpr auto check(Condition /*condition*/) {
  if constexpr (condition_expression<Condition> && !scalar_expression<Condition>) {
    return check_t<Name, call<functions::all_items, detail::as_rows<Condition>>>{};
  } else if constexpr (condition_expression<Condition>) {
    return check_t<Name, Condition>{};
  } else {
    return detail::operand_mistake<"check", detail::need::conditions, Condition>{};
  }
}

/// `x`, usable only once the checks have passed for its row.
template <class X, class... Checks>
constexpr auto after(X /*x*/, Checks... /*checks*/) {
  if constexpr (!element_expression<X>) {
    return detail::operand_mistake<"after", detail::need::elements, X>{};
  } else if constexpr ((reported<Checks> || ...)) {
    return invalid{};
  } else if constexpr (!(detail::row_check<Checks> && ...)) {
    return mistake<mistakes::not_a_check<detail::subject_of<X>>>{};
  } else {
    using passed = std::conditional_t<scalar_expression<X>, X, detail::as_rows<X>>;
    return typename detail::compact<after_t<passed, Checks...>>::type{};
  }
}

}  // namespace sinter
