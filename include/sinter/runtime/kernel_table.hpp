#pragma once

#include <sinter/graph/composite.hpp>

#include <utility>

// The runtime is not a template. It walks a plan's table, and finds the code for each operation in
// arrays like the one made here. Operations hold no names, so alike columns share their code.

namespace sinter::detail {

template <int Ops>
struct op_flags {
  bool used[Ops + 1];
};

/// The operations that run by themselves or in a pack. Passes leave others behind in the list, and
/// no code is made for those. `WithFused` adds those that run inside a fused node.
template <class Plan, bool WithFused>
inline constexpr auto ops_in_use = [] {
  constexpr graph_view graph = Plan::table;
  op_flags<graph.op_count> flags{};
  for (int node = 0; node < graph.node_count; ++node) {
    node_entry const& entry = graph.nodes[node];
    if (entry.members == 0) {
      flags.used[entry.op] = true;
    } else if (WithFused || graph.is_pack(node)) {
      for (int i = 0; i < entry.members; ++i) {
        if (int const op = graph.members[entry.first_member + i]; op != no_op)
          flags.used[op] = true;
      }
    }
  }
  return flags;
}();

template <class Kernel>
concept includes_fused = Kernel::includes_fused;

template <class Kernel, class Op, bool Used>
constexpr Kernel kernel_if_used() {
  if constexpr (Used) return Kernel::template of<Op>();
  return {};
}

template <class Kernel, class Plan, class Ops = typename Plan::ops,
          class Positions = std::make_integer_sequence<int, Plan::table.op_count>>
struct kernel_table;

/// `Kernel::of<Op>()` for each operation of a plan, by position.
template <class Kernel, class Plan, class... Ops, int... Position>
struct kernel_table<Kernel, Plan, op_list<Ops...>, std::integer_sequence<int, Position...>> {
  [[gnu::visibility("hidden")]] static constexpr Kernel kernels[] = {
      kernel_if_used<Kernel, Ops, ops_in_use<Plan, includes_fused<Kernel>>.used[Position]>()...,
      Kernel{}};
};

}  // namespace sinter::detail
