#pragma once

#include <sinter/core/growable.hpp>
#include <sinter/graph/view.hpp>

#include <initializer_list>

namespace sinter {

/// Ports as an argument: a braced list, or the result of a query.
struct port_list {
  port const* ports = nullptr;
  int size = 0;

  constexpr port_list() = default;
  constexpr port_list(std::initializer_list<port> const& list)
      : ports(std::data(list)), size(static_cast<int>(list.size())) {}
  constexpr port_list(growable<port> const& list) : ports(list.data()), size(list.size()) {}
};

/// A copy of a table that can be edited, with every query of `graph_view`.
///
/// Nodes keep their numbers until the editing ends; new ones come last, and deleted ones leave
/// gaps that `has_node` shows. The first refused edit sets `fault()` and changes nothing. A control
/// input is dropped if it repeats another, or comes from a node that is also a regular input.
class graph_editor : public graph_view {
 public:
  constexpr explicit graph_editor(graph_view const& source) : graph_view(source) {}
  graph_editor(graph_editor const&) = delete;
  graph_editor& operator=(graph_editor const&) = delete;
  constexpr ~graph_editor() = default;

  [[nodiscard]] constexpr graph_fault fault() const { return fault_; }
  [[nodiscard]] constexpr bool changed() const { return changed_; }
  /// Whether the table is still without gaps and in dependency order.
  [[nodiscard]] constexpr bool tidy() const { return tidy_; }

  // Nodes

  /// Returns the new node. `Op` is one of the graph's operations, or in the pass's `adds`.
  template <operation Op>
  constexpr int add_node(port_list fanins = {}) {
    return add_node(known_op<Op>(), no_label, fanins);
  }
  template <operation Op, text Name>
  constexpr int add_node(port_list fanins = {}) {
    if (!has_node(Name.view())) return add_node(known_op<Op>(), label_of<Name>, fanins);
    refuse(fault_kind::repeated_name, Name.view());
    return 0;
  }
  /// By position in the `op_list`. The fingerprint follows from the structure, unless given.
  constexpr int add_node(int op_index, label const& node_name, port_list fanins,
                         fingerprint hash = 0) {
    if (op_index == no_op || !check_ports(node_count, fanins)) return 0;
    if (!changed_) take_copy();
    if (hash == 0) hash = structural_hash(op_index, node_name, fanins);
    nodes_.push_back({.op = op_index,
                      .kind = ops[op_index].kind,
                      .name = &node_name,
                      .hash = hash,
                      .old_hash = 0,
                      .first_input = 0,
                      .regular = 0,
                      .controls = 0,
                      .first_use = no_edge,
                      .first_member = 0,
                      .members = 0,
                      .phase = no_phase,
                      .shares_scan = false,
                      .slot = no_slot,
                      .deleted = false});
    nodes = own_nodes_ = nodes_.data();
    attach_inputs(node_count++, fanins);
    return node_count - 1;
  }

  /// A node like `original` of `other`, a graph with the same operations, but with new inputs.
  constexpr int add_copy(graph_view const& other, int original, port_list fanins) {
    node_entry const entry = other.nodes[original];
    int const copy = add_node(entry.op, *entry.name, fanins, entry.hash);
    if (has_node(copy)) own_nodes_[copy].old_hash = entry.old_hash;
    growable<int> member_ops;
    for (int i = 0; i < entry.members; ++i) member_ops.push_back(other.member(original, i));
    if (!member_ops.empty()) set_members(copy, member_ops);
    if (entry.slot != no_slot) set_slot(copy, entry.slot);
    return copy;
  }

