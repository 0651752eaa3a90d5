#pragma once

#include <sinter/runtime/parts/parts_plan.hpp>

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace sinter::detail {

/// What a state was accumulated with. For each of `given_nodes`: a param's bytes, or a hash of a
/// statistic's.
using state_basis = std::vector<std::string>;

/// The accumulators of one phase over some rows: a `state` without its type.
class phase_state {
 public:
  /// The state of no parts at all. It has no basis, so it merges with any.
  phase_state(parts_plan const& plan, int phase) : plan_(&plan), phase_(phase) {}

  /// `states` follow `accumulators_in`.
  phase_state(parts_plan const& plan, int phase, state_basis basis, file_sections sections,
              std::uint64_t rows, std::vector<box> states)
      : plan_(&plan),
        phase_(phase),
        held_({std::move(basis), std::move(sections), rows, std::move(states)}) {}

  phase_state(phase_state const& other) : plan_(other.plan_), phase_(other.phase_) {
    if (other.is_blank()) return;
    held_ = {other.basis(), other.sections(), other.rows(), {}};
    for (accumulator const& each : accumulators()) {
      state_codec const& codec = plan_->codecs[each.op];
      held_->states.push_back(codec.from_bytes(codec.to_bytes(other.states()[states().size()])));
      if (held_->states.back().empty()) {
        fail({describe(graph(), each.output), ": its state cannot read back what it wrote"});
      }
    }
  }
  phase_state(phase_state&& other) noexcept
      : plan_(other.plan_), phase_(other.phase_), held_(std::exchange(other.held_, {})) {}
  phase_state& operator=(phase_state other) noexcept {
    plan_ = other.plan_;
    phase_ = other.phase_;
    held_ = std::move(other.held_);
    return *this;
  }
  ~phase_state() = default;

  [[nodiscard]] parts_plan const& plan() const { return *plan_; }
  [[nodiscard]] graph_view const& graph() const { return plan_->graph; }
  [[nodiscard]] int phase() const { return phase_; }
  [[nodiscard]] growable<accumulator> accumulators() const {
    return accumulators_in(graph(), phase_);
  }
  [[nodiscard]] std::uint64_t rows() const { return held_ ? held_->rows : 0; }
  [[nodiscard]] bool is_blank() const { return !held_; }
  [[nodiscard]] file_sections sections() const { return held_ ? held_->sections : file_sections{}; }
  /// These two are not for a blank state.
  [[nodiscard]] state_basis const& basis() const { return held_->basis; }
  [[nodiscard]] std::vector<box> const& states() const { return held_->states; }

  /// Fails unless this state was accumulated with these values.
  void require_basis(state_basis const& expected, std::string_view complaint) const {
    if (is_blank() || basis() == expected) return;
    auto const position = std::mismatch(expected.begin(), expected.end(), basis().begin()).first;
    int const node = given_nodes(graph(), phase_)[static_cast<int>(position - expected.begin())];
    fail({complaint, describe_given(graph(), node)});
  }

  /// Fails if rows would have been prepared for these accumulators in another way under `other`.
  void require_same_rules(fit_settings other) const {
    if (is_blank()) return;
    fit_settings const own = held_->sections.settings;
    if (own.version == other.version && own.unicode == other.unicode) return;
    growable<int> sinks;
    for (accumulator const& each : accumulators()) sinks.push_back(each.output.node);
    growable<bool> const feeds = reached_from(graph(), sinks, {.through_statistics = false});
    for (int node = 0; node < graph().size(); ++node) {
      if (!feeds[node] || !graph().has_property(node, &op_info::follows_version)) continue;
      fail({"the states are from releases of sinter that compute ", describe(graph(), {node, 0}),
            " by different rules; accumulate the older part again or, for lower, strip and split, "
            "keep the older rule with {.ascii = true}"});
    }
  }

  void merge(phase_state other, run_options const& options) {
    if (other.is_blank()) return;
    if (is_blank()) {
      held_ = std::move(other.held_);
      return;
    }
    require_basis(other.basis(), "the two states were accumulated with different values of ");
    fit_settings const theirs = other.held_->sections.settings;
    require_same_rules(theirs);
    fit_settings& own = held_->sections.settings;
    own.version = std::max(own.version, theirs.version);
    own.unicode = own.unicode || theirs.unicode;
    merge_sections(held_->sections, other.held_->sections);
    growable<accumulator> const all = accumulators();
    std::size_t const count = states().size();
    for_each_index(
        options, threads_to_merge(options, other.rows(), count), count, [&](std::size_t index) {
          box const from = std::move(other.held_->states[index]);
          merge_into(graph(), plan_->kernels, all[static_cast<int>(index)], states()[index], from);
        });
    held_->rows += other.rows();
  }

 private:
  struct contents {
    state_basis basis;
    file_sections sections;
    std::uint64_t rows;
    std::vector<box> states;
  };

  parts_plan const* plan_;
  int phase_;
  std::optional<contents> held_;
};

}  // namespace sinter::detail
