#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

// Compares and shows what a user wrote, whatever the locale.

namespace sinter::detail::csv {

constexpr char lower(char letter) {
  return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

constexpr bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }
constexpr bool is_line_end(char byte) { return byte == '\n' || byte == '\r'; }

/// What surrounds a field without being part of it. Line ends are here because the blank lines
/// before a row count as the start of its first field.
[[gnu::always_inline]] inline bool is_blank(char byte) {
  constexpr std::uint64_t blanks = 1ULL << ' ' | 1ULL << '\t' | 1ULL << '\r' | 1ULL << '\n';
  auto const code = static_cast<unsigned char>(byte);
  return code <= ' ' && (blanks >> code & 1U) != 0;
}

[[gnu::noinline]] inline std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

[[gnu::noinline]] inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

[[gnu::noinline]] inline bool contains(std::string_view text, char byte) {
  return text.find(byte) != std::string_view::npos;
}

[[gnu::cold]] inline std::size_t count_of(std::string_view text, char byte) {
  std::size_t count = 0;
  for (char const each : text) count += each == byte ? 1 : 0;
  return count;
}

/// Takes the text up to the first `mark`, and the mark, off the front.
[[gnu::noinline]] inline std::string_view take_until(std::string_view& text, char mark) {
  std::string_view const part(text.data(), std::min(text.find(mark), text.size()));
  text.remove_prefix(std::min(part.size() + 1, text.size()));
  return part;
}

[[gnu::noinline]] inline bool equal_ignoring_case(std::string_view a, std::string_view b) {
  if (a.size() != b.size()) return false;
  for (std::size_t i = 0; i < a.size(); ++i) {
    if (lower(a[i]) != lower(b[i])) return false;
  }
  return true;
}

/// Whether the text is one of some words, which have a bar between them, in any case.
[[gnu::noinline]] inline bool is_one_of(std::string_view text, std::string_view words) {
  while (!words.empty()) {
    if (equal_ignoring_case(text, take_until(words, '|'))) return true;
  }
  return false;
}

/// The first of such words that the text starts with; empty if there is none.
[[gnu::noinline]] inline std::string_view prefix_among(std::string_view text,
                                                       std::string_view words) {
  while (!words.empty()) {
    std::string_view const word = take_until(words, '|');
    if (word.size() <= text.size() && equal_ignoring_case({text.data(), word.size()}, word))
      return word;
  }
  return {};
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
