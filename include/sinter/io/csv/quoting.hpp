#pragma once

#include <string_view>

// Writes text as a quoted CSV field. Each function writes at `out`, and returns the end.

namespace sinter::detail::csv {

inline char* spell(char* out, std::string_view text) { return out + text.copy(out, text.size()); }

/// Whether a spreadsheet could take the text for a formula. The apostrophe is here so that dropping
/// one from the start of any field gives the text back.
inline bool needs_apostrophe(std::string_view text) {
  if (text.starts_with('\'')) return true;
  while (text.starts_with(' ')) text.remove_prefix(1);
  if (text.empty()) return false;
  if (static_cast<unsigned char>(text[0]) < ' ' || text[0] == '=' || text[0] == '+' ||
      text[0] == '-' || text[0] == '@')
    return true;
  // The full-width forms of those four, which East Asian versions accept.
  return text.starts_with("\xEF\xBC") &&
         (text.substr(2, 1) == "\x9D" || text.substr(2, 1) == "\x8B" ||
          text.substr(2, 1) == "\x8D" || text.substr(2, 1) == "\xA0");
}

/// Takes up to twice the text's size, and three bytes.
inline char* spell_quoted(char* out, std::string_view text, bool with_apostrophe) {
  *out++ = '"';
  if (with_apostrophe) *out++ = '\'';
  for (std::size_t quote = 0; (quote = text.find('"')) != std::string_view::npos;
       text.remove_prefix(quote + 1)) {
    out = spell(out, text.substr(0, quote + 1));
    *out++ = '"';
  }
  out = spell(out, text);
  *out++ = '"';
  return out;
}

}  // namespace sinter::detail::csv