  /// Gives a node another operation. Its edges stay.
  template <operation Op>
  constexpr void set_op(int node) {
    set_op(node, known_op<Op>());
  }
  constexpr void set_op(int node, int op_index) {
    if (op_index == no_op || !begin_edit(node)) return;
    own_nodes_[node].op = op_index;
    own_nodes_[node].kind = ops[op_index].kind;
    own_nodes_[node].members = 0;
  }
  /// Consumers follow the node, not the name.
  template <text Name>
  constexpr void rename(int node) {
    if (has_node(Name.view())) return refuse(fault_kind::repeated_name, Name.view());
    if (begin_edit(node)) own_nodes_[node].name = &label_of<Name>;
  }
  constexpr void set_members(int node, growable<int> const& member_ops) {
    if (!begin_edit(node)) return;
    own_nodes_[node].first_member = member_count;
    own_nodes_[node].members = member_ops.size();
    members_.append(member_ops.data(), member_ops.size());
    members = members_.data();
    member_count = members_.size();
  }
  constexpr void set_phase(int node, int node_phase) {
    if (begin_edit(node)) own_nodes_[node].phase = node_phase;
  }
  constexpr void share_scan(int node) {
    if (begin_edit(node)) own_nodes_[node].shares_scan = true;
  }
  constexpr void set_slot(int node, int slot) {
    if (begin_edit(node)) own_nodes_[node].slot = slot;
  }

  /// Refused if the node has a consumer.
  constexpr void delete_node(int node) {
    if (!begin_edit(node)) return;
    if (nodes[node].first_use != no_edge) return refuse(fault_kind::dangling_edge, title(node));
    detach_inputs(node);
    own_nodes_[node].deleted = true;
  }
  /// Refused as a whole if one of them has a consumer that is not among them. Ignores numbers that
  /// name no node.
  constexpr void delete_nodes(growable<int> const& doomed) {
    growable<bool> is_doomed(node_count, false);
    growable<int> existing;
    for (int const node : doomed) {
      if (!has_node(node) || is_doomed[node]) continue;
      is_doomed[node] = true;
      existing.push_back(node);
    }
    for (int const node : existing) {
      for (int at = nodes[node].first_use; at != no_edge; at = edges[at].next_use) {
        if (!is_doomed[edges[at].consumer]) return refuse(fault_kind::dangling_edge, title(node));
      }
    }
    for (int const node : existing) {
      if (!begin_edit(node)) return;
      detach_inputs(node);
      own_nodes_[node].deleted = true;
    }
  }

  // Fanouts

  /// Every edge from `from` leaves the same port of `to` instead, except those that feed `to`.
  constexpr void redirect_fanouts(int from, int to) {
    if (begin_edit(from) && begin_edit(to) && from != to) move_uses(from, any_port, to, any_port);
  }
  /// The same for one output port.
  constexpr void redirect_fanouts(port from, port to) {
    if (!begin_edit(from.node) || !begin_edit(to.node) || from == to) return;
    if (from.index < 0 || to.index < 0) return refuse(fault_kind::unknown_port, title(to.node));
    move_uses(from.node, from.index, to.node, to.index);
  }

  // Fanins. Removing or replacing an edge that is not there does nothing.

