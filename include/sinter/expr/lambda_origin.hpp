#pragma once

#include <cstddef>
#include <source_location>
#include <string_view>

// A lambda in a template is another type each time that the template is used. Only the compiler's
// names for those types show that they come from one place in the source.

namespace sinter::detail {

/// It may be followed by other text, which is the same for every type.
template <class T>
constexpr std::string_view type_name() {
  std::string_view const all = std::source_location::current().function_name();
  return all.substr(all.find("T = ") + 4);
}

/// The next character of a name that is outside all brackets, or 0 at the end.
constexpr char next_outside_brackets(std::string_view& rest) {
  for (int depth = 0; !rest.empty();) {
    char const each = rest.front();
    rest.remove_prefix(1);
    if (each == '<' || each == '(') {
      ++depth;
    } else if (each == '>' || each == ')') {
      --depth;
    } else if (depth == 0) {
      return each;
    }
  }
  return 0;
}

/// For the names of two different types. Clang names a lambda by its line and column. GCC names it
/// by its scope, as in `clean<age>(age)::<lambda(float)>`, but leaves out the arguments of an
/// enclosing generic lambda.
constexpr bool are_one_lambda(std::string_view a, std::string_view b) {
  constexpr std::size_t absent = std::string_view::npos;
  if (a.find("(lambda at ") != absent) return a == b;
  std::size_t const scope = a.rfind("::<lambda");
  if (scope == absent) return false;
  if (a == b) return a.substr(0, scope).find("auto:") != absent;
  if (a.substr(0, scope) == b.substr(0, b.rfind("::<lambda"))) return false;
  for (;;) {
    char const each = next_outside_brackets(a);
    if (each != next_outside_brackets(b)) return false;
    if (each == 0) return true;
  }
}

}  // namespace sinter::detail
