#pragma once

#include <sinter/core/hash_index.hpp>
#include <sinter/core/sealed.hpp>
#include <sinter/expr/record.hpp>
#include <sinter/runtime/value_codec.hpp>
#include <sinter/runtime/witnesses/replay.hpp>

#include <algorithm>
#include <cinttypes>
#include <cstdio>
#include <limits>
#include <string>

// The saved format. docs/saved-files.md describes it byte by byte.

namespace sinter::detail {

inline constexpr sealed_format fitted_format{"SINTER\r\n", 2, "sinter file"};

/// Why a reader gave up.
inline std::string fault_of(byte_reader const& reader, limits const& most,
                            std::string_view place = {}) {
  if (!reader.is_past_limit()) return join({"the file is malformed", place});
  return join({"the file has a list or string longer than ", std::to_string(most.saved_length),
               place, "; raise limits::saved_length"});
}

/// What a file with these settings knows a node by.
inline fingerprint saved_hash(node_entry const& node, fit_settings settings) {
  return settings.version == 1 ? version_1_hash(node) : node.hash;
}

/// In the order of `outputs`, or if that is empty in their own.
inline void write_outputs(graph_view const& graph, growable<int> outputs, fit_settings settings,
                          byte_writer& payload) {
  if (outputs.empty()) outputs = graph.find_all(op_kind::output);
  payload(static_cast<std::uint64_t>(outputs.size()));
  for (int const node : outputs) payload(graph.name(node), saved_hash(graph.nodes[node], settings));
}

/// Returns how the outputs that `write_outputs` wrote differ, or nothing. A selection may leave out
/// outputs that the file has. `order` gets the nodes in the file's order, unless that is their own.
inline std::string compare_outputs(graph_view const& graph, byte_reader& reader,
                                   fit_settings settings, bool is_selection, limits const& most,
                                   growable<int>& order) {
  growable<bool> seen(graph.size(), false);
  for (std::size_t left = reader.count(16); left != 0; --left) {
    std::string_view name;
    fingerprint hash = 0;
    reader(name, hash);
    if (!reader.ok()) break;
    int const node = graph.find(op_kind::output, name);
    if (node == no_node) {
      if (is_selection) continue;
      return join({"the file has an output '", name,
                   "' that this pipeline lacks; use select to serve only some outputs"});
    }
    if (saved_hash(graph.nodes[node], settings) != hash) {
      return join({"output '", name, "' was fitted with a different definition"});
    }
    if (!std::exchange(seen[node], true)) order.push_back(node);
  }
  if (!reader.ok()) return fault_of(reader, most);
  for (int const node : graph.find_all(op_kind::output)) {
    if (!seen[node]) return join({"the file has no output '", graph.name(node), "'"});
  }
  if (std::is_sorted(order.begin(), order.end())) order.clear();
  return {};
}

/// The same bytes under every plan of a pipeline. Between phases, it has the values so far.
[[gnu::noinline]] inline void write_outputs_and_values(statistics const& fitted,
                                                       value_writer const* writers,
                                                       byte_writer& payload) {
  graph_view const& graph = fitted.graph();
  write_outputs(graph, fitted.file_order(), fitted.settings(), payload);

  auto const hash_of = [&](int node) { return saved_hash(graph.nodes[node], fitted.settings()); };
  growable<int> saved;
  for (int node = 0; node < graph.size(); ++node) {
    if (is_saved(graph.kind(node)) && !fitted[node].empty()) saved.push_back(node);
  }
  std::sort(saved.begin(), saved.end(), [&](int a, int b) { return hash_of(a) < hash_of(b); });
  // In a version 1 file, a statistic that came later is a copy of one that the file has.
  auto const is_copy = [&](int a, int b) { return hash_of(a) == hash_of(b); };
  std::span<int const> const distinct(saved.begin(),
                                      std::unique(saved.begin(), saved.end(), is_copy));
  payload(std::uint64_t{distinct.size()});
  for (int const node : distinct) {
    byte_writer value;
    value(fitted.counted(node));
    writers[graph.nodes[node].op].write(fitted[node], value);
    payload(hash_of(node), value.bytes());
  }
}

inline byte_writer payload_of(statistics const& fitted, value_writer const* writers) {
  byte_writer payload;
  write_sections(fitted.sections(), payload);
  write_outputs_and_values(fitted, writers, payload);
  return payload;
}

/// The rules count only where some row work depends on them, and those of version 1 add nothing.
/// So a digest that a model has recorded stays the same in later releases.
[[gnu::noinline]] inline std::string digest_of(statistics const& fitted,
                                               value_writer const* writers) {
  byte_writer covered;
  write_outputs_and_values(fitted, writers, covered);
  bool has_rules = false;
  for (int node = 0; node < fitted.graph().size(); ++node)
    has_rules = has_rules || fitted.graph().has_property(node, &op_info::follows_version);
  fit_settings const settings = fitted.settings();
  if (has_rules && settings.version != 1) covered(settings.version, settings.unicode);

  char digits[17];
  static_cast<void>(std::snprintf(digits, sizeof digits, "%016" PRIx64, xxh3(covered.bytes())));
  return digits;
}

/// Reads a file into a plan's statistics. Each step returns the cause of a failure, or nothing.
class file_loader {
 public:
  file_loader(statistics& target, value_reader const* readers, bool is_selection,
              limits const& most)
      : target_(target),
        readers_(readers),
        graph_(target.graph()),
        is_selection_(is_selection),
        limits_(most),
        frame_(fitted_format, most) {}

