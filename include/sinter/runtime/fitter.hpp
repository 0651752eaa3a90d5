#pragma once

#include <sinter/graph/count.hpp>
#include <sinter/runtime/accumulate_job.hpp>

#include <vector>

namespace sinter::detail {

/// Executes the accumulate, merge and extract nodes of a plan, phase by phase.
class fitter {
 public:
  /// `earlier` is a fit of the same plan whose ids are to be kept, or null.
  fitter(statistics& target, tile_kernels const& row_kernels, combiner_kernel const* combiners,
         any_source source, run_options const& options, statistics const* earlier)
      : target_(target),
        earlier_(earlier),
        graph_(target.graph()),
        row_kernels_(row_kernels),
        combiners_(combiners),
        source_(source),
        options_(options),
        first_port_(graph_.size(), 0) {
    int ports = 0;
    for (int const node : graph_.find_all(op_kind::accumulate)) {
      first_port_[node] = ports;
      ports += graph_.output_count(node);
    }
    partials_.resize(static_cast<std::size_t>(ports));
  }

  void run() {
    int const phases = count_phases(graph_);
    for (int phase = 0; phase <= phases; ++phase) {
      if (std::string const failure = target_.derive(phase); !failure.empty()) fail({failure});
      accumulate({.phase = phase, .phases = phases});
      for (int const node : graph_.find_all(op_kind::merge)) {
        if (graph_.phase(node) == phase) merge(node);
      }
    }
  }

 private:
  std::vector<box>& partials(port output) {
    int const position = first_port_[output.node] + output.index;
    return partials_[static_cast<std::size_t>(position)];
  }

  void accumulate(progress const& position) {
    growable<int> together;
    for (int const node : graph_.find_all(op_kind::accumulate)) {
      if (graph_.phase(node) != position.phase) continue;
      if (graph_.nodes[node].shares_scan) {
        together.push_back(node);
      } else {
        scan_for({node}, position);
      }
    }
    if (!together.empty()) scan_for(together, position);
  }

  void scan_for(growable<int> const& nodes, progress const& position) {
    growable<tile_sink> sinks;
    growable<combiner_kernel> combiners;
    growable<port> outputs;
    for (int const node : nodes) {
      port_range inputs{0, 0};
      for (int member = 0; member < graph_.output_count(node); ++member) {
        int const op = graph_.producing_op({node, member});
        inputs = {inputs.first + inputs.count, graph_.ops[op].inputs.ports()};
        sinks.push_back({node, inputs});
        combiners.push_back(combiners_[op]);
        outputs.push_back({node, member});
      }
    }

    accumulate_job job(target_, row_kernels_, sinks, std::move(combiners), source_, options_,
                       position);
    std::uint64_t const rows = job.run();
    if (scanned_ && rows != rows_) {
      fail({"the source changed between passes: it had ", std::to_string(rows_), " rows, and then ",
            std::to_string(rows)});
    }
    scanned_ = true;
    rows_ = rows;
    for (int sink = 0; sink < outputs.size(); ++sink)
      partials(outputs[sink]) = job.take_states(sink);
  }

  /// Merges each member's states and extracts its statistics. A pack's members run in parallel,
  /// unless the data was too small to repay starting threads.
  void merge(int node) {
    auto const members = static_cast<std::size_t>(graph_.output_count(node));
    growable<edge> const readers = graph_.fanout_edges(node, controls::ignored);
    std::size_t const threads = threads_for(options_, rows_ > 2 * chunk_rows ? members : 1);
    for_each_index(options_, threads, members, [&](std::size_t index) {
      port const member{node, static_cast<int>(index)};
      std::vector<box> const states = std::move(partials(graph_.regular_fanin(member)));
      for (std::size_t i = 1; i < states.size(); ++i) {
        naming_input(graph_, member,
                     [&] { combiners_[graph_.producing_op(member)].merge(states[0], states[i]); });
      }
      for (int i = readers.size() - 1; i >= 0; --i) {
        if (readers[i].from == member) extract(readers[i].to.node, states[0]);
      }
    });
  }

  void extract(int node, box const& state) {
    try {
      combiner_kernel const& kernel = combiners_[graph_.nodes[node].op];
      target_[node] = kernel.extract(state, target_.counted(node));
      if (earlier_ != nullptr && kernel.keep_ids != nullptr)
        kernel.keep_ids(target_[node], (*earlier_)[node]);
    } catch (undefined_statistic const& cause) {
      fail({describe(graph_, {node, 0}), ": ", cause.what()});
    }
  }

  statistics& target_;
  statistics const* earlier_;
  graph_view graph_;
  tile_kernels row_kernels_;
  combiner_kernel const* combiners_;
  any_source source_;
  run_options const& options_;
  /// The states that wait on each output port of each accumulate node.
  growable<int> first_port_;
  std::vector<std::vector<box>> partials_;
  bool scanned_ = false;
  std::uint64_t rows_ = 0;
};

}  // namespace sinter::detail
