#pragma once

#include <sinter/core/sealed.hpp>
#include <sinter/runtime/parts/partial_fit.hpp>
#include <sinter/runtime/saved_file.hpp>

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// The saved forms of a state and of a partly fitted pipeline. docs/parts.md describes them.

namespace sinter::detail {

inline constexpr sealed_format state_format{"SINSTATE", 2, "saved state"};
inline constexpr sealed_format partial_fit_format{"SINPHASE", 2, "partly fitted pipeline"};

inline void write_basis(byte_writer& payload, graph_view const& graph, int phase,
                        state_basis const& basis, fit_settings settings) {
  growable<int> const given = given_nodes(graph, phase);
  payload(std::uint64_t{basis.size()});
  for (std::size_t i = 0; i < basis.size(); ++i) {
    int const node = given[static_cast<int>(i)];
    payload(saved_hash(graph.nodes[node], settings), describe_given(graph, node), basis[i]);
  }
}

inline byte_writer payload_of(phase_state const& state) {
  byte_writer payload;
  file_sections const sections = state.sections();
  write_sections(sections, payload);
  write_outputs(state.graph(), {}, sections.settings, payload);
  payload(std::int32_t{state.phase()}, state.rows(), state.is_blank());
  if (state.is_blank()) return payload;

  write_basis(payload, state.graph(), state.phase(), state.basis(), sections.settings);
  payload(std::uint64_t{state.states().size()});
  auto next = state.states().begin();
  for (accumulator const& each : state.accumulators()) {
    payload(key_of(state.graph(), each, sections.settings), describe(state.graph(), each.output),
            state.plan().codecs[each.op].to_bytes(*next++));
  }
  return payload;
}

inline byte_writer payload_of(partial_fit const& known) {
  byte_writer payload;
  payload(std::int32_t{known.phase()}, known.rows(),
          payload_of(known.values(), known.plan().writers).bytes());
  if (!known.is_complete())
    write_basis(payload, known.graph(), known.phase(), known.basis(), known.values().settings());
  return payload;
}

inline std::string encode(phase_state const& state) {
  return sealed_bytes(state_format, payload_of(state).bytes());
}

inline std::string encode(partial_fit const& known) {
  return sealed_bytes(partial_fit_format, payload_of(known).bytes());
}

/// Reads a payload for a plan. Every failure starts with where the bytes came from.
class parts_loader {
 public:
  static constexpr int any_phase = -1;

  /// `origin` is the path to read, unless the bytes are given.
  parts_loader(parts_plan const& plan, std::string origin, std::optional<std::string_view> bytes,
               limits const& most = no_saved_limits)
      : plan_(plan), origin_(std::move(origin)), bytes_(bytes), limits_(most) {}

  phase_state load_state(int phase) {
    unsealer frame(state_format, limits_);
    open(frame);
    refuse_if(read_sections(reader_, frame.version(), sections_));
    growable<int> order;
    refuse_if(compare_outputs(plan_.graph, reader_, sections_.settings, false, limits_, order));
    refuse_if(plan_.make_statistics().check(sections_.witnesses));
    std::uint64_t rows = 0;
    bool is_blank = false;
    read_phase(phase);
    reader_(rows, is_blank);
    phase_state state = is_blank ? phase_state(plan_, phase) : read_contents(phase, rows);
    require_well_formed(reader_.at_end());
    return state;
  }

  partial_fit load_partial_fit(int expected_phase = any_phase) {
    unsealer frame(partial_fit_format, limits_);
    open(frame);
    int const phase = read_phase(expected_phase);
    std::uint64_t rows = 0;
    std::string_view saved;
    reader_(rows, saved);
    statistics values = plan_.make_statistics();
    refuse_if(file_loader(values, plan_.readers, false, limits_)
                  .load_payload(saved, frame.version(), phase));
    sections_.settings = values.settings();
    // No model has seen these outputs yet, so their order is the program's.
    values.file_order().clear();
    state_basis basis = phase == plan_.phases() ? state_basis() : read_basis(phase);
    require_well_formed(reader_.at_end());
    return {plan_, std::move(values), std::move(basis), phase, rows};
  }

