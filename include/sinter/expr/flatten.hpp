#pragma once

#include <sinter/core/hash_index.hpp>
#include <sinter/expr/record.hpp>
#include <sinter/graph/storage.hpp>

#include <boost/mp11/algorithm.hpp>

#include <utility>

namespace sinter {
namespace detail {

/// Walks records into a table that holds each distinct expression once. It writes the table
/// directly, since an editor would take three times as many steps.
template <int Bound>
class flattener {
 public:
  using table_type = stored_table<table_size{Bound, Bound, 0}>;

  constexpr flattener(table_type& table, op_info const* const* ops, int op_count)
      : table_(table), ops_(ops), op_index_(op_count), node_index_(Bound) {
    hash_index users_ops(op_count);
    for (int i = 0; i < op_count; ++i) {
      op_index_[ops[i]->id] = i;
      if (ops[i]->is_users && std::exchange(users_ops[ops[i]->definition], i) != hash_index::absent)
        has_namesakes_ = true;
    }
  }

  /// Depth first, with its own stack: compilers allow only 512 nested calls.
  constexpr void add(record const& root) {
    growable<visit> path_storage(root.tree_size + 1, {});
    growable<int> done_storage(root.tree_size + 1, 0);
    visit* const path = path_storage.data();
    // The nodes of the finished inputs of everything on the path.
    int* done = done_storage.data();

    path[0] = {&root, 0};
    for (int depth = 0; depth >= 0;) {
      visit& current = path[depth];
      record const& node = *current.node;
      if (current.inputs_seen == node.regular + node.controls) {
        done -= current.inputs_seen;
        *done = node.block_size != 0 ? add_block(node) : intern(node, node.op, done);
        ++done;
        --depth;
        continue;
      }
      record const* const input = node.inputs[current.inputs_seen++];
      *done = node_index_[input->hash];
      if (*done != hash_index::absent && !has_namesakes_) {
        ++done;
      } else {
        path[++depth] = {input, 0};
      }
    }
  }

 private:
  struct visit {
    record const* node;
    int inputs_seen;
  };

  constexpr int position_of(op_info const* op) {
    if (!has_namesakes_ || !op->is_users) return op_index_[op->id];
    int position = 0;
    while (ops_[position] != op) ++position;
    return position;
  }

  /// `Node` is a record or a block's node.
  template <class Node>
  constexpr int intern(Node const& node, op_info const* info, int const* inputs) {
    int& index = node_index_[node.hash];
    int const op = position_of(info);
    if (index != hash_index::absent) {
      if (info->is_users && table_.nodes[index].op != op)
        table_.fault = {fault_kind::repeated_name, info->name};
      return index;
    }
    int const first_input = table_.size.edges;
    for (int i = 0; i < node.regular + node.controls; ++i)
      table_.append_edge(inputs[i], i < node.regular ? 0 : control);
    index = table_.size.nodes++;
    table_.nodes[index] = {.op = op,
                           .kind = info->kind,
                           .name = node.name,
                           .hash = node.hash,
                           .old_hash = node.old_hash,
                           .first_input = first_input,
                           .regular = node.regular,
                           .controls = node.controls,
                           .first_use = no_edge,
                           .first_member = 0,
                           .members = 0,
                           .phase = no_phase,
                           .shares_scan = false,
                           .slot = no_slot,
                           .deleted = false};
    return index;
  }

  constexpr int add_block(record const& block) {
    growable<int> placed;
    growable<int> inputs;
    int const* next_input = block.block_inputs;
    for (int i = 0; i < block.block_size; ++i) {
      block_node const& node = block.block_nodes[i];
      inputs.clear();
      for (int k = 0; k < node.regular + node.controls; ++k)
        inputs.push_back(placed[*next_input++]);
      placed.push_back(intern(node, block.block_ops[node.op], inputs.data()));
    }
    return placed.pop_back();
  }

  table_type& table_;
  op_info const* const* ops_;
  hash_index op_index_;
  hash_index node_index_;
  /// Two functions of the user's have one fingerprint. On the same inputs they would pass for one
  /// node, so then every repeat is looked at.
  bool has_namesakes_ = false;
};

constexpr int total_bound(record const* const* roots, int count) {
  int bound = 0;
  for (int i = 0; i < count; ++i) bound += roots[i]->bound;
  return bound;
}

template <class Ops, int Bound>
constexpr auto flatten(record const* const* roots, int count) {
  typename flattener<Bound>::table_type table{};
  flattener<Bound> walker(table, op_table<Ops>::addresses, op_table<Ops>::size);
  for (int i = 0; i < count; ++i) walker.add(*roots[i]);
  return table;
}

/// The graph of some definition nodes. Roots come in the table in the order given.
template <class... Roots>
struct flattened {
  using ops =
      boost::mp11::mp_fold<op_list<typename Roots::ops...>, op_list<>, boost::mp11::mp_set_union>;
  static constexpr int root_count = sizeof...(Roots);
  static constexpr record const* roots[] = {&Roots::record..., nullptr};
  [[gnu::visibility("hidden")]] static constexpr auto stored =
      flatten<ops, total_bound(roots, root_count)>(roots, root_count);
  [[gnu::visibility("hidden")]] static constexpr graph_view table = stored.template view<ops>();
};

}  // namespace detail

template <definition_node X>
struct graph_for<X> {
  using type = detail::flattened<X>;
};

}  // namespace sinter
