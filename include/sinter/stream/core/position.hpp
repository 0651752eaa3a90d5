#pragma once

#include <sinter/core/error.hpp>
#include <sinter/core/fingerprint.hpp>
#include <sinter/stream/core/archive.hpp>

#include <string>
#include <string_view>
#include <utility>

namespace sinter::stream {

/// Where an iterator stood. The bytes can be stored with a model's checkpoint, and mean the same
/// to any build.
class position {
 public:
  explicit position(std::string bytes) : bytes_(std::move(bytes)) {}

  [[nodiscard]] std::string const& bytes() const { return bytes_; }

 private:
  std::string bytes_;
};

namespace detail {

/// A position is this mark, a checksum of the rest, and the iterator's state.
inline std::string position_mark(int version) {
  return join({"sinter position ", std::to_string(version), "\n"});
}

[[gnu::noinline]] inline position sealed(archive const& state) {
  byte_writer checksum;
  checksum(fingerprint_of(state.written()));
  return position(join({position_mark(state.version()), checksum.bytes(), state.written()}));
}

/// An archive that reads from `saved`, which must outlive it.
[[gnu::noinline]] inline archive unsealed(position const& saved) {
  std::string_view state = saved.bytes();
  int version = archive::newest_version;
  while (version != 0 && !state.starts_with(position_mark(version))) --version;
  if (version == 0) {
    fail(
        {"cannot resume: these bytes are not a position saved by this version of sinter, or by an "
         "earlier one"});
  }
  state.remove_prefix(position_mark(version).size());
  byte_reader head(state);
  fingerprint checksum = 0;
  head(checksum);
  if (head.ok()) state.remove_prefix(sizeof checksum);
  if (!head.ok() || checksum != fingerprint_of(state)) {
    fail({"cannot resume: the position is damaged or cut short"});
  }
  return archive(state, version);
}

}  // namespace detail
}  // namespace sinter::stream
