#pragma once

#include <sinter/runtime/side_scan.hpp>
#include <sinter/runtime/witnesses/merge.hpp>
#include <sinter/runtime/witnesses/replay.hpp>
#include <sinter/runtime/witnesses/sample.hpp>

#include <algorithm>
#include <memory>
#include <mutex>
#include <vector>

// Takes witnesses while a pipeline is fitted.

namespace sinter::detail {

/// An interface, so that only a program with code of the user's in its pipeline compiles the rest.
class witness_taker : public input_observer {
 public:
  virtual ~witness_taker() = default;

  /// The scans of a fit leave out the functions that only outputs need. This shows each of those
  /// that has no witness in `known` the first rows of the source, if it has their columns.
  virtual void observe_outputs(any_source source, int phase, std::string_view known,
                               run_options const& options) = 0;

  /// Runs what has been observed, and all work of the user's on the statistics so far. Returns the
  /// section that has those witnesses and the `known` ones.
  [[nodiscard]] virtual std::string take(std::string_view known) = 0;
};

/// Computes some outputs for the first chunk, and drops them.
class first_chunk_job final : public schedule_job {
 public:
  first_chunk_job(statistics const& fitted, tile_kernels const& kernels,
                  growable<tile_sink> const& sinks, any_source source, run_options const& options)
      : schedule_job(fitted, kernels, sinks, source, options, {}) {}

 private:
  void deliver(int /*sink*/, tile const* /*inputs*/, tile_position const& /*at*/) override {}
  void commit(chunk const& /*processed*/) override { throw seen_enough{}; }
};

template <class = void>
class sampling_taker final : public witness_taker {
 public:
  sampling_taker(statistics const& fitted, tile_kernels const& rows, witness_kernel const* kernels)
      : fitted_(fitted),
        graph_(fitted.graph()),
        rows_(rows),
        kernels_(kernels),
        samples_(static_cast<std::size_t>(graph_.op_count)) {}

  void observe(op_info const& op, std::span<observed_input const> inputs,
               std::size_t rows) override {
    std::lock_guard const lock(mutex_);
    for (std::size_t position = 0; position < samples_.size(); ++position) {
      // The table's own entry stands for a combiner, and the original for a function.
      if (kernels_[position].info == &op || graph_.ops + position == &op)
        samples_[position].add(inputs, rows, fitted_);
    }
  }

  void observe_outputs(any_source source, int phase, std::string_view section,
                       run_options const& options) override {
    if (source.is_read_once) return;
    std::vector<witness> const known = witnesses_in(section);
    growable<tile_sink> const all = outputs_to_observe(phase, known);
    if (all.empty()) return;
    scan_first_chunk(all, source, options);
    // One output whose column is absent or bad must not cost the others their witnesses.
    for (int i = 0; all.size() > 1 && i < all.size(); ++i) {
      if (is_worth_observing(all[i].node, phase, known))
        scan_first_chunk({all[i]}, source, options);
    }
  }

  std::string take(std::string_view known) override {
    for (int const node : graph_.find_all(op_kind::derive)) {
      if (!graph_.op(node).is_users || fitted_[node].empty()) continue;
      growable<observed_input> inputs;
      for (port const input : graph_.inputs(node, controls::ignored))
        inputs.push_back({fitted_[input.node].get(), nullptr, element_type::none, false});
      observe(graph_.op(node), {inputs.begin(), inputs.end()}, 1);
    }
    std::vector<witness> all;
    for (std::size_t op = 0; op < samples_.size(); ++op) add_witnesses(op, all);
    return merged_witnesses(std::move(all), known);
  }

 private:
  [[nodiscard]] growable<tile_sink> outputs_to_observe(int phase,
                                                       std::vector<witness> const& known) const {
    growable<tile_sink> sinks;
    for (int const node : output_nodes(graph_)) {
      if (is_worth_observing(node, phase, known)) sinks.push_back({node, {0, 1}});
    }
    return sinks;
  }

  [[nodiscard]] bool is_worth_observing(int output, int phase,
                                        std::vector<witness> const& known) const {
    if (graph_.phase(output) > phase) return false;
    bool is_worth = false;
    for_each_users_op(graph_, {output}, [&](int op) {
      auto const is_its = [&](witness const& each) { return each.op == graph_.ops[op].definition; };
      is_worth = is_worth || (graph_.ops[op].kind == op_kind::row &&
                              samples_[static_cast<std::size_t>(op)].rows().empty() &&
                              std::none_of(known.begin(), known.end(), is_its));
    });
    return is_worth;
  }

  void scan_first_chunk(growable<tile_sink> const& sinks, any_source source,
                        run_options const& options) {
    try_side_scan({.threads = 1, .stop = options.stop}, [&](run_options const& quiet) {
      first_chunk_job job(fitted_, rows_, sinks, source, quiet);
      job.set_observer(this);
      job.runner().run(job);
    });
  }

  /// A function gets a witness for each row, and a combiner one for them all.
  void add_witnesses(std::size_t op, std::vector<witness>& all) const {
    std::vector<std::string> inputs;
    for (auto const& [hash, row] : samples_[op].rows()) {
      if (inputs.empty() || graph_.ops[op].kind != op_kind::accumulate) inputs.emplace_back();
      inputs.back() += row;
    }
    std::size_t const first = all.size();
    std::vector<double> sizes;
    for (std::string& each : inputs) {
      witness made{graph_.ops[op].definition, std::move(each), {}};
      // Masked text may make it throw, and one that is not pure has nothing to be held to.
      witnessed_result again;
      if (replay(kernels_[op], made.inputs, fitted_, made.result) != replay_status::gave_result ||
          replay(kernels_[op], made.inputs, fitted_, again) != replay_status::gave_result ||
          !agrees(made, again)) {
        continue;
      }
      if (!made.result.reals.empty() && std::isfinite(made.result.reals[0]))
        sizes.push_back(std::abs(made.result.reals[0]));
      all.push_back(std::move(made));
    }
    if (sizes.size() < 3) return;
    std::sort(sizes.begin(), sizes.end());
    for (std::size_t i = first; i < all.size(); ++i) all[i].scale = sizes[sizes.size() / 2];
  }

  statistics const& fitted_;
  graph_view graph_;
  tile_kernels rows_;
  witness_kernel const* kernels_;
  std::mutex mutex_;
  /// By operation.
  std::vector<row_sample<>> samples_;
};

template <class Plan>
std::unique_ptr<witness_taker> make_witness_taker(statistics const& fitted) {
  return make_as<witness_taker, sampling_taker<>>(fitted, tile_kernels_of<Plan>::value,
                                                  kernel_table<witness_kernel, Plan>::kernels);
}

using witness_taker_maker = std::unique_ptr<witness_taker> (*)(statistics const& fitted);

/// Null for a plan that has no code of the user's.
template <class Plan>
constexpr witness_taker_maker witness_taker_for() {
  if constexpr (Plan::table.any_op(&op_info::is_users)) return &make_witness_taker<Plan>;
  return nullptr;
}

}  // namespace sinter::detail
