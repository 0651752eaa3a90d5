#pragma once

#include <string>
#include <string_view>

// Compares and shows what a user wrote, whatever the locale.

namespace sinter::detail::csv {

constexpr char lower(char letter) {
  return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

inline bool equal_ignoring_case(std::string_view a, std::string_view b) {
  if (a.size() != b.size()) return false;
  for (std::size_t i = 0; i < a.size(); ++i) {
    if (lower(a[i]) != lower(b[i])) return false;
  }
  return true;
}

/// A user's text for a message: quoted, short, and on one line.
[[gnu::cold]] inline std::string excerpt(std::string_view text) {
  constexpr std::size_t longest = 60;
  std::string shown = "'";
  for (char const byte : text.substr(0, longest))
    shown += static_cast<unsigned char>(byte) < ' ' ? ' ' : byte;
  return shown += text.size() > longest ? "...'" : "'";
}

}  // namespace sinter::detail::csv
