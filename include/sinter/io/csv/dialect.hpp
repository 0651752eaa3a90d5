#pragma once

#include <sinter/core/simd.hpp>
#include <sinter/io/csv/words.hpp>

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

// The characters that give CSV text its structure, and the rules for those that RFC 4180 lacks.

namespace sinter::detail::csv {

inline constexpr std::size_t block_bytes = 64;

/// `equal_bits` for code that is not worth a copy of its own. A mark of 0 is nowhere.
[[gnu::noinline]] inline std::uint64_t bits_of(char const* block, char mark) {
  return mark != 0 ? equal_bits(block, mark) : 0;
}

struct dialect {
  char separator = ',';
  /// Each of these is 0 if the file has none.
  char quote = '"';
  char escape = 0;
  char comment = 0;
  /// The separator is a space, and stands for any run of spaces and tabs.
  bool is_aligned = false;

  [[nodiscard]] bool is_usual() const {
    return !is_aligned && quote == '"' && escape == 0 && comment == 0;
  }
  /// Spark and R escape only inside quotes. PostgreSQL and MySQL have no quotes.
  [[nodiscard]] bool escapes_everywhere() const { return escape != 0 && quote == 0; }

  // Each of the rest takes a trimmed field.

  [[nodiscard]] bool is_quoted(std::string_view field) const {
    return quote != 0 && !field.empty() && field[0] == quote;
  }
  [[nodiscard]] bool is_void(std::string_view field) const {
    return field.empty() || (field.size() == 2 && is_quoted(field));
  }
  [[nodiscard]] bool is_null(std::string_view field) const {
    return field.size() == 2 && field[0] == escape && field[1] == 'N';
  }

  /// What lies between the quotes, with any that are doubled or escaped left as they are.
  [[nodiscard, gnu::cold]] std::string_view inside(std::string_view field) const {
    if (field.size() < 2 || !is_quoted(field)) return field;
    return trimmed({field.data() + 1, field.size() - 2});
  }

  /// Whether the field has quotes that it could do without.
  [[nodiscard, gnu::cold]] bool is_needlessly_quoted(std::string_view field) const {
    char const needs[] = {quote, separator, '\r', '\n', ',', ';', '|', '\t'};
    std::string_view const text = inside(field);
    return !text.empty() && text.size() + 2 == field.size() &&
           text.find_first_of(needs, 0, sizeof needs) == std::string_view::npos;
  }

  /// Takes off the quotes. If more has to change, the text is written to `spare`, which has room
  /// for the field. False if text follows the closing quote.
  [[gnu::noinline]] bool unquote(std::string_view& field, char* spare) const {
    char const* read = field.data() + 1;
    char const* const last = field.data() + field.size() - 1;
    if (field.size() < 2 || *last != quote) return false;
    field = {read, last};
    if (!contains(field, quote) && (escape == 0 || !contains(field, escape))) return true;
    char* write = spare;
    for (; read < last; ++read) {
      bool const is_escape =
          *read == escape && escape != 0 && (read[1] == quote || read[1] == escape);
      if (is_escape || *read == quote) {
        ++read;
        if (read == last || (!is_escape && *read != quote)) return false;
      }
      *write++ = *read;
    }
    field = {spare, write};
    return true;
  }

  /// Undoes the escapes of PostgreSQL's text format, into `spare`. One at the end was followed by a
  /// blank, which is still there past the field.
  [[gnu::noinline]] std::string_view unescape(std::string_view field, char* spare) const {
    char* write = spare;
    for (char const* read = field.data(); read < field.data() + field.size(); ++read) {
      std::size_t const letter =
          *read == escape ? escape_letters.find(*++read) : std::string_view::npos;
      *write++ = letter == std::string_view::npos ? *read : "\b\f\n\r\t\v"[letter];
    }
    return {spare, write};
  }

