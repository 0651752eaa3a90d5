#pragma once

#include <sinter/core/error.hpp>
#include <sinter/runtime/summary/value.hpp>

#include <boost/nowide/utf/utf.hpp>

#include <cstdio>
#include <string>

// A `summary_value` as JSON, and as one readable line.

namespace sinter::detail {

enum class notation : std::uint8_t { readable, json };

/// Text that cannot end a string, steer a terminal or open a tag. A byte that is not UTF-8 is shown
/// as `\xff`.
[[gnu::noinline]] inline std::string escaped(std::string_view raw, notation style) {
  namespace utf = boost::nowide::utf;
  std::string out;
  for (char const *at = raw.data(), *const end = at + raw.size(); at != end;) {
    char const* const start = at;
    utf::code_point const code = utf::utf_traits<char>::decode(at, end);
    bool const is_control = code < 0x20 || (code >= 0x7F && code < 0xA0) ||
                            (code >= 0x2028 && code <= 0x202E) ||
                            (code >= 0x2066 && code <= 0x2069);
    bool const is_markup = style == notation::json && (code == '<' || code == '>' || code == '&');
    char spelt[16];
    if (!utf::is_valid_codepoint(code)) {
      at = start + 1;
      static_cast<void>(
          std::snprintf(spelt, sizeof spelt, "\\x%02x", static_cast<unsigned char>(*start)));
      out += join({style == notation::json ? "\\" : "", spelt});
    } else if (is_control || is_markup) {
      static_cast<void>(std::snprintf(spelt, sizeof spelt, "\\u%04x", code));
      out += spelt;
    } else {
      out += join({code == '"' || code == '\\' ? "\\" : "", {start, at}});
    }
  }
  return out;
}

/// JSON has no infinity or NaN, so those become strings. The readable notation cuts long arrays
/// short.
[[gnu::noinline]] inline std::string spell(summary_value const& value, notation style) {
  using kind = summary_value::kind;
  bool const is_json = style == notation::json;
  bool const is_finite = !value.spelling.ends_with("inf") && !value.spelling.ends_with("nan");
  if (value.is == kind::literal && (is_finite || !is_json)) return value.spelling;
  if (value.is == kind::literal || value.is == kind::text)
    return join({"\"", escaped(value.spelling, style), "\""});

  constexpr std::size_t longest = 12;
  bool const is_array = value.is == kind::array;
  std::string out;
  for (std::size_t i = 0; i < value.parts.size(); ++i) {
    if (i != 0) out += ", ";
    if (!is_json && is_array && i == longest && value.parts[i].is == kind::literal) {
      out += join({"... ", std::to_string(value.parts.size() - i), " more"});
      break;
    }
    std::string_view const quote = is_json ? "\"" : "";
    if (!is_array) out += join({quote, escaped(value.parts[i].name, style), quote, ": "});
    out += spell(value.parts[i], style);
  }
  return join({is_array ? "[" : "{", out, is_array ? "]" : "}"});
}

}  // namespace sinter::detail
