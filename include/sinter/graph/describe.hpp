#pragma once

#include <sinter/core/error.hpp>
#include <sinter/graph/view.hpp>

#include <bit>
#include <charconv>
#include <string>

// Short readable text for the nodes of a graph, for pictures and error messages.

namespace sinter::detail {

[[gnu::cold]] inline std::string describe_value(attribute const& value) {
  if (value.type == element_type::string) return join({"\"", value.text, "\""});
  if (value.type == element_type::uint64) return std::to_string(value.bits);
  if (value.type == element_type::int64)
    return std::to_string(std::bit_cast<std::int64_t>(value.bits));
  char digits[32];
  return {digits, std::to_chars(digits, std::end(digits), std::bit_cast<double>(value.bits)).ptr};
}

/// "top_k=10, hash="xxh3"", or a constant's value.
[[gnu::cold]] inline std::string describe_attributes(op_info const& op) {
  std::string listed;
  for (attribute const& each : op.attributes) {
    listed += join({listed.empty() ? "" : ", ", each.name, each.name.empty() ? "" : "=",
                    describe_value(each)});
  }
  return listed;
}

/// The input ports of a node that lead to one of its output ports.
struct port_range {
  int first;
  int count;
};

constexpr port_range inputs_behind(graph_view const& graph, port output) {
  if (!graph.is_pack(output.node)) return {0, graph.nodes[output.node].regular};
  int first = 0;
  for (int i = 0; i < output.index; ++i) {
    first += graph.ops[graph.member(output.node, i)].inputs.ports();
  }
  return {first, graph.ops[graph.producing_op(output)].inputs.ports()};
}

/// Writes values as formulas, such as "mean(log1p(gain))".
class formula {
 public:
  explicit formula(graph_view const& graph) : graph_(graph) {}

  /// Below `depth` calls, a value is reduced to the column it starts from.
  [[gnu::cold]] std::string of(port value, int depth = 3) const {
    int const node = value.node;
    if (!graph_.name(node).empty()) return std::string(graph_.name(node));
    if (graph_.kind(node) == op_kind::constant) return describe_attributes(graph_.op(node));
    if (depth == 0) return join({"..", graph_.title(first_source(value)), ".."});
    if (is_fused(node)) return of_fused(node, [&](int i) { return of(input(node, i), depth - 1); });

    // A statistic reads best as a function of the rows, without the steps between.
    port rows = value;
    while (graph_.kind(rows.node) == op_kind::extract || graph_.kind(rows.node) == op_kind::merge) {
      rows = input(rows.node, inputs_behind(graph_, rows).first);
    }
    auto const [first, count] = inputs_behind(graph_, rows);
    std::string arguments;
    for (int i = 0; i < count; ++i) {
      arguments += join({i == 0 ? "" : ", ", of(input(rows.node, first + i), depth - 1)});
    }
    return join({graph_.ops[graph_.producing_op(value)].name, "(", arguments, ")"});
  }

  [[nodiscard]] bool is_fused(int node) const {
    return graph_.kind(node) == op_kind::row && graph_.member_total(node) != 0;
  }

  /// The tree of a fused node, with `name_input(port)` at its leaves.
  template <class NameInput>
  [[gnu::cold]] std::string of_fused(int node, NameInput name_input) const {
    std::string written;
    growable<int> arguments_left;
    for (int at = 0, next_input = 0; at < graph_.member_total(node); ++at) {
      int const op = graph_.member(node, at);
      if (op != no_op) {
        written += join({graph_.ops[op].name, "("});
        arguments_left.push_back(graph_.ops[op].inputs.ports());
        continue;
      }
      written += name_input(next_input++);
      while (!arguments_left.empty() && --arguments_left[arguments_left.size() - 1] == 0) {
        written += ')';
        arguments_left.pop_back();
      }
      if (!arguments_left.empty()) written += ", ";
    }
    return written;
  }

 private:
  [[nodiscard]] port input(int node, int index) const {
    return graph_.regular_fanin({node, index});
  }

  [[nodiscard]] int first_source(port value) const {
    while (graph_.nodes[value.node].regular != 0) {
      auto const [first, count] = inputs_behind(graph_, value);
      int chosen = first;
      while (chosen + 1 < first + count &&
             graph_.kind(input(value.node, chosen).node) == op_kind::constant) {
        ++chosen;
      }
      value = input(value.node, chosen);
    }
    return value.node;
  }

  graph_view graph_;
};

[[gnu::cold]] inline std::string describe(graph_view const& graph, port value) {
  return formula(graph).of(value);
}

}  // namespace sinter::detail