  /// Whether PostgreSQL could have written every escape of the field.
  [[nodiscard, gnu::cold]] bool could_be_escaped(std::string_view field) const {
    for (std::size_t at = 0; at < field.size(); ++at) {
      if (field[at] != escape) continue;
      ++at;
      if (at == field.size() || (field[at] != escape && !contains(escape_letters, field[at])))
        return false;
    }
    return true;
  }

 private:
  static constexpr std::string_view escape_letters = "bfnrtv";
};

/// Whether only blanks lie between `at` and the separator or line end before it.
[[gnu::noinline]] inline bool starts_field(char const* start, char const* at, char separator) {
  if (separator == ' ') return at == start || is_blank(at[-1]);
  while (at != start && at[-1] != separator && (at[-1] == ' ' || at[-1] == '\t')) --at;
  return at == start || at[-1] == separator || is_line_end(at[-1]);
}

/// What one block leaves for the next.
struct walk_state {
  bool in_quotes = false;
  bool in_comment = false;
  /// What its last byte was.
  bool after_escape = false;
  bool after_closing = false;
  bool after_text = false;
};

struct walked_block {
  walk_state state;
  /// Bytes that are escaped, or inside quotes. An opening quote is one; a closing quote is not.
  std::uint64_t literal;
  /// Those that open or close.
  std::uint64_t quotes;
  std::uint64_t comments;
  std::uint64_t separators;
};

/// Finds the structure of the block at `offset`, in a dialect that is not the usual one. The
/// meaning of each mark depends on those before it, so it steps from one to the next.
[[gnu::noinline]] inline walked_block walk_block(dialect const& marks, char const* start,
                                                 std::size_t offset, walk_state state,
                                                 std::uint64_t content, std::uint64_t line_ends) {
  char const* const block = start + offset;
  std::uint64_t const all_quotes = bits_of(block, marks.quote);
  std::uint64_t const escapes = bits_of(block, marks.escape);
  std::uint64_t quoted = 0 - std::uint64_t{state.in_quotes};
  std::uint64_t comments = 0 - std::uint64_t{state.in_comment};
  std::uint64_t quotes = 0;
  std::uint64_t escaping = 0;
  for (std::uint64_t bits = all_quotes | escapes | bits_of(block, marks.comment) | line_ends;
       bits != 0; bits &= bits - 1) {
    std::uint64_t const bit = bits & -bits;
    char const* const at = block + std::countr_zero(bit);
    bool const is_quoted = (quoted & bit) != 0;
    if (((escaping << 1U | std::uint64_t{state.after_escape}) & bit) != 0) continue;
    if (((comments | line_ends) & bit) != 0) {
      if ((line_ends & bit) != 0) comments &= bit - 1;
    } else if ((escapes & bit) != 0) {
      if (is_quoted || marks.escapes_everywhere()) escaping |= bit;
    } else if ((all_quotes & bit) != 0) {
      bool const is_doubled = ((quotes << 1U | std::uint64_t{state.after_closing}) & bit) != 0;
      if (!is_quoted && !is_doubled && !starts_field(start, at, marks.separator)) continue;
      quoted ^= -bit;
      quotes |= bit;
    } else if (!is_quoted) {
      char const* line = at;
      while (line != start && line[-1] == ' ') --line;
      if (line == start || is_line_end(line[-1])) comments |= -bit;
    }
  }

  std::uint64_t const literal = quoted | escaping << 1U | std::uint64_t{state.after_escape};
  std::uint64_t const text = content | literal;
  // Of a run of blanks, only the first separates, and only after text.
  std::uint64_t const separators =
      marks.is_aligned ? ~(text | line_ends) & (text << 1U | std::uint64_t{state.after_text})
                       : bits_of(block, marks.separator);
  auto const last_of = [](std::uint64_t bits) { return bits >> 63U != 0; };
  return {{last_of(quoted), last_of(comments), last_of(escaping), last_of(quotes & ~quoted),
           last_of(text)},
          literal,
          quotes,
          comments,
          separators & ~comments};
}

}  // namespace sinter::detail::csv
