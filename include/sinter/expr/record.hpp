#pragma once

#include <sinter/core/name.hpp>
#include <sinter/expr/value.hpp>
#include <sinter/graph/op.hpp>

#include <boost/mp11/set.hpp>

// Every type in a definition has a constant record of itself that points to its inputs' records.
// A table is made by walking the records, which instantiates nothing.

namespace sinter {
namespace detail {

/// A node of a block. Its inputs are the next entries of the block's `inputs`.
struct block_node {
  /// Its position among the block's operations.
  int op;
  label const* name;
  fingerprint hash;
  fingerprint old_hash;
  int regular;
  int controls;
  op_kind failing;
};

struct record {
  op_info const* op;
  label const* name;
  fingerprint hash;
  /// What version 1 files know it by, or 0 if that is `hash`.
  fingerprint old_hash;
  record const* const* inputs;
  int regular;
  int controls;

  /// A block has its whole graph here instead, in dependency order.
  block_node const* block_nodes;
  op_info const* const* block_ops;
  int const* block_inputs;
  int block_size;

  /// The first column behind this node, for compile errors.
  label const* subject;
  /// The nodes spelt out in the type, repeats included.
  int tree_size;
  /// At least the nodes, and at least the edges, of its table.
  int bound;
  /// Whether every build computes the same bits from the same inputs.
  bool exact;
  /// `row` or `derive` if this, or work of that same kind behind it, can fail; else `function`.
  op_kind failing;
};

/// The `failing` of a node before its inputs are looked at.
constexpr op_kind own_failing(op_info const& op) {
  return op.can_fail ? op.kind : op_kind::function;
}

/// Of a record, or of a table's node.
template <class Node>
constexpr fingerprint version_1_hash(Node const& node) {
  return node.old_hash == 0 ? node.hash : node.old_hash;
}

constexpr record with_old_hash(record made, fingerprint old_hash) {
  made.old_hash = old_hash;
  return made;
}

constexpr record make_record(op_info const& op, label const& name, record const* const* inputs,
                             int regular, int controls = 0, bool exact = true) {
  record made{.op = &op,
              .name = &name,
              .hash = op.definition + name.hash,
              .old_hash = 0,
              .inputs = inputs,
              .regular = regular,
              .controls = controls,
              .block_nodes = nullptr,
              .block_ops = nullptr,
              .block_inputs = nullptr,
              .block_size = 0,
              .subject = &name,
              .tree_size = 1,
              .bound = 1,
              .exact = exact,
              .failing = own_failing(op)};
  for (int i = 0; i < regular + controls; ++i) {
    record const& input = *inputs[i];
    if (made.old_hash != 0 || input.old_hash != 0)
      made.old_hash = mix(version_1_hash(made), version_1_hash(input) - (i < regular ? 0 : 1));
    made.hash = mix(made.hash, input.hash - (i < regular ? 0 : 1));
    made.tree_size += input.tree_size;
    made.bound += input.bound;
    made.exact = made.exact && input.exact;
    if (input.failing == op.kind) made.failing = op.kind;
    if (made.subject->hash == 0) made.subject = input.subject;
  }
  return made;
}

template <class... Nodes>
inline constexpr record const* records_of[] = {&Nodes::record..., nullptr};

/// The operations of a node and of everything behind it. Operations hold no names, so columns that
/// are treated alike ask the compiler for the same union.
template <class Op, class... Inputs>
using ops_with = boost::mp11::mp_set_union<op_list<>, typename Inputs::ops..., op_list<Op>>;

}  // namespace detail

/// Any part of a definition: an expression, a check, an output or a `keep`.
template <class X>
concept definition_node = requires {
  typename X::ops;
  X::record;
};

/// An empty object whose type is a computation.
template <class X>
concept expression = definition_node<X> && requires { typename X::value; };

/// The C++ type of an expression's cells, or of a statistic, without `std::optional`.
template <expression X>
using cell_t = typename X::value::type;

/// The same, but the type of the items if it is a list, a vec or a `by_position`.
template <expression X>
using value_t = typename X::value::item;

/// The operation at the root of an expression, for a pass to look for or to add.
template <class X>
using op_of = typename std::remove_cvref_t<X>::op;

}  // namespace sinter
