#pragma once

#include <sinter/graph/count.hpp>
#include <sinter/runtime/accumulate_job.hpp>
#include <sinter/runtime/accumulators.hpp>
#include <sinter/runtime/column_groups.hpp>
#include <sinter/runtime/earlier_fit.hpp>
#include <sinter/runtime/witnesses/taker.hpp>

#include <optional>

// The two steps of a phase: a `scanner` executes its accumulate nodes, and a `finisher` its merge
// and extract nodes. `fit` takes one right after the other. Fitting in parts merges between them.

namespace sinter::detail {

struct fit_kernels {
  tile_kernels rows;
  combiner_kernel const* combiners;
  witness_taker_maker make_witness_taker;
};

/// Computes the constants, and the work on statistics, that a phase needs.
inline void derive_for(statistics& values, int phase) {
  if (std::string const failure = values.derive(phase); !failure.empty()) fail({failure});
}

/// States are merged in parallel, unless the data was too small to repay starting threads.
inline std::size_t threads_to_merge(run_options const& options, std::uint64_t rows,
                                    std::size_t states) {
  return threads_for(options, rows > 2 * chunk_rows ? states : 1);
}

inline void merge_into(graph_view const& graph, fit_kernels const& kernels,
                       accumulator const& which, box const& into, box const& from) {
  naming_inputs(graph, which.output.node, which.inputs,
                [&] { kernels.combiners[which.op].merge(into, from); });
}

inline box merged(graph_view const& graph, fit_kernels const& kernels, accumulator const& which,
                  lanes states) {
  box total;
  for (box& lane : states) {
    box state = std::move(lane);
    if (total.empty()) {
      total = std::move(state);
    } else if (!state.empty()) {
      merge_into(graph, kernels, which, total, state);
    }
  }
  if (total.empty()) total = kernels.combiners[which.op].create();
  return total;
}

/// Reads one source, as often as it is asked to.
class scanner {
 public:
  scanner(statistics const& known, fit_kernels const& kernels, any_source source,
          run_options const& options)
      : known_(known),
        graph_(known.graph()),
        kernels_(kernels),
        source_(source),
        options_(options),
        settings_(known.settings()) {
    if (options.witnesses && kernels.make_witness_taker != nullptr)
      taker_ = kernels.make_witness_taker(known);
  }

  [[nodiscard]] std::uint64_t rows() const { return rows_.value_or(0); }
  /// The settings that the scans so far have run under.
  [[nodiscard]] fit_settings settings() const { return settings_; }

  /// Looks at the source for what the scans have not shown: the inputs of the user's functions that
  /// only outputs need, up to `phase`, and without any scan whether it trims text.
  void observe_rest(int phase, std::string_view known_witnesses) {
    if (taker_) taker_->observe_outputs(source_, phase, known_witnesses, options_);
    if (count_phases(graph_) != 0 || source_.is_in_memory || source_.is_read_once) return;
    if (!graph_.any_op(&op_info::takes_tokens)) return;
    growable<column_spec> const all = source_specs(graph_);
    try_side_scan({}, [&](run_options const& /*options*/) {
      settings_.trims = source_.open(source_.source, {}, {all.begin(), all.end()})->trims_text();
    });
  }

  /// What is to be saved beside the values.
  [[nodiscard]] file_sections sections(std::string known_witnesses) const {
    return {settings_, taker_ ? taker_->take(known_witnesses) : std::move(known_witnesses)};
  }

  /// Fills accumulators of one phase, in the scans that the plan gives them.
  fixed_array<lanes> accumulate(growable<accumulator> const& wanted) {
    fixed_array<lanes> states(static_cast<std::size_t>(wanted.size()));
    growable<int> together;
    growable<int> of_node;
    for (int i = 0; i < wanted.size(); ++i) {
      int const node = wanted[i].output.node;
      (graph_.nodes[node].shares_scan ? together : of_node).push_back(i);
      if (i + 1 < wanted.size() && wanted[i + 1].output.node == node) continue;
      if (!of_node.empty()) scan_for(wanted, std::exchange(of_node, {}), states);
    }
    if (!together.empty()) scan_for(wanted, together, states);
    return states;
  }

