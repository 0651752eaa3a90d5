#pragma once

#include <sinter/core/growable.hpp>
#include <sinter/runtime/statistics.hpp>
#include <sinter/runtime/tile_kernel.hpp>
#include <sinter/runtime/tile_sink.hpp>

namespace sinter::detail {

/// When the sinks get their rows.
enum class delivery : bool {
  /// Each as soon as its inputs are ready.
  early,
  /// After all row work, and all of them the same rows.
  together
};

/// The order in which a tile goes through the row work that some sinks need. Each sink comes right
/// after its inputs, while they are in cache, and scratch space is reused as soon as it is free.
class tile_schedule {
 public:
  static constexpr int none = -1;

  enum class action : std::uint8_t { load, compute, deliver };

  struct step {
    action what;
    int node;
    /// The column to load, or the sink to deliver to. For computing: the sink that this is the only
    /// input of, which may offer memory to write into; or `none`.
    int index;
    tile_kernel kernel;
    int scratch;
    /// Its input nodes, as positions in `input_nodes`.
    int first_input;
    int inputs;
    /// For a load: all that read the column can do with its codes alone.
    bool codes_suffice = true;
    bool sizes_suffice = false;
    /// For a load: only combiners read the column, and they pass over its missing rows.
    bool only_combined = true;
  };

  [[gnu::noinline]] tile_schedule(graph_view const& graph, tile_kernels const& kernels,
                                  growable<tile_sink> const& sinks, delivery when)
      : graph_(graph), kernels_(kernels), when_(when), step_of_(graph.size(), none) {
    if (when == delivery::together) {
      for (tile_sink const& sink : sinks) schedule_inputs(sink.node, sink.inputs);
    }
    for (int const index : order_of(graph, sinks)) {
      tile_sink const sink = sinks[index];
      schedule_inputs(sink.node, sink.inputs);
      add_step(action::deliver, sink.node, index, sink.inputs, sink.takes_codes);
      if (sink.inputs.count != 1 || when == delivery::together) continue;
      int const producer = step_of_[input_nodes[steps[steps.size() - 1].first_input]];
      if (producer != none && steps[producer].what == action::compute)
        steps[producer].index = index;
    }
    assign_scratch();
  }

  growable<step> steps;
  growable<int> input_nodes;
  /// What the source is asked for.
  growable<column_spec> columns;
  int scratch_count = 0;

  /// The step that loads or computes a node; `none` for a statistic.
  [[nodiscard]] int step_of(int node) const { return step_of_[node]; }

  /// The end of the shortest run of steps from `first` on, such that no later step needs a value
  /// that they compute. Such a run can be repeated for one slice of a tile after another.
  [[nodiscard]] int end_of_run(int first) const {
    if (when_ == delivery::together) return steps.size();
    int end = first + 1;
    for (int later = end; later < steps.size(); ++later) {
      for (int i = 0; i < steps[later].inputs; ++i) {
        int const producer = step_of_[input_nodes[steps[later].first_input + i]];
        bool const is_within = producer >= first && producer < end;
        if (is_within && steps[producer].what == action::compute) end = later + 1;
      }
    }
    return end;
  }

 private:
  /// A combiner's bits may depend on how its rows are sliced. With connected sinks side by side, no
  /// slice takes in an unrelated one, so a pass gives the same whether it is cut into jobs or not.
  static growable<int> order_of(graph_view const& graph, growable<tile_sink> const& sinks) {
    growable<int> order;
    bool const may_be_sliced = sinks.size() > 2 && graph.kind(sinks[0].node) != op_kind::output &&
                               graph.any_op(&op_info::uses_workspace);
    if (may_be_sliced) {
      auto const most = static_cast<std::size_t>(sinks.size());
      for (growable<int> const& group : sink_partition(graph, sinks).groups(most))
        order.append(group.data(), group.size());
    }
    while (order.size() < sinks.size()) order.push_back(order.size());
    return order;
  }

  [[nodiscard]] int input_node(int node, int index) const {
    return graph_.edges[graph_.nodes[node].first_input + index].node;
  }

  /// Checks come first, so that one can guard the work behind its `after`.
  void schedule_inputs(int node, port_range range) {
    node_entry const& entry = graph_.nodes[node];
    for (int i = 0; i < entry.controls; ++i) schedule(input_node(node, entry.regular + i));
    for (int i = 0; i < range.count; ++i) schedule(input_node(node, range.first + i));
  }

  void schedule(int node) {
    op_kind const kind = graph_.kind(node);
    if (step_of_[node] != none) return;
    if (kind == op_kind::source) {
      add_step(action::load, node, columns.size(), {0, 0});
      steps[steps.size() - 1].sizes_suffice = only_sizes_are_read(graph_, node);
      columns.push_back(spec_of(graph_, node));
    } else if (kind == op_kind::row || kind == op_kind::check) {
      port_range const all{0, graph_.nodes[node].regular};
      schedule_inputs(node, all);
      add_step(action::compute, node, none, all);
    } else {
      return;
    }
    step_of_[node] = steps.size() - 1;
  }

  void add_step(action what, int node, int index, port_range range, bool takes_codes = false) {
    tile_kernel const kernel =
        what == action::compute ? kernels_.find(graph_, node) : tile_kernel{};
    steps.push_back({what, node, index, kernel, none, input_nodes.size(), range.count});
    for (int i = 0; i < range.count; ++i) {
      int const input = input_node(node, range.first + i);
      input_nodes.push_back(input);
      if (step_of_[input] == none) continue;
      step& producer = steps[step_of_[input]];
      if (!takes_codes && !kernel.takes_codes) producer.codes_suffice = false;
      if (graph_.kind(node) != op_kind::accumulate) producer.only_combined = false;
    }
  }

  void assign_scratch() {
    growable<int> uses_left(graph_.size(), 0);
    for (int const node : input_nodes) ++uses_left[node];
    growable<int> spare;
    for (step& each : steps) {
      if (each.what != action::deliver)
        each.scratch = spare.empty() ? scratch_count++ : spare.pop_back();
      for (int i = 0; i < each.inputs; ++i) {
        int const input = input_nodes[each.first_input + i];
        if (--uses_left[input] == 0 && step_of_[input] != none)
          spare.push_back(steps[step_of_[input]].scratch);
      }
      if (each.scratch != none && uses_left[each.node] == 0) spare.push_back(each.scratch);
    }
  }

  graph_view graph_;
  tile_kernels kernels_;
  delivery when_;
  growable<int> step_of_;
};

}  // namespace sinter::detail
