#pragma once

#include <sinter/core/error.hpp>
#include <sinter/io/files/byte_source.hpp>
#include <sinter/io/files/bytes.hpp>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

// What readers and writers need of gzip. Only <sinter/io/gzip.hpp> names the library behind it.

namespace sinter::detail {

struct gzip_codec {
  /// `packed` outlives the result.
  std::unique_ptr<byte_source> (*unpack)(byte_source& packed, std::string const& path);
  /// Replaces `packed` with deflate blocks that end on a byte and refer to nothing before them.
  void (*pack)(std::string_view bytes, byte_buffer& packed);
  std::uint32_t (*checksum)(std::uint32_t so_far, std::string_view bytes);
};

/// Set before `main` if any part of the program includes <sinter/io/gzip.hpp>. A variable, not a
/// macro, so that every translation unit has the same readers whatever it includes.
inline gzip_codec const* linked_gzip = nullptr;

inline constexpr std::string_view gzip_not_linked =
    ": for gzip files, include <sinter/io/gzip.hpp> and link with -lisal";

inline gzip_codec const& gzip_for(std::string_view path) {
  if (linked_gzip == nullptr) fail({path, gzip_not_linked});
  return *linked_gzip;
}

}  // namespace sinter::detail
