#pragma once

#include <sinter/expr/call.hpp>
#include <sinter/expr/check.hpp>
#include <sinter/expr/saved_as.hpp>

// The way from an expression back to its inputs, also where it has become a block.

namespace sinter::detail {

template <class X, std::size_t Index>
struct find_input;

template <class Function, class... Inputs, std::size_t Index>
struct find_input<call_t<Function, Inputs...>, Index>
    : found<boost::mp11::mp_at_c<boost::mp11::mp_list<Inputs...>, Index>> {};

template <class X, class... Checks, std::size_t Index>
struct find_input<after_t<X, Checks...>, Index>
    : found<boost::mp11::mp_at_c<boost::mp11::mp_list<X, Checks...>, Index>> {};

template <class X, fingerprint Old, std::size_t Index>
struct find_input<saved_as<X, Old>, Index> : find_input<X, Index> {};

/// The part of a block that one input of its root needs.
template <int Nodes>
struct block_part {
  /// Each node's place in the part, or -1; and where its inputs start in the block.
  int place[Nodes];
  int first_input[Nodes];
  int root = 0;
  int nodes = 0;
  int edges = 0;
};

template <int Nodes, int Edges>
constexpr block_part<Nodes> part_of(block_contents<Nodes, Edges> const& whole, int input) {
  auto const inputs_of = [&](int node) {
    return whole.nodes[node].regular + whole.nodes[node].controls;
  };
  block_part<Nodes> part{};
  for (int node = 1; node < Nodes; ++node)
    part.first_input[node] = part.first_input[node - 1] + inputs_of(node - 1);
  part.root = whole.inputs[part.first_input[Nodes - 1] + input];

  bool needed[Nodes]{};
  needed[part.root] = true;
  for (int node = part.root; node >= 0; --node) {
    for (int i = 0; needed[node] && i < inputs_of(node); ++i)
      needed[whole.inputs[part.first_input[node] + i]] = true;
  }
  for (int node = 0; node < Nodes; ++node) {
    part.place[node] = needed[node] ? part.nodes++ : -1;
    part.edges += needed[node] ? inputs_of(node) : 0;
  }
  return part;
}

template <auto Whole, int Input>
constexpr auto contents_of_part() {
  constexpr auto part = part_of(Whole, Input);
  block_contents<part.nodes, std::max(part.edges, 1)> contents{{}, {}, &no_label, Whole.exact};
  int edge = 0;
  for (int node = 0; node <= part.root; ++node) {
    if (part.place[node] < 0) continue;
    block_node const& kept = contents.nodes[part.place[node]] = Whole.nodes[node];
    for (int i = 0; i < kept.regular + kept.controls; ++i)
      contents.inputs[edge++] = part.place[Whole.inputs[part.first_input[node] + i]];
    if (contents.subject->hash == 0) contents.subject = kept.name;
  }
  return contents;
}

template <class Op, class Ops, auto Contents, std::size_t Index>
struct find_input<block<Op, Ops, Contents>, Index> {
  static constexpr auto contents = contents_of_part<Contents, static_cast<int>(Index)>();
  static constexpr auto op =
      static_cast<std::size_t>(contents.nodes[std::size(contents.nodes) - 1].op);
  using type = block<boost::mp11::mp_at_c<Ops, op>, Ops, contents>;
};

/// An input of row work, or of work on statistics. The checks of an `after` follow its one input.
template <class X, std::size_t Index>
using input_of = typename find_input<X, Index>::type;

template <class X>
inline constexpr auto check_count =
    static_cast<std::size_t>(X::record.block_size == 0
                                 ? X::record.controls
                                 : X::record.block_nodes[X::record.block_size - 1].controls);

template <class Function>
struct find_item_function : found<Function> {};

template <class Function>
  requires requires { typename Function::item_function; }
struct find_item_function<Function> : find_item_function<typename Function::item_function> {};

/// The function at the root of X, as it was given to `call`.
template <class X>
using function_of = typename find_item_function<typename X::op::function>::type;

}  // namespace sinter::detail