 private:
  struct entry {
    fingerprint key = 0;
    std::string_view name;
    std::string_view bytes;
  };

  void refuse_if(std::string_view cause) const {
    if (!cause.empty()) fail({origin_, ": ", cause});
  }
  void require_well_formed(bool holds = true) const {
    if (!holds || !reader_.ok()) refuse_if(fault_of(reader_, limits_));
  }

  void open(unsealer& frame) {
    refuse_if(bytes_ ? frame.open_bytes(*bytes_) : frame.open_file(origin_));
    // Its strings are whole states, which it only points to.
    reader_ = byte_reader(frame.payload(), no_saved_limits);
  }

  int read_phase(int expected) {
    std::int32_t phase = 0;
    reader_(phase);
    require_well_formed();
    if (expected == any_phase ? phase < 0 || phase > plan_.phases() : phase != expected) {
      refuse_if(
          join({"it is for phase ", std::to_string(phase), ", which is not the one asked for"}));
    }
    return phase;
  }

  /// The bytes for each of `keys`, from a list that must have the same keys in any order.
  template <class NameOf>
  std::vector<std::string_view> read_list(std::vector<fingerprint> keys, NameOf name_of) {
    std::vector<entry> entries(reader_.count(24));
    for (entry& each : entries) reader_(each.key, each.name, each.bytes);
    require_well_formed();
    auto const by_key = [](entry const& a, entry const& b) { return a.key < b.key; };
    std::sort(entries.begin(), entries.end(), by_key);

    constexpr std::string_view foreign = "it is from another definition, which ";
    std::vector<std::string_view> matched;
    for (fingerprint const key : keys) {
      auto const at = std::lower_bound(entries.begin(), entries.end(), entry{key, {}, {}}, by_key);
      if (at == entries.end() || at->key != key)
        refuse_if(join({foreign, "lacks this ", name_of(static_cast<int>(matched.size()))}));
      matched.push_back(at->bytes);
    }
    std::sort(keys.begin(), keys.end());
    for (entry const& each : entries) {
      if (!std::binary_search(keys.begin(), keys.end(), each.key))
        refuse_if(join({foreign, "also has ", each.name}));
    }
    return matched;
  }

  state_basis read_basis(int phase) {
    growable<int> const given = given_nodes(plan_.graph, phase);
    std::vector<fingerprint> keys;
    for (int const node : given)
      keys.push_back(saved_hash(plan_.graph.nodes[node], sections_.settings));
    auto const found =
        read_list(std::move(keys), [&](int i) { return describe_given(plan_.graph, given[i]); });
    return {found.begin(), found.end()};
  }

  phase_state read_contents(int phase, std::uint64_t rows) {
    state_basis basis = read_basis(phase);
    growable<accumulator> const all = accumulators_in(plan_.graph, phase);
    auto const name_of = [&](int i) { return describe(plan_.graph, all[i].output); };
    std::vector<fingerprint> keys;
    for (accumulator const& each : all)
      keys.push_back(key_of(plan_.graph, each, sections_.settings));

    std::vector<box> states;
    for (std::string_view const bytes : read_list(std::move(keys), name_of)) {
      auto const i = static_cast<int>(states.size());
      byte_reader state(bytes, limits_);
      states.push_back(plan_.codecs[all[i].op].read(state));
      if (!state.ok() || !state.at_end())
        refuse_if(fault_of(state, limits_, join({" at ", name_of(i)})));
    }
    return {plan_, phase, std::move(basis), sections_, rows, std::move(states)};
  }

  parts_plan const& plan_;
  std::string origin_;
  std::optional<std::string_view> bytes_;
  limits limits_;
  byte_reader reader_{{}};
  file_sections sections_;
};

}  // namespace sinter::detail
