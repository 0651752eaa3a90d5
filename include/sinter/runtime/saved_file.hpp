#pragma once

#include <sinter/core/buffer.hpp>
#include <sinter/core/file.hpp>
#include <sinter/core/hash_index.hpp>
#include <sinter/core/xxh3.hpp>
#include <sinter/runtime/statistics.hpp>

#include <string>
#include <vector>

// The saved format. docs/saved-files.md describes it byte by byte.

namespace sinter::detail {

inline constexpr std::string_view file_magic = "SINTER\r\n";
inline constexpr std::uint32_t file_version = 1;
inline constexpr std::size_t file_header_size = file_magic.size() + 4 + 8;
inline constexpr std::size_t file_checksum_size = 8;

[[gnu::cold]] inline void save_statistics(statistics const& fitted, std::string const& path) {
  graph_view const& graph = fitted.graph();
  byte_writer payload;

  growable<int> const outputs = graph.find_all(op_kind::output);
  payload(static_cast<std::uint64_t>(outputs.size()));
  for (int const node : outputs) payload(graph.name(node), graph.nodes[node].hash);

  growable<int> saved;
  for (int node = 0; node < graph.size(); ++node) {
    if (fitted.kernel(node).write != nullptr) saved.push_back(node);
  }
  payload(static_cast<std::uint64_t>(saved.size()));
  for (int const node : saved) {
    byte_writer value;
    fitted.kernel(node).write(fitted[node], value);
    payload(graph.nodes[node].hash, value.bytes());
  }

  byte_writer header;
  header.raw(file_magic.data(), file_magic.size());
  header(file_version, std::uint64_t{payload.bytes().size()});
  byte_writer checksum;
  checksum(xxh3(payload.bytes(), xxh3(header.bytes())));

  replacing_file file(path);
  for (byte_writer const* part : {&header, &payload, &checksum}) file.write(part->bytes());
  file.commit();
}

/// Reads a file into a plan's statistics. Each step returns the cause of a failure, or nothing.
class file_loader {
 public:
  /// A selection may leave out outputs that the file has.
  file_loader(statistics& target, bool is_selection)
      : target_(target), graph_(target.graph()), is_selection_(is_selection) {}

  [[gnu::cold]] std::string load(std::string const& path) {
    file_handle const file(path, O_RDONLY);
    if (!file.is_open()) return system_failure(path, "cannot open");
    std::string cause = read_payload(file);
    byte_reader reader(payload_);
    if (cause.empty()) cause = compare_outputs(reader);
    if (cause.empty()) cause = read_values(reader);
    if (cause.empty()) cause = target_.derive();
    return cause.empty() ? cause : join({path, ": ", cause});
  }

 private:
  static constexpr std::string_view malformed = "the file is malformed";

  std::string read_payload(file_handle const& file) {
    struct stat status{};
    char header_bytes[file_header_size];
    ssize_t const got = file.read(header_bytes, sizeof header_bytes);
    if (got < 0 || ::fstat(file.descriptor(), &status) != 0) {
      return join({"cannot read: ", std::generic_category().message(errno)});
    }
    std::string_view const header(header_bytes, static_cast<std::size_t>(got));
    if (!file_magic.starts_with(header.substr(0, file_magic.size()))) return "not a sinter file";
    if (header.size() < file_header_size) return "the file is truncated";

    std::uint32_t version = 0;
    std::uint64_t size = 0;
    byte_reader(header.substr(file_magic.size()))(version, size);
    if (version != file_version) {
      return join({"the file has format version ", std::to_string(version),
                   ", and this build reads version ", std::to_string(file_version)});
    }
    auto const on_disk = static_cast<std::uint64_t>(status.st_size);
    if (size > on_disk || file_header_size + size + file_checksum_size > on_disk)
      return "the file is truncated";
    if (file_header_size + size + file_checksum_size < on_disk)
      return "the file is corrupted: it is too long";

    bytes_.reserve(size + file_checksum_size);
    if (file.read(bytes_.data<char>(), size + file_checksum_size) !=
        static_cast<ssize_t>(size + file_checksum_size)) {
      return "the file is truncated";
    }
    std::uint64_t checksum = 0;
    byte_reader({bytes_.data<char>() + size, file_checksum_size})(checksum);
    payload_ = {bytes_.data<char>(), size};
    return checksum == xxh3(payload_, xxh3(header))
               ? ""
               : "the file is corrupted: its checksum is wrong";
  }

  std::string compare_outputs(byte_reader& reader) const {
    growable<bool> seen(graph_.size(), false);
    for (std::size_t left = reader.count(16); left != 0; --left) {
      std::string_view name;
      fingerprint hash = 0;
      reader(name, hash);
      if (!reader.ok()) break;
      int const node = graph_.find(op_kind::output, name);
      if (node == no_node) {
        if (is_selection_) continue;
        return join({"the file has an output '", name,
                     "' that this pipeline lacks; use select to serve only some outputs"});
      }
      if (graph_.nodes[node].hash != hash) {
        return join({"output '", name, "' was fitted with a different definition"});
      }
      seen[node] = true;
    }
    if (!reader.ok()) return std::string(malformed);
    for (int const node : graph_.find_all(op_kind::output)) {
      if (!seen[node]) return join({"the file has no output '", graph_.name(node), "'"});
    }
    return {};
  }

  std::string read_values(byte_reader& reader) {
    std::size_t const count = reader.count(16);
    if (count > std::size_t{1} << 28U) return std::string(malformed);
    std::vector<std::string_view> values(count);
    hash_index position_of(static_cast<int>(count));
    for (std::size_t i = 0; i < count; ++i) {
      fingerprint hash = 0;
      reader(hash, values[i]);
      position_of[hash] = static_cast<int>(i);
    }
    if (!reader.ok() || !reader.at_end()) return std::string(malformed);

    for (int node = 0; node < graph_.size(); ++node) {
      if (target_.kernel(node).read == nullptr) continue;
      int const position = position_of[graph_.nodes[node].hash];
      if (position == hash_index::absent)
        return join({"the file has no ", describe(graph_, {node, 0})});
      byte_reader value(values[static_cast<std::size_t>(position)]);
      target_[node] = target_.kernel(node).read(value);
      if (!value.ok() || !value.at_end())
        return join({malformed, " at ", describe(graph_, {node, 0})});
    }
    return {};
  }

  statistics& target_;
  graph_view graph_;
  bool is_selection_;
  buffer bytes_;
  std::string_view payload_;
};

}  // namespace sinter::detail
