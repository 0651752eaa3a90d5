#pragma once

#include <sinter/core/hash_index.hpp>
#include <sinter/core/sealed.hpp>
#include <sinter/runtime/value_codec.hpp>

#include <algorithm>
#include <cinttypes>
#include <cstdio>
#include <limits>
#include <string>

// The saved format. docs/saved-files.md describes it byte by byte.

namespace sinter::detail {

inline constexpr sealed_format fitted_format{"SINTER\r\n", 1, "sinter file"};

/// Why a reader gave up.
inline std::string fault_of(byte_reader const& reader, limits const& most,
                            std::string_view place = {}) {
  if (!reader.is_past_limit()) return join({"the file is malformed", place});
  return join({"the file has a list or string longer than ", std::to_string(most.saved_length),
               place, "; raise limits::saved_length"});
}

inline void write_outputs(graph_view const& graph, byte_writer& payload) {
  growable<int> const outputs = graph.find_all(op_kind::output);
  payload(static_cast<std::uint64_t>(outputs.size()));
  for (int const node : outputs) payload(graph.name(node), graph.nodes[node].hash);
}

/// Returns how the outputs that `write_outputs` wrote differ, or nothing. A selection may leave out
/// outputs that the file has.
inline std::string compare_outputs(graph_view const& graph, byte_reader& reader, bool is_selection,
                                   limits const& most) {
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
    if (graph.nodes[node].hash != hash) {
      return join({"output '", name, "' was fitted with a different definition"});
    }
    seen[node] = true;
  }
  if (!reader.ok()) return fault_of(reader, most);
  for (int const node : graph.find_all(op_kind::output)) {
    if (!seen[node]) return join({"the file has no output '", graph.name(node), "'"});
  }
  return {};
}

/// The same bytes under every plan of a pipeline. Between phases, it has the values so far.
[[gnu::noinline]] inline byte_writer payload_of(statistics const& fitted,
                                                value_writer const* writers) {
  graph_view const& graph = fitted.graph();
  byte_writer payload;
  write_outputs(graph, payload);

  growable<int> saved;
  for (int node = 0; node < graph.size(); ++node) {
    if (is_saved(graph.kind(node)) && !fitted[node].empty()) saved.push_back(node);
  }
  std::sort(saved.begin(), saved.end(),
            [&](int a, int b) { return graph.nodes[a].hash < graph.nodes[b].hash; });
  payload(static_cast<std::uint64_t>(saved.size()));
  for (int const node : saved) {
    byte_writer value;
    value(fitted.counted(node));
    writers[graph.nodes[node].op].write(fitted[node], value);
    payload(graph.nodes[node].hash, value.bytes());
  }
  return payload;
}

[[gnu::noinline]] inline std::string digest_of(byte_writer const& payload) {
  char digits[17];
  static_cast<void>(std::snprintf(digits, sizeof digits, "%016" PRIx64, xxh3(payload.bytes())));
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
    if (cause.empty()) cause = load_payload(frame_.payload());
    return cause.empty() ? cause : join({path, ": ", cause});
  }

  [[gnu::noinline]] std::string load_bytes(std::string_view bytes) {
    std::string const cause = frame_.open_bytes(bytes);
    return cause.empty() ? load_payload(frame_.payload()) : cause;
  }

  /// Reads the params, and the statistics of the phases before `phase`.
  std::string load_payload(std::string_view payload, int phase = std::numeric_limits<int>::max()) {
    byte_reader reader(payload, limits_);
    std::string cause = compare_outputs(graph_, reader, is_selection_, limits_);
    if (cause.empty()) cause = read_values(reader, phase);
    return cause.empty() ? target_.derive(phase) : cause;
  }

 private:
  std::string read_values(byte_reader& reader, int phase) {
    // The index holds the graph's hashes, not the file's, which could be made to collide.
    hash_index node_of(graph_.size());
    for (int node = 0; node < graph_.size(); ++node) node_of[graph_.nodes[node].hash] = node;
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
      std::string_view const bytes = values[node_of[graph_.nodes[node].hash]];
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
