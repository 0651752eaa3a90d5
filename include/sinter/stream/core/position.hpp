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
inline constexpr std::string_view position_mark = "sinter position 1\n";

[[gnu::noinline]] inline position sealed(archive const& state) {
  byte_writer checksum;
  checksum(fingerprint_of(state.written()));
  return position(join({position_mark, checksum.bytes(), state.written()}));
}

/// An archive that reads from `saved`, which must outlive it.
[[gnu::noinline]] inline archive unsealed(position const& saved) {
  byte_reader head(saved.bytes());
  if (head.raw(position_mark.size()) != position_mark) {
    fail({"cannot resume: these bytes are not a position saved by this version of sinter"});
  }
  fingerprint checksum = 0;
  head(checksum);
  std::string_view state = saved.bytes();
  if (head.ok()) state.remove_prefix(position_mark.size() + sizeof checksum);
  if (!head.ok() || checksum != fingerprint_of(state)) {
    fail({"cannot resume: the position is damaged or cut short"});
  }
  return archive(state);
}

}  // namespace detail
}  // namespace sinter::stream
