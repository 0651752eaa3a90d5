#pragma once

#include <sinter/graph/rewrite.hpp>

#include <algorithm>

namespace sinter {

namespace mistakes {

template <int NodeLimit>
struct tree_too_large {
  static_assert(accepts<NodeLimit>,
                "sinter: the tree of this graph has too many nodes; use the graph itself, which "
                "holds each shared value once");
};

}  // namespace mistakes

namespace detail {

/// The most nodes that `tree` makes. Sharing makes trees grow exponentially.
inline constexpr int tree_node_limit = 5000;

/// The nodes of the tree, or one more than the limit.
constexpr int tree_size(graph_view const& graph) {
  growable<int> sizes(graph.node_count, 1);
  int total = 0;
  for (int node = 0; node < graph.node_count; ++node) {
    for (port const input : graph.inputs(node, controls::included)) {
      sizes[node] = std::min(sizes[node] + sizes[input.node], tree_node_limit + 1);
    }
    if (graph.nodes[node].first_use == no_edge) total += sizes[node];
  }
  return std::min(total, tree_node_limit + 1);
}

/// Adds a copy of `root`, with its own copy of everything that feeds it.
constexpr void copy_as_tree(graph_view const& graph, int root, graph_editor& tree) {
  struct visit {
    port output;
    bool inputs_copied;
  };
  growable<visit> pending{{{root, 0}, false}};
  growable<port> copies;
  while (!pending.empty()) {
    visit const current = pending.pop_back();
    int const node = current.output.node;
    growable<port> inputs = graph.inputs(node, controls::included);
    if (!current.inputs_copied) {
      pending.push_back({current.output, true});
      while (!inputs.empty()) pending.push_back({inputs.pop_back(), false});
      continue;
    }
    for (int i = inputs.size() - 1; i >= 0; --i) inputs[i] = copies.pop_back();
    copies.push_back({tree.add_copy(graph, node, inputs), current.output.index});
  }
}

}  // namespace detail

/// `Graph` with one node for each occurrence of a value.
template <graph_type Graph>
struct tree_of {
  struct recipe {
    using ops = typename Graph::ops;
    static constexpr graph_view start{};
    static constexpr int size = detail::tree_size(Graph::table);
    static constexpr detail::table_size capacity{size, size, Graph::table.member_count};
    static constexpr void edit(graph_editor& tree) {
      for (int node = 0; node < Graph::table.node_count; ++node) {
        bool const is_root = Graph::table.nodes[node].first_use == no_edge;
        if (is_root) detail::copy_as_tree(Graph::table, node, tree);
      }
    }
  };

  using ops = typename Graph::ops;
  [[gnu::visibility("hidden")]] static constexpr graph_view table = detail::build<recipe>().table;
};

namespace detail {

template <class X>
constexpr auto find_tree() {
  if constexpr (!has_graph<X>) {
    return found<graph_mistake<X>>{};
  } else if constexpr (tree_size(graph_of<X>::table) > tree_node_limit) {
    return found<mistake<mistakes::tree_too_large<tree_node_limit>>>{};
  } else {
    return found<tree_of<graph_of<X>>>{};
  }
}

}  // namespace detail

template <class X>
constexpr auto tree(X const& /*x*/) -> typename decltype(detail::find_tree<X>())::type {
  return {};
}

}  // namespace sinter
