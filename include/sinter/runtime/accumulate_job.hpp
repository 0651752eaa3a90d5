#pragma once

#include <sinter/runtime/combiner_kernel.hpp>
#include <sinter/runtime/tile_runner.hpp>

namespace sinter::detail {

/// The states that the threads of a scan left for one accumulator. Some may be empty boxes.
using lanes = fixed_array<box>;

[[noreturn, gnu::cold]] inline void fail_for_inputs(graph_view const& graph, int node,
                                                    port_range inputs, std::string_view cause) {
  std::string names;
  for (int i = 0; i < inputs.count; ++i) {
    port const input = graph.regular_fanin({node, inputs.first + i});
    names += join({i == 0 ? "" : i == 1 ? " with " : " and ", describe(graph, input)});
  }
  fail({names, ": ", cause});
}

/// Runs some work of a combiner's, and names its inputs if the data is at fault.
template <class Work>
void naming_inputs(graph_view const& graph, int node, port_range inputs, Work work) {
  try {
    work();
  } catch (undefined_statistic const& cause) {
    fail_for_inputs(graph, node, inputs, cause.what());
  }
}

/// One scan that feeds some combiners.
///
/// Each chunk gets fresh states, which are folded in the source's order, so the result has the same
/// bits for any thread count. An order-free combiner keeps one state for each thread instead, and
/// leaves them to its merge node.
class accumulate_job final : public schedule_job {
 public:
  /// `combiners` has one kernel for each sink.
  accumulate_job(statistics const& fitted, tile_kernels const& kernels,
                 growable<tile_sink> const& sinks, growable<combiner_kernel> combiners,
                 any_source source, run_options const& options, progress const& position)
      : schedule_job(fitted, kernels, sinks, source, options, position, true),
        sinks_(sinks),
        combiners_(std::move(combiners)),
        lanes_(runner().slots()),
        states_(static_cast<std::size_t>(combiners_.size()) * (lanes_ + 1)),
        scratch_(runner().workers()) {
    facts().settings.trims = facts().settings.trims || trims_text();
  }

  /// What is left to merge for a sink.
  lanes take_states(int sink) {
    lanes taken(lanes_ + 1);
    for (std::size_t lane = 0; lane <= lanes_; ++lane) taken[lane] = std::move(state(sink, lane));
    return taken;
  }

 private:
  /// A lane is a slot, or a thread if the combiner is order-free. The last one holds the total.
  box& state(int sink, std::size_t lane) {
    return states_[lane * static_cast<std::size_t>(combiners_.size()) +
                   static_cast<std::size_t>(sink)];
  }

  void deliver(int sink, tile const* inputs, tile_position const& at) override {
    combiner_kernel const& combiner = combiners_[sink];
    if (facts().observer != nullptr && graph().ops[sinks_[sink].op].is_users)
      show(sinks_[sink], inputs, at);
    box& mine = state(sink, combiner.order_free ? at.within.worker : at.within.slot);
    if (mine.empty()) mine = combiner.create();
    naming_inputs(graph(), sinks_[sink].node, sinks_[sink].inputs, [&] {
      combiner.add(mine, inputs, at.rows, at.within.first_row + at.offset,
                   scratch_[at.within.worker]);
    });
    bool const ends_chunk = at.offset + at.rows == at.within.rows;
    if (ends_chunk && combiner.seal != nullptr) combiner.seal(mine);
  }

  [[gnu::cold]] void show(tile_sink const& sink, tile const* inputs, tile_position const& at) {
    std::size_t const rows = input_observer::rows_wanted(at.within.first_row + at.offset, at.rows);
    if (rows == 0 || inputs[0].values == nullptr) return;
    growable<observed_input> all;
    for (int i = 0; i < sink.inputs.count; ++i) {
      port const input = graph().regular_fanin({sink.node, sink.inputs.first + i});
      op_info const& producer = graph().ops[graph().producing_op(input)];
      all.push_back({inputs[i].values, producer.optional ? inputs[i].present : nullptr,
                     producer.element, true});
    }
    facts().observer->observe(graph().ops[sink.op], {all.begin(), all.end()}, rows);
  }

  void commit(chunk const& processed) override {
    for (int sink = 0; sink < combiners_.size(); ++sink) {
      if (combiners_[sink].order_free) continue;
      box part = std::move(state(sink, processed.slot));
      box& total = state(sink, lanes_);
      if (total.empty()) {
        total = std::move(part);
      } else {
        naming_inputs(graph(), sinks_[sink].node, sinks_[sink].inputs,
                      [&] { combiners_[sink].merge(total, part); });
      }
    }
  }

  growable<tile_sink> sinks_;
  growable<combiner_kernel> combiners_;
  std::size_t lanes_;
  fixed_array<box> states_;
  fixed_array<buffer> scratch_;
};

}  // namespace sinter::detail
