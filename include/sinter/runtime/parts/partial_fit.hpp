#pragma once

#include <sinter/core/xxh3.hpp>
#include <sinter/runtime/parts/phase_state.hpp>

#include <string>
#include <utility>
#include <vector>

namespace sinter::detail {

/// A fit between two phases: the params, and the statistics so far. It takes the steps that `fit`
/// takes, but hands out the states between them. Parts, the cache, Spark and MPI all use it.
class partial_fit {
 public:
  /// At the start. `values` has the params.
  partial_fit(parts_plan const& plan, statistics values)
      : partial_fit(plan, std::move(values), {}, 0, 0) {
    extend_basis();
  }

  /// `values` and `basis` cover the phase's `given_nodes`. `rows` is what the phase before it saw.
  partial_fit(parts_plan const& plan, statistics values, state_basis basis, int phase,
              std::uint64_t rows)
      : plan_(&plan),
        values_(std::move(values)),
        basis_(std::move(basis)),
        phase_(phase),
        rows_(rows) {
    derive_for(values_, phase_);
  }

  /// At the start, with the params that a state of the first phase carries.
  static partial_fit before(phase_state const& first) {
    statistics values = first.plan().make_statistics();
    values.settings() = first.sections().settings;
    state_basis basis;
    for (int const node : given_nodes(first.graph(), 0)) {
      std::string const param = describe_given(first.graph(), node);
      if (first.is_blank()) fail({"the state holds no part, so it has no value for ", param});
      basis.push_back(first.basis()[basis.size()]);
      byte_reader reader(basis.back(), no_saved_limits);
      values[node] = first.plan().readers[first.graph().nodes[node].op].read(reader);
      if (!reader.ok() || !reader.at_end()) fail({"the state is malformed at ", param});
    }
    return {first.plan(), std::move(values), std::move(basis), 0, 0};
  }

  [[nodiscard]] parts_plan const& plan() const { return *plan_; }
  [[nodiscard]] graph_view const& graph() const { return plan_->graph; }
  /// The phase that comes next.
  [[nodiscard]] int phase() const { return phase_; }
  [[nodiscard]] bool is_complete() const { return phase_ == plan_->phases(); }
  [[nodiscard]] std::uint64_t rows() const { return rows_; }
  [[nodiscard]] state_basis const& basis() const { return basis_; }
  [[nodiscard]] statistics const& values() const { return values_; }
  [[nodiscard]] statistics take_statistics() && { return std::move(values_); }

  struct accumulated {
    std::vector<box> states;
    std::uint64_t rows;
    file_sections sections;
  };

  /// One state for each of `wanted`. It reads only their columns, unless it also
  /// `observes_outputs`.
  [[nodiscard]] accumulated accumulate(growable<accumulator> const& wanted, any_source part,
                                       run_options const& options, bool observes_outputs) const {
    scanner scans(values_, plan_->kernels, part, options);
    fixed_array<lanes> scanned = scans.accumulate(wanted);
    std::vector<box> states(scanned.size());
    for_each_index(options, threads_to_merge(options, scans.rows(), states.size()), states.size(),
                   [&](std::size_t index) {
                     states[index] =
                         merged(graph(), plan_->kernels, wanted[static_cast<int>(index)],
                                std::move(scanned[index]));
                   });
    if (observes_outputs) scans.observe_rest(phase_, values_.sections().witnesses);
    return {std::move(states), scans.rows(), scans.sections({})};
  }

  [[nodiscard]] phase_state accumulate(any_source part, run_options const& options) const {
    accumulated done = accumulate(accumulators_in(graph(), phase_), part, options, true);
    return {*plan_, phase_, basis_, std::move(done.sections), done.rows, std::move(done.states)};
  }

  /// For a fit that is complete, and whose scans have not observed the outputs.
  void observe_outputs(any_source part, run_options const& options) {
    scanner scans(values_, plan_->kernels, part, options);
    scans.observe_rest(phase_, values_.sections().witnesses);
    values_.sections() = scans.sections(values_.sections().witnesses);
  }

  /// Extracts the phase's statistics from the state of all the parts.
  void finish_phase(phase_state const& whole, run_options const& options,
                    earlier_fit const& earlier = {}) {
    whole.require_basis(basis_, "the state was accumulated with another value of ");
    whole.require_same_rules(values_.settings());
    file_sections const seen = whole.sections();
    if (std::string const changed = values_.check(seen.witnesses); !changed.empty())
      fail({changed});
    if (phase_ > 0 && whole.rows() != rows_) {
      fail({"phase ", std::to_string(phase_), " saw ", std::to_string(whole.rows()),
            " rows, but the one before it saw ", std::to_string(rows_),
            "; every phase must merge the same parts, each once"});
    }
    growable<accumulator> const all = accumulators_in(graph(), phase_);
    fixed_array<lanes> states(static_cast<std::size_t>(all.size()));
    for (std::size_t i = 0; i < states.size(); ++i) {
      states[i] = lanes(1);
      if (!whole.is_blank()) states[i][0] = whole.states()[i].borrowed();
    }
    finisher(values_, plan_->kernels, options, earlier)
        .finish(phase_, std::move(states), whole.rows());
    rows_ = whole.rows();
    derive_for(values_, ++phase_);
    file_sections& own = values_.sections();
    merge_sections(own, seen);
    if (options.witnesses && plan_->kernels.make_witness_taker != nullptr)
      own.witnesses = plan_->kernels.make_witness_taker(values_)->take(own.witnesses);
    extend_basis();
  }

 private:
  /// Each value is written once, and its basis then travels with it: a value that has been read
  /// back need not write the same bytes.
  void extend_basis() {
    growable<int> const given = given_nodes(graph(), phase_);
    for (auto i = static_cast<int>(basis_.size()); i < given.size() && !is_complete(); ++i) {
      byte_writer value;
      plan_->writers[graph().nodes[given[i]].op].write(values_[given[i]], value);
      byte_writer hash;
      hash(xxh3(value.bytes()));
      basis_.push_back((graph().kind(given[i]) == op_kind::parameter ? value : hash).bytes());
    }
  }

  parts_plan const* plan_;
  statistics values_;
  state_basis basis_;
  int phase_;
  std::uint64_t rows_;
};

}  // namespace sinter::detail
