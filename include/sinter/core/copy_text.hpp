#pragma once

#include <sinter/core/choose.hpp>

#include <cstring>
#include <string_view>

namespace sinter::detail {

/// Copies text, and returns the end of the copy. Words have sizes that cannot be predicted, so up
/// to 16 bytes go by overlapping moves, without the call and the branches of `memcpy`.
[[gnu::always_inline]] inline char* copy_text(std::string_view text, char* to) {
  std::size_t const size = text.size();
  char const* const from = text.data();
  if (size - 1 >= 16) {
    if (size != 0) std::memcpy(to, from, size);
    return to + size;
  }
  to[0] = from[0];
  to[size / 2] = from[size / 2];
  to[size - 1] = from[size - 1];

  // Under 4 bytes are done by now, and the moves of 4 go elsewhere.
  static constexpr char nothing[4]{};
  char nowhere[4];
  char const* const source = choose(size >= 4, from, +nothing);
  char* const target = choose(size >= 4, to, +nowhere);
  auto const last = choose<std::size_t>(size >= 4, size - 4, 0);
  std::size_t const step = std::size_t{size >= 8} * 4;
  std::memcpy(target, source, 4);
  std::memcpy(target + step, source + step, 4);
  std::memcpy(target + last - step, source + last - step, 4);
  std::memcpy(target + last, source + last, 4);
  return to + size;
}

}  // namespace sinter::detail