  /// Replaces all inputs. Those from port `control` may stand anywhere in the list.
  constexpr void set_fanins(int node, port_list fanins) {
    if (!begin_edit(node) || !check_ports(node, fanins)) return;
    detach_inputs(node);
    attach_inputs(node, fanins);
  }
  /// Appends a regular input, or adds a control input if `fanin` is a control port.
  constexpr void add_fanin(int node, port fanin) {
    if (!begin_edit(node)) return;
    growable<port> list = inputs(node, controls::included);
    list.push_back(fanin);
    set_fanins(node, list);
  }
  /// Inserts a regular input; later ports shift up.
  constexpr void insert_fanin(port input, port fanin) {
    if (!check_input(input, 1, fanin)) return;
    growable<port> list = inputs(input.node, controls::included);
    list.push_back(fanin);
    for (int i = list.size() - 1; i > input.index; --i) std::swap(list[i], list[i - 1]);
    set_fanins(input.node, list);
  }
  /// Every match: in place if both are regular, else by removing and appending.
  constexpr void replace_fanin(int node, port old_fanin, port new_fanin) {
    if (!begin_edit(node) || !check_ports(node, {new_fanin}) || !has_fanin(node, old_fanin)) return;
    if (old_fanin.index == control || new_fanin.index == control) {
      remove_fanin(node, old_fanin);
      return add_fanin(node, new_fanin);
    }
    growable<port> list = inputs(node, controls::included);
    for (port& each : list) each = each == old_fanin ? new_fanin : each;
    set_fanins(node, list);
  }
  constexpr void replace_fanin(port input, port fanin) {
    if (!check_input(input, 0, fanin)) return;
    growable<port> list = inputs(input.node, controls::included);
    list[input.index] = fanin;
    set_fanins(input.node, list);
  }
  constexpr void swap_fanins(int node, int first, int second) {
    if (!check_input({node, first}, 0) || !check_input({node, second}, 0)) return;
    growable<port> list = inputs(node, controls::included);
    std::swap(list[first], list[second]);
    set_fanins(node, list);
  }
  /// Removes the inputs whose `edge` the predicate does not accept.
  template <class Predicate>
  constexpr void keep_fanins(int node, Predicate keeps) {
    if (!begin_edit(node)) return;
    growable<port> kept;
    for (edge const each : fanin_edges(node, controls::included)) {
      if (keeps(each)) kept.push_back(each.from);
    }
    set_fanins(node, kept);
  }

  /// Every match, regular or control; later ports shift down.
  constexpr void remove_fanin(int node, port fanin) {
    keep_fanins(node, [fanin](edge each) { return each.from != fanin; });
  }
  constexpr void remove_fanin(port input) {
    if (check_input(input, 0)) keep_fanins(input.node, [=](edge each) { return each.to != input; });
  }
  /// Clears the regular inputs, and the control inputs if they are included.
  constexpr void remove_fanins(int node, controls also) {
    keep_fanins(
        node, [also](edge each) { return each.to.index == control && also == controls::ignored; });
  }
  /// Turns the regular inputs into one control input for each producer.
  constexpr void make_fanins_controlling(int node) {
    if (!begin_edit(node)) return;
    growable<port> list = inputs(node, controls::included);
    for (port& each : list) each.index = control;
    set_fanins(node, list);
  }

  /// For a pass that finds the graph unfit; only the first fault is kept.
  constexpr void refuse(fault_kind kind_of_fault, std::string_view culprit) {
    if (fault_.kind == fault_kind::none) fault_ = {kind_of_fault, culprit};
  }

 private:
  static constexpr int any_port = -2;

  template <operation Op>
  constexpr int known_op() {
    int const index = find_op(info_of<Op>.id);
    if (index == no_op) refuse(fault_kind::unknown_op, info_of<Op>.name);
    return index;
  }

  /// Copying waits for the first edit, so a pass that finds nothing to do costs little.
  constexpr void take_copy() {
    changed_ = true;
    nodes_.reserve(node_count + 8);
    nodes_.append(nodes, node_count);
    edges_.reserve(2 * edge_count + 8);
    edges_.append(edges, edge_count);
    members_.append(members, member_count);
    nodes = own_nodes_ = nodes_.data();
    edges = own_edges_ = edges_.data();
  }

  constexpr bool begin_edit(int node) {
    if (node < 0 || node >= node_count || nodes[node].deleted) {
      refuse(fault_kind::unknown_node, "no such node");
      return false;
    }
    if (!changed_) take_copy();
    return true;
  }

  constexpr bool check_ports(int consumer, port_list const& fanins) {
    for (port const* each = fanins.ports; each != fanins.ports + fanins.size; ++each) {
      if (each->node < 0 || each->node >= node_count || nodes[each->node].deleted) {
        refuse(fault_kind::unknown_node, "no such node");
      } else if (each->node == consumer) {
        refuse(fault_kind::cycle, title(consumer));
      } else if (each->index < control) {
        refuse(fault_kind::unknown_port, title(each->node));
      } else {
        continue;
      }
      return false;
    }
    return true;
  }

