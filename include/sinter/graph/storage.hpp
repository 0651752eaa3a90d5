#pragma once

#include <sinter/core/growable.hpp>
#include <sinter/graph/editor.hpp>

// Turns the outcome of some edits into a constant table. Editing and tidying are separate
// constants, because compilers limit the steps of each one.

namespace sinter::detail {

struct table_size {
  int nodes;
  int edges;
  int members;
};

template <table_size Capacity>
struct stored_table {
  node_entry nodes[Capacity.nodes + 1];
  edge_entry edges[Capacity.edges + 1];
  int members[Capacity.members + 1];
  table_size size;
  graph_fault fault;
  bool fits;
  bool changed;
  bool tidy;

  /// Adds an input to the node that will be stored next.
  constexpr void append_edge(int node, int port) {
    int& head = nodes[node].first_use;
    edges[size.edges] = {node, port, size.nodes, head, no_edge};
    if (head != no_edge) edges[head].previous_use = size.edges;
    head = size.edges++;
  }

  template <class Ops>
  [[nodiscard]] constexpr graph_view view() const {
    return {{nodes, size.nodes, edges, size.edges, members, size.members, op_table<Ops>::infos,
             op_table<Ops>::size}};
  }
};

/// `table`, read against a list of operations that starts with its own.
template <class Ops>
constexpr graph_view with_ops(graph_view table) {
  table.ops = op_table<Ops>::infos;
  table.op_count = op_table<Ops>::size;
  return table;
}

/// Says how to make a table: `edit` a copy of `start`. `capacity` is a guess at the result's size;
/// if it is too small the edits are run again.
template <class Recipe>
concept table_recipe = requires(graph_editor& editor) {
  typename Recipe::ops;
  { Recipe::start } -> std::convertible_to<graph_view>;
  { Recipe::capacity } -> std::convertible_to<table_size>;
  Recipe::edit(editor);
};

template <table_size Capacity>
constexpr stored_table<Capacity> store(graph_editor const& editor) {
  stored_table<Capacity> stored{};
  table_size const size{editor.node_count, editor.edge_count, editor.member_count};
  stored.size = size;
  stored.fault = editor.fault();
  stored.changed = editor.changed();
  stored.tidy = editor.tidy();
  stored.fits = size.nodes <= Capacity.nodes && size.edges <= Capacity.edges &&
                size.members <= Capacity.members;
  if (stored.fits && stored.changed) {
    for (int i = 0; i < size.nodes; ++i) stored.nodes[i] = editor.nodes[i];
    for (int i = 0; i < size.edges; ++i) stored.edges[i] = editor.edges[i];
    for (int i = 0; i < size.members; ++i) stored.members[i] = editor.members[i];
  }
  return stored;
}

template <class Recipe, table_size Capacity>
constexpr stored_table<Capacity> run_edits() {
  graph_editor editor(with_ops<typename Recipe::ops>(Recipe::start));
  Recipe::edit(editor);
  return store<Capacity>(editor);
}

/// The live nodes, each after its inputs and otherwise in their old order. If there is a cycle,
/// `on_cycle` is set to a node on it.
constexpr growable<int> dependency_order(graph_view const& graph, int& on_cycle) {
  constexpr int unseen = -1;
  constexpr int placed = -2;
  growable<int> order;
  order.reserve(graph.node_count);
  // Otherwise, how many of the node's inputs have been looked at.
  growable<int> progress_of(graph.node_count, unseen);
  growable<int> path_of(graph.node_count, 0);
  int* const progress = progress_of.data();
  int* const path = path_of.data();

  for (int root = 0; root < graph.node_count; ++root) {
    if (progress[root] != unseen || graph.nodes[root].deleted) continue;
    path[0] = root;
    progress[root] = 0;
    for (int depth = 0; depth >= 0;) {
      int const node = path[depth];
      node_entry const& entry = graph.nodes[node];
      int const count = entry.regular + entry.controls;
      edge_entry const* const inputs = graph.edges + entry.first_input;
      int& next = progress[node];
      while (next < count && progress[inputs[next].node] == placed) ++next;
      if (next == count) {
        next = placed;
        order.push_back(node);
        --depth;
      } else if (progress[inputs[next].node] == unseen) {
        path[++depth] = inputs[next].node;
        progress[path[depth]] = 0;
      } else {
        on_cycle = node;
        return order;
      }
    }
  }
  return order;
}

/// `graph` without gaps and in dependency order.
template <table_size Capacity>
constexpr stored_table<Capacity> tidied(graph_view const& graph) {
  stored_table<Capacity> tidy{};
  int on_cycle = no_node;
  growable<int> const order = dependency_order(graph, on_cycle);
  if (on_cycle != no_node) {
    tidy.fault = {fault_kind::cycle, graph.title(on_cycle)};
    return tidy;
  }

  growable<int> renumbering(graph.node_count, no_node);
  int* const renumbered = renumbering.data();
  table_size& size = tidy.size;
  for (int const old : order) {
    node_entry entry = graph.nodes[old];
    edge_entry const* const inputs = graph.edges + entry.first_input;
    entry.first_input = size.edges;
    entry.first_use = no_edge;
    for (int i = 0; i < entry.regular + entry.controls; ++i)
      tidy.append_edge(renumbered[inputs[i].node], inputs[i].port);
    if (entry.members != 0) {
      int const* const members = graph.members + entry.first_member;
      entry.first_member = size.members;
      for (int i = 0; i < entry.members; ++i) tidy.members[size.members++] = members[i];
    }
    renumbered[old] = size.nodes;
    tidy.nodes[size.nodes++] = entry;
  }
  return tidy;
}

template <class Recipe, table_size Capacity>
[[gnu::visibility("hidden")]] inline constexpr stored_table<Capacity> draft_table =
    run_edits<Recipe, Capacity>();

template <class Recipe>
constexpr auto const& fitting_draft() {
  constexpr auto const& guess = draft_table<Recipe, Recipe::capacity>;
  if constexpr (guess.fits) {
    return guess;
  } else {
    return draft_table<Recipe, guess.size>;
  }
}

template <class Recipe>
[[gnu::visibility("hidden")]] inline constexpr auto tidy_table =
    tidied<fitting_draft<Recipe>().size>(
        fitting_draft<Recipe>().template view<typename Recipe::ops>());

struct built_table {
  /// The recipe's `start` if there is a fault.
  graph_view table;
  graph_fault fault;
};

template <table_recipe Recipe>
constexpr built_table build() {
  using ops = typename Recipe::ops;
  constexpr auto const& draft = fitting_draft<Recipe>();
  if constexpr (!draft.changed || draft.fault.kind != fault_kind::none) {
    return {with_ops<ops>(Recipe::start), draft.fault};
  } else if constexpr (draft.tidy) {
    return {draft.template view<ops>(), {}};
  } else if constexpr (tidy_table<Recipe>.fault.kind != fault_kind::none) {
    return {with_ops<ops>(Recipe::start), tidy_table<Recipe>.fault};
  } else {
    return {tidy_table<Recipe>.template view<ops>(), {}};
  }
}

}  // namespace sinter::detail
