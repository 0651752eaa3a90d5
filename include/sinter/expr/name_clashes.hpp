#pragma once

#include <sinter/core/schema.hpp>
#include <sinter/expr/lambda_origin.hpp>
#include <sinter/expr/record.hpp>
#include <sinter/expr/row_function.hpp>
#include <sinter/graph/view.hpp>

#include <cstddef>
#include <string_view>
#include <type_traits>

// Finds the names in a pipeline that stand for two things.

namespace sinter::detail {

constexpr int find_repeated_output(record const* const* roots, int count) {
  growable<fingerprint> names;
  for (int i = 0; i < count; ++i) names.push_back(roots[i]->name->hash);
  return find_repeat(names.data(), count);
}

/// A column or parameter that shares its name with another, or `no_node`.
constexpr int find_retyped_name(graph_view const& graph) {
  for (op_kind const kind : {op_kind::source, op_kind::parameter}) {
    growable<int> const nodes = graph.find_all(kind);
    growable<fingerprint> names;
    for (int const node : nodes) names.push_back(graph.nodes[node].name->hash);
    int const repeat = find_repeat(names.data(), names.size());
    if (repeat >= 0) return nodes[repeat];
  }
  return no_node;
}

/// The user's code behind an operation or a row function, or void.
template <class X>
struct user_code : found<void> {};

template <class Op>
  requires requires { typename Op::function; }
struct user_code<Op> : user_code<typename Op::function> {};

template <class Function>
  requires requires { typename Function::item_function; }
struct user_code<Function> : user_code<typename Function::item_function> {};

template <class Function>
  requires requires { typename Function::user_type; }
struct user_code<Function> : found<typename Function::user_type> {};

template <class Op>
using calls_user = std::negation<std::is_void<typename user_code<Op>::type>>;

/// Combiners and users' row functions may share a name if their attributes or inputs differ.
template <class Op>
struct needs_own_definition : std::bool_constant<Op::info.kind == op_kind::accumulate> {};

template <class Op>
  requires(is_foreign_function<typename Op::function>())
struct needs_own_definition<Op> : std::true_type {};

/// The name of two different functions, or of two operations that cannot be told apart; or "".
template <class... Functions, class... Defined>
constexpr std::string_view find_shared_name(op_list<Functions...> /*functions*/,
                                            op_list<Defined...> /*defined*/) {
  using code = boost::mp11::mp_list<typename user_code<Functions>::type...>;
  constexpr std::string_view names[] = {Functions::info.name..., ""};
  constexpr std::string_view type_names[] = {type_name<typename user_code<Functions>::type>()...,
                                             ""};
  constexpr std::size_t types[] = {
      boost::mp11::mp_find<code, typename user_code<Functions>::type>::value..., 0};
  for (std::size_t i = 0; i != sizeof...(Functions); ++i) {
    std::size_t first = 0;
    while (names[first] != names[i]) ++first;
    if (types[first] != types[i] && !are_one_lambda(type_names[first], type_names[i]))
      return names[i];
  }
  constexpr fingerprint definitions[] = {info_of<Defined>.definition..., 0};
  int const repeat = find_repeat(definitions, sizeof...(Defined));
  constexpr std::string_view defined_names[] = {Defined::info.name..., ""};
  return defined_names[repeat < 0 ? int{sizeof...(Defined)} : repeat];
}

}  // namespace sinter::detail
