#pragma once

#include <sinter/expr/input_of.hpp>
#include <sinter/expr/operand.hpp>

#include <algorithm>
#include <array>
#include <utility>

// Work that a condition may not choose must not fail. `guarded` rebuilds such an expression: each
// function in it that can fail gets the condition as a further input, and runs only where it is
// chosen. Whatever else uses the expression keeps the original, which sees every row.

namespace sinter {
namespace functions {

/// `Function` where the last input equals `Chosen`. Elsewhere the result is a placeholder.
template <class Function, bool Chosen, class Parameters = typename Function::parameters>
struct only_if;

template <class Function, bool Chosen, class... Parameters>
struct only_if<Function, Chosen, boost::mp11::mp_list<Parameters...>>
    : detail::wrapper_of<Function, typename Function::result(Parameters..., maybe<bool>)> {
  static constexpr auto attributes = [] {
    std::span<attribute const> const own = Function::attributes;
    std::array<attribute, std::size(Function::attributes) + 1> all{};
    *std::copy(own.begin(), own.end(), all.begin()) = attribute("only_if", Chosen);
    return all;
  }();
  static constexpr bool uses_settings = true;
  static constexpr bool uses_site = Function::uses_site;
  static constexpr bool uses_workspace = Function::uses_workspace;
  static constexpr bool always_per_row = Function::always_per_row;

  [[gnu::always_inline]] static typename Function::result eval(call_site const& at,
                                                               Parameters const&... given,
                                                               maybe<bool> condition) {
    if (condition.present && condition.value == Chosen)
      return detail::caller<Function>::eval(at, given...);
    if constexpr (detail::wrapping<typename Function::result>::is_checked) {
      return {{}, true};
    } else {
      return {};
    }
  }
};

}  // namespace functions

namespace detail {

/// How a condition chooses. Where it chooses single items, a list must keep its length even in the
/// rows that are not chosen.
enum class choosing : std::uint8_t { whole_values, items };

template <class X, class Condition, bool Chosen, choosing How>
struct guard;

/// X, safe to compute where `Condition` is not `Chosen`. There its value means nothing.
template <class X, class Condition, bool Chosen, choosing How = choosing::whole_values>
using guarded = typename guard<X, Condition, Chosen, How>::type;

/// Statistics behind row work are computed once for all rows, so no row can spare them.
template <class Input, class User, class Condition, bool Chosen, choosing How>
using guarded_input =
    typename std::conditional_t<Input::value::is_row == User::value::is_row,
                                guard<Input, Condition, Chosen, How>, found<Input>>::type;

template <class Function>
inline constexpr bool is_applied_to_items = false;

template <class Function, class Loop>
inline constexpr bool is_applied_to_items<functions::each_item<Function, Loop>> = true;

/// `Function` on the guarded inputs of X.
template <class Function, class X, class Condition, bool Chosen, choosing How, std::size_t... Index>
constexpr auto find_guarded_call(std::index_sequence<Index...> /*inputs*/) {
  if constexpr (can_fail<Function>()) {
    return found<
        call<functions::only_if<Function, Chosen>,
             guarded_input<input_of<X, Index>, X, Condition, Chosen, How>..., Condition>>{};
  } else {
    return found<call<Function, guarded_input<input_of<X, Index>, X, Condition, Chosen, How>...>>{};
  }
}

/// The checks stay as they are: a check sees every row.
template <class X, class Passed, std::size_t... Check>
auto with_checks_of(std::index_sequence<Check...>) ->
    typename compact<after_t<Passed, input_of<X, Check + 1>...>>::type;

template <class X, class Condition, bool Chosen, choosing How>
constexpr auto find_guarded() {
  if constexpr (X::record.failing == op_kind::function) {
    return found<X>{};
  } else {
    using function = typename X::op::function;
    using inputs = std::make_index_sequence<boost::mp11::mp_size<typename X::op::inputs>::value>;
    if constexpr (check_count<X> != 0) {
      using passed = guarded_input<input_of<X, 0>, X, Condition, Chosen, How>;
      return found<decltype(with_checks_of<X, passed>(
          std::make_index_sequence<check_count<X>>{}))>{};
    } else if constexpr (How == choosing::items && is_applied_to_items<function>) {
      return find_guarded_call<typename function::item_function, X, Condition, Chosen, How>(
          inputs{});
    } else if constexpr (How == choosing::items &&
                         (!scalar_expression<X> || !scalar_expression<Condition>)) {
      return found<X>{};
    } else {
      return find_guarded_call<function, X, Condition, Chosen, choosing::whole_values>(inputs{});
    }
  }
}

template <class X, class Condition, bool Chosen, choosing How>
struct guard : decltype(find_guarded<X, Condition, Chosen, How>()) {};

/// `Function(inputs...)`, which is `Plain` with guards. If none was needed, it is `Plain` itself.
template <class Plain, class Function, class... Inputs>
using guarded_call =
    std::conditional_t<call_t<Function, Inputs...>::record.hash == Plain::record.hash, Plain,
                       call_saved_as<Plain, Function, Inputs...>>;

/// X as an operand that `Result` uses only where `Condition` is `Chosen`.
template <class Result, class X, class Condition, bool Chosen>
using operand_of =
    guarded_input<X, Result, Condition, Chosen,
                  scalar_expression<Result> ? choosing::whole_values : choosing::items>;

}  // namespace detail
}  // namespace sinter