  /// Whether `input` is a regular port, or at most `beyond` past the last, and `fanin` is regular.
  constexpr bool check_input(port input, int beyond, port fanin = {0, 0}) {
    if (!begin_edit(input.node)) return false;
    bool const exists = input.index >= 0 && input.index < nodes[input.node].regular + beyond;
    if (exists && fanin.index != control) return true;
    refuse(fault_kind::unknown_port, title(input.node));
    return false;
  }

  [[nodiscard]] constexpr fingerprint structural_hash(int op_index, label const& node_name,
                                                      port_list const& fanins) const {
    fingerprint hash = ops[op_index].definition + node_name.hash;
    for (int i = 0; i < fanins.size; ++i) {
      hash = mix(
          hash, nodes[fanins.ports[i].node].hash + static_cast<fingerprint>(fanins.ports[i].index));
    }
    return hash;
  }

  constexpr void attach_inputs(int node, port_list const& fanins) {
    node_entry& entry = own_nodes_[node];
    entry.first_input = edge_count;
    for (int i = 0; i < fanins.size; ++i) {
      if (fanins.ports[i].index != control) add_edge(fanins.ports[i], node);
    }
    entry.regular = edge_count - entry.first_input;
    if (entry.regular == fanins.size) return;
    for (int i = 0; i < fanins.size; ++i) {
      bool needed = fanins.ports[i].index == control;
      for (int at = entry.first_input; needed && at < edge_count; ++at) {
        needed = edges[at].node != fanins.ports[i].node;
      }
      if (needed) add_edge(fanins.ports[i], node);
    }
    entry.controls = edge_count - entry.first_input - entry.regular;
  }

  constexpr void detach_inputs(int node) {
    node_entry& entry = own_nodes_[node];
    int const end = entry.first_input + entry.regular + entry.controls;
    for (int at = entry.first_input; at < end; ++at) unlink(at);
    entry.regular = entry.controls = 0;
    tidy_ = false;
  }

  constexpr void add_edge(port const& from, int consumer) {
    edges_.push_back({from.node, from.index, consumer, no_edge, no_edge});
    edges = own_edges_ = edges_.data();
    link(edge_count++);
  }

  constexpr void link(int at) {
    int& head = own_nodes_[edges[at].node].first_use;
    own_edges_[at].next_use = head;
    if (head != no_edge) own_edges_[head].previous_use = at;
    head = at;
  }

  constexpr void unlink(int at) {
    edge_entry& entry = own_edges_[at];
    (entry.previous_use == no_edge ? own_nodes_[entry.node].first_use
                                   : own_edges_[entry.previous_use].next_use) = entry.next_use;
    if (entry.next_use != no_edge) own_edges_[entry.next_use].previous_use = entry.previous_use;
    entry.previous_use = no_edge;
  }

  constexpr void move_uses(int from, int from_port, int to, int to_port) {
    tidy_ = false;
    bool touches_controls = false;
    for (int next = nodes[from].first_use; next != no_edge;) {
      int const at = next;
      edge_entry& entry = own_edges_[at];
      next = entry.next_use;
      if (entry.consumer == to || (from_port != any_port && entry.port != from_port)) continue;
      unlink(at);
      entry.node = to;
      if (to_port != any_port) entry.port = to_port;
      link(at);
      touches_controls = touches_controls || nodes[entry.consumer].controls != 0;
    }
    if (touches_controls) drop_shadowed_controls(to);
  }

  constexpr void drop_shadowed_controls(int producer) {
    for (port const consumer : fanout({producer, control})) {
      set_fanins(consumer.node, inputs(consumer.node, controls::included));
    }
  }

  growable<node_entry> nodes_;
  growable<edge_entry> edges_;
  growable<int> members_;
  // The same arrays as pointers: in constant evaluation each call to `operator[]` is dear.
  node_entry* own_nodes_ = nullptr;
  edge_entry* own_edges_ = nullptr;
  graph_fault fault_;
  bool changed_ = false;
  bool tidy_ = true;
};

}  // namespace sinter
