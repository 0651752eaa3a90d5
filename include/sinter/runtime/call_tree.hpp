#pragma once

#include <sinter/expr/row_function.hpp>
#include <sinter/graph/composite.hpp>
#include <sinter/graph/describe.hpp>

#include <string>
#include <utility>

// A row node is a tree of calls: one, or several if it is fused. The batch path and the row path
// walk the tree in the same way, each with its own context.

namespace sinter::detail {

template <class Op, std::size_t... Index>
auto call_on_inputs(std::index_sequence<Index...>)
    -> ops::call<Op, ops::input<static_cast<int>(Index)>...>;

template <class Op>
struct call_tree {
  using type = decltype(call_on_inputs<Op>(
      std::make_index_sequence<boost::mp11::mp_size<typename Op::inputs>::value>{}));
};

template <class Tree>
struct call_tree<ops::fused<Tree>> {
  using type = Tree;
};

template <class Op>
using call_tree_t = typename call_tree<Op>::type;

/// The operation at the root of a tree.
template <class Tree>
using root_op = boost::mp11::mp_front<Tree>;

/// `Value` is the `per_row` or `per_dataset` type that the subtree gives. A context has
/// `input<Value, Index>()` and `apply<Function, Value>(arguments...)`. One that `is_observed` also
/// has `apply_observed<Op, Value>(arguments...)`, for the user's functions.
template <class Value, int Index, class Context>
[[gnu::always_inline]] inline auto evaluate(ops::input<Index> /*leaf*/, Context& context) {
  return context.template input<Value, Index>();
}

template <class Value, class Function, class... Inputs, class... Arguments, class Context,
          template <class...> class Kind>
[[gnu::always_inline]] inline auto evaluate(
    ops::call<Kind<Function, Inputs...>, Arguments...> /*call*/, Context& context) {
  if constexpr (is_users_function<Function>() && Context::is_observed) {
    return context.template apply_observed<Kind<Function, Inputs...>, Value>(
        evaluate<Inputs>(Arguments{}, context)...);
  } else {
    return context.template apply<Function, Value>(evaluate<Inputs>(Arguments{}, context)...);
  }
}

/// Why row work failed; no failure if `cause` is empty.
struct row_failure {
  std::string_view function{};
  std::string_view cause{};
  /// The row in its tile.
  std::size_t row = 0;
};

[[gnu::cold]] inline std::string describe_failure(graph_view const& graph, int node,
                                                  row_failure const& failure) {
  if (graph.kind(node) == op_kind::check) return join({"check '", graph.name(node), "' failed"});
  return join({failure.function, " in ", describe(graph, {node, 0}), ": ", failure.cause});
}

}  // namespace sinter::detail