  [[gnu::noinline]] std::string load(std::string const& path) {
    std::string cause = frame_.open_file(path);
    if (cause.empty()) cause = load_payload(frame_.payload(), frame_.version());
    return cause.empty() ? cause : join({path, ": ", cause});
  }

  [[gnu::noinline]] std::string load_bytes(std::string_view bytes) {
    std::string const cause = frame_.open_bytes(bytes);
    return cause.empty() ? load_payload(frame_.payload(), frame_.version()) : cause;
  }

  /// Reads the params, and the statistics of the phases before `phase`.
  std::string load_payload(std::string_view payload, std::uint32_t format_version,
                           int phase = std::numeric_limits<int>::max()) {
    byte_reader reader(payload, limits_);
    std::string cause = read_sections(reader, format_version, target_.sections());
    if (cause.empty()) {
      cause = compare_outputs(graph_, reader, target_.settings(), is_selection_, limits_,
                              target_.file_order());
    }
    if (cause.empty()) cause = read_values(reader, phase);
    if (cause.empty()) cause = target_.derive(phase);
    return cause.empty() ? target_.check(target_.sections().witnesses) : cause;
  }

 private:
  std::string read_values(byte_reader& reader, int phase) {
    // The index holds the graph's hashes, not the file's, which could be made to collide.
    auto const hash_of = [&](int node) {
      return saved_hash(graph_.nodes[node], target_.settings());
    };
    hash_index node_of(graph_.size());
    for (int node = 0; node < graph_.size(); ++node) node_of[hash_of(node)] = node;
    growable<std::string_view> values(graph_.size(), {});
    for (std::size_t left = reader.count(16); left != 0 && reader.ok(); --left) {
      fingerprint hash = 0;
      std::uint64_t size = 0;
      reader(hash, size);
      std::string_view const bytes = reader.raw(size);
      if (int const node = node_of[hash]; node != hash_index::absent) values[node] = bytes;
    }
    if (!reader.ok() || !reader.at_end()) return fault_of(reader, limits_);

    for (int node = 0; node < graph_.size(); ++node) {
      if (!is_saved(graph_.kind(node))) continue;
      if (graph_.kind(node) == op_kind::extract && graph_.phase(node) >= phase) continue;
      std::string_view const bytes = values[node_of[hash_of(node)]];
      if (bytes.data() == nullptr) return join({"the file has no ", describe(graph_, {node, 0})});
      byte_reader value(bytes, limits_);
      value(target_.counted(node));
      target_[node] = readers_[graph_.nodes[node].op].read(value);
      if (!value.ok() || !value.at_end())
        return fault_of(value, limits_, join({" at ", describe(graph_, {node, 0})}));
    }
    return {};
  }

  statistics& target_;
  value_reader const* readers_;
  graph_view graph_;
  bool is_selection_;
  limits limits_;
  unsealer frame_;
};

}  // namespace sinter::detail