 private:
  [[gnu::cold]] void scan_for(growable<accumulator> const& wanted, growable<int> const& chosen,
                              fixed_array<lanes>& states) {
    growable<tile_sink> sinks;
    for (int const i : chosen) {
      sinks.push_back({wanted[i].output.node, wanted[i].inputs,
                       kernels_.combiners[wanted[i].op].takes_codes, wanted[i].op});
    }
    progress const position{.phase = graph_.phase(sinks[0].node), .phases = count_phases(graph_)};

    fixed_array<growable<int>> const groups = sink_groups(graph_, sinks, source_, options_);
    job_list jobs(groups.size());
    for (std::size_t job = 0; job < jobs.size(); ++job) {
      growable<tile_sink> own_sinks;
      growable<combiner_kernel> combiners;
      for (int const sink : groups[job]) {
        own_sinks.push_back(sinks[sink]);
        combiners.push_back(kernels_.combiners[wanted[chosen[sink]].op]);
      }
      jobs[job] = make_as<schedule_job, accumulate_job>(
          known_, kernels_.rows, own_sinks, std::move(combiners), source_, options_, position);
      jobs[job]->set_observer(taker_.get());
    }
    std::uint64_t const rows = run_together(jobs, options_);
    if (rows != rows_.value_or(rows)) {
      fail({"the source changed between passes: it had ", std::to_string(*rows_),
            " rows, and then ", std::to_string(rows)});
    }
    rows_ = rows;
    settings_.trims = settings_.trims || jobs[0]->trims_text();
    for (std::size_t job = 0; job < jobs.size(); ++job) {
      auto& done = static_cast<accumulate_job&>(*jobs[job]);
      for (int i = 0; i < groups[job].size(); ++i)
        states[static_cast<std::size_t>(chosen[groups[job][i]])] = done.take_states(i);
    }
  }

  statistics const& known_;
  graph_view graph_;
  fit_kernels kernels_;
  any_source source_;
  run_options const& options_;
  std::optional<std::uint64_t> rows_;
  fit_settings settings_;
  std::unique_ptr<witness_taker> taker_;
};

/// Turns the states of a phase into its statistics.
class finisher {
 public:
  finisher(statistics& target, fit_kernels const& kernels, run_options const& options,
           earlier_fit const& earlier)
      : target_(target),
        graph_(target.graph()),
        kernels_(kernels),
        options_(options),
        earlier_(earlier) {}

  /// `states` follow `accumulators_in`. The members of a packed merge run in parallel.
  [[gnu::noinline]] void finish(int phase, fixed_array<lanes> states, std::uint64_t rows) {
    growable<accumulator> const all = accumulators_in(graph_, phase);
    growable<int> first_of(graph_.size(), 0);
    for (int i = 0; i < all.size(); ++i) first_of[all[i].output.node] = i - all[i].output.index;

    for (int const node : graph_.find_all(op_kind::merge)) {
      if (graph_.phase(node) != phase) continue;
      auto const members = static_cast<std::size_t>(graph_.output_count(node));
      growable<edge> const readers = graph_.fanout_edges(node, controls::ignored);
      for_each_index(
          options_, threads_to_merge(options_, rows, members), members, [&](std::size_t index) {
            port const member{node, static_cast<int>(index)};
            port const filled = graph_.regular_fanin(member);
            int const position = first_of[filled.node] + filled.index;
            accumulator merging = all[position];
            merging.op = graph_.producing_op(member);
            box const state = merged(graph_, kernels_, merging,
                                     std::move(states[static_cast<std::size_t>(position)]));
            for (int i = readers.size() - 1; i >= 0; --i) {
              if (readers[i].from == member) extract(readers[i].to.node, state);
            }
          });
    }
  }

 private:
  void extract(int node, box const& state) {
    try {
      combiner_kernel const& kernel = kernels_.combiners[graph_.nodes[node].op];
      target_[node] = kernel.extract(state, target_.settings(), target_.counted(node));
      earlier_.keep_ids(node, target_[node]);
    } catch (undefined_statistic const& cause) {
      fail({describe(graph_, {node, 0}), ": ", cause.what()});
    }
  }

  statistics& target_;
  graph_view graph_;
  fit_kernels kernels_;
  run_options const& options_;
  earlier_fit earlier_;
};

/// Fills in every statistic of `values`, which has its params.
inline void fit_whole(statistics& values, fit_kernels const& kernels, any_source source,
                      run_options const& options, earlier_fit const& earlier = {}) {
  scanner scans(values, kernels, source, options);
  int const phases = count_phases(values.graph());
  for (int phase = 0; phase < phases; ++phase) {
    derive_for(values, phase);
    fixed_array<lanes> states = scans.accumulate(accumulators_in(values.graph(), phase));
    values.settings() = scans.settings();
    finisher(values, kernels, options, earlier).finish(phase, std::move(states), scans.rows());
  }
  derive_for(values, phases);
  scans.observe_rest(phases, {});
  values.sections() = scans.sections({});
}

}  // namespace sinter::detail
