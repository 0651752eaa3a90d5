#pragma once

#include <sinter/core/name.hpp>
#include <sinter/graph/op.hpp>

#include <cstdint>
#include <string_view>

// The adjacency table of a graph. Its entries have no default values because compilers create
// arrays of such types in one step.

namespace sinter {

inline constexpr int no_node = -1;
inline constexpr int no_edge = -1;
inline constexpr int no_op = -1;
inline constexpr int no_phase = -1;
inline constexpr int no_slot = -1;

/// The port at both ends of a control edge.
inline constexpr int control = -1;

/// An input or output port of a node.
struct port {
  int node;
  int index;

  friend constexpr bool operator==(port, port) = default;
};

inline constexpr port no_port{no_node, 0};

struct edge {
  port from;
  port to;

  friend constexpr bool operator==(edge, edge) = default;
};

struct node_entry {
  int op;
  op_kind kind;
  label const* name;
  /// Identifies the node's value by its definition. Passes leave it alone, as they do the value.
  fingerprint hash;
  /// What version 1 files know it by, or 0 if that is `hash`.
  fingerprint old_hash;

  /// The node's inputs are adjacent edges: `regular` ones in order, then `controls`.
  int first_input;
  int regular;
  int controls;
  /// The head of the list of edges that leave the node.
  int first_use;

  /// The operations inside a packed or fused node.
  int first_member;
  int members;

  int phase;
  /// Accumulate nodes of one phase that have this set are fed by one scan.
  bool shares_scan;
  /// Which run-time value the node stands for, in a graph that comes with such values.
  int slot;
  bool deleted;
};

struct edge_entry {
  int node;  ///< the producer
  int port;
  int consumer;
  /// Neighbours in the producer's list of uses.
  int next_use;
  int previous_use;
};

/// Why an edit was refused.
enum class fault_kind : std::uint8_t {
  none,
  unknown_node,
  unknown_port,
  unknown_op,
  repeated_name,
  dangling_edge,
  cycle,
};

struct graph_fault {
  fault_kind kind = fault_kind::none;
  std::string_view culprit{};
};

/// Where a table's arrays are. `graph_view` adds the queries.
struct graph_table {
  node_entry const* nodes = nullptr;
  int node_count = 0;
  edge_entry const* edges = nullptr;
  int edge_count = 0;
  /// Positions in `ops`, or `no_op` where a fused node takes an input.
  int const* members = nullptr;
  int member_count = 0;
  op_info const* ops = nullptr;
  int op_count = 0;
};

}  // namespace sinter
