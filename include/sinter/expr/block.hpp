#pragma once

#include <sinter/expr/flatten.hpp>

// A type that nests its inputs doubles in length with each `x + x`, and compilers slow down with
// it. So a large expression becomes a block, whose type lists each distinct node once. Its
// fingerprint and its table stay the same.

namespace sinter {
namespace detail {

inline constexpr int largest_tree = 64;

template <int Nodes, int Edges>
struct block_contents {
  block_node nodes[Nodes];
  int inputs[Edges];
  label const* subject;
  bool exact;
};

template <class X>
constexpr auto contents_of() {
  constexpr graph_view table = flattened<X>::table;
  block_contents<table.node_count, table.edge_count> contents{};
  for (int i = 0; i < table.node_count; ++i) {
    node_entry const& node = table.nodes[i];
    op_kind failing = own_failing(table.ops[node.op]);
    for (int input = 0; input < node.regular; ++input) {
      if (contents.nodes[table.edges[node.first_input + input].node].failing == node.kind)
        failing = node.kind;
    }
    contents.nodes[i] = {node.op,      node.name,     node.hash, node.old_hash,
                         node.regular, node.controls, failing};
  }
  for (int i = 0; i < table.edge_count; ++i) contents.inputs[i] = table.edges[i].node;
  contents.subject = X::record.subject;
  contents.exact = X::record.exact;
  return contents;
}

template <int Nodes, int Edges>
constexpr record block_record(block_contents<Nodes, Edges> const& contents,
                              op_info const* const* ops) {
  block_node const& root = contents.nodes[Nodes - 1];
  return {.op = ops[root.op],
          .name = root.name,
          .hash = root.hash,
          .old_hash = root.old_hash,
          .inputs = nullptr,
          .regular = 0,
          .controls = 0,
          .block_nodes = contents.nodes,
          .block_ops = ops,
          .block_inputs = contents.inputs,
          .block_size = Nodes,
          .subject = contents.subject,
          .tree_size = 1,
          .bound = Edges + 1,
          .exact = contents.exact,
          .failing = root.failing};
}

}  // namespace detail

template <class Op, class Ops, auto Contents>
struct block {
  using op = Op;
  using value = typename Op::value;
  using ops = Ops;
  static constexpr auto contents = Contents;
  static constexpr detail::record record =
      detail::block_record(contents, detail::op_table<Ops>::addresses);
};

namespace detail {

template <class X, bool Large = (X::record.tree_size > largest_tree)>
struct compact {
  using type = X;
};

/// An expression with a fault stays as it is, so that its pipeline finds the fault.
template <class X>
  requires(flattened<X>::stored.fault.kind == fault_kind::none)
struct compact<X, true> {
  using type = block<typename X::op, typename X::ops, contents_of<X>()>;
};

}  // namespace detail
}  // namespace sinter
