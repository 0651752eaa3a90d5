#pragma once

#include <sinter/core/xxh3.hpp>
#include <sinter/graph/reach.hpp>
#include <sinter/runtime/file_sections.hpp>
#include <sinter/runtime/witnesses/witness.hpp>

#include <algorithm>
#include <tuple>

namespace sinter::detail {

/// Calls `use(op)` for each operation of the user's in the row work of these nodes, or behind it.
template <class Use>
void for_each_users_op(graph_view const& graph, growable<int> const& nodes, Use use) {
  growable<bool> const reached =
      reached_from(graph, nodes, {.follow = controls::included, .through_statistics = false});
  for (int node = 0; node < graph.size(); ++node) {
    if (!reached[node]) continue;
    if (graph.op(node).is_users) use(graph.nodes[node].op);
    for (int i = 0; i < graph.member_total(node); ++i) {
      int const op = graph.member(node, i);
      if (op != no_op && graph.ops[op].is_users) use(op);
    }
  }
}

/// The section with the witnesses of both. It keeps a few for each operation, and the same ones in
/// whatever order parts are merged.
template <class = void>
[[gnu::noinline]] std::string merged_witnesses(std::vector<witness> into,
                                               std::string_view section) {
  constexpr std::size_t most_for_each_op = 16;
  for (witness& each : witnesses_in(section)) into.push_back(std::move(each));
  auto const rank = [](witness const& each) {
    return std::tuple(each.op, xxh3(each.inputs), each.result.exact, each.scale);
  };
  std::vector<std::pair<decltype(rank(witness{})), std::size_t>> order;
  order.reserve(into.size());
  for (witness const& each : into) order.emplace_back(rank(each), order.size());
  std::sort(order.begin(), order.end());

  std::vector<witness> kept;
  std::size_t of_this_op = 0;
  for (auto const& [ranked, position] : order) {
    witness& next = into[position];
    bool const is_same_op = !kept.empty() && kept.back().op == next.op;
    if (is_same_op && kept.back().inputs == next.inputs) continue;
    of_this_op = is_same_op ? of_this_op + 1 : 1;
    if (of_this_op <= most_for_each_op) kept.push_back(std::move(next));
  }
  return as_section(kept);
}

/// Adds what other rows have shown. The rules stay those of `into`.
template <class = void>
void merge_sections(file_sections& into, file_sections const& from) {
  into.settings.trims = into.settings.trims || from.settings.trims;
  if (!from.witnesses.empty())
    into.witnesses = merged_witnesses(witnesses_in(into.witnesses), from.witnesses);
}

}  // namespace sinter::detail
