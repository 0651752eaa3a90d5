#pragma once

#include <cstddef>
#include <cstdint>

namespace sinter {

/// Input past one of these is refused before memory is set aside for it. Each default is far above
/// real use. docs/limits.md says where each applies.
struct limits {
  /// One field of a CSV file.
  std::size_t field_bytes = std::size_t{16} << 20U;
  /// One row of a CSV file, so that an unclosed quote cannot swallow the rest. At most 1 GiB.
  std::size_t row_bytes = std::size_t{64} << 20U;
  /// One record of a binary format.
  std::size_t record_bytes = std::size_t{256} << 20U;
  /// The columns of a file, whether they are read or not.
  std::size_t columns = 100'000;
  /// A whole saved file.
  std::uint64_t saved_bytes = std::uint64_t{8} << 30U;
  /// The items of any one list in a saved file, or the bytes of any one string.
  std::uint64_t saved_length = std::uint64_t{1} << 31U;
  /// The text of a vocabulary file, once it is unpacked.
  std::uint64_t vocabulary_bytes = std::uint64_t{1} << 30U;
};

}  // namespace sinter
