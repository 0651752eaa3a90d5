#pragma once

#include <sinter/io/csv/options.hpp>
#include <sinter/io/csv/values.hpp>

#include <string>
#include <string_view>

// Takes off what people put in and around a number: thousands separators, a currency, and other
// signs than the hyphen.

namespace sinter::detail::csv {

/// The space, and the no-break and thin ones that locales group digits with.
inline constexpr std::string_view space_spellings = " |\u00A0|\u202F|\u2009";
inline constexpr std::string_view minus_spellings = "-|\u2212";

/// Takes the first of some words that fits off the front, or else off the back.
[[gnu::noinline]] inline bool take_affix(std::string_view& text, std::string_view words,
                                         bool may_be_last) {
  while (!words.empty()) {
    std::string_view const word = take_until(words, '|');
    if (text.starts_with(word)) {
      text.remove_prefix(word.size());
      return true;
    }
    if (may_be_last && text.ends_with(word)) {
      text.remove_suffix(word.size());
      return true;
    }
  }
  return false;
}

/// Takes off a currency, brackets, a sign at either end, and the spaces between them. Returns how
/// many of those make the number negative.
[[gnu::noinline]] inline int take_accounting_signs(std::string_view& text,
                                                   std::string_view currency) {
  int minuses = 0;
  bool has_currency = false;
  for (std::size_t before = 0; before != text.size();) {
    before = text.size();
    take_affix(text, space_spellings, true);
    has_currency = has_currency || take_affix(text, currency, true);
    if (has_currency && trimmed(text) == "-") text = "0";  // as a spreadsheet shows it
    if (text.starts_with('(') && text.ends_with(')')) {
      text = {text.data() + 1, text.size() - 2};
      ++minuses;
    }
    if (take_affix(text, minus_spellings, true)) ++minuses;
  }
  return minuses;
}

/// Appends the digits at the start of `text` and takes them off. False unless any groups are of
/// three digits, or of two before the last as in India.
[[gnu::noinline]] inline bool take_groups(std::string_view& text, char thousands,
                                          std::string& out) {
  std::string_view const separator = thousands == ' '    ? space_spellings
                                     : thousands == '\'' ? "'|\u2019"
                                                         : std::string_view(&thousands, 1);
  bool const starts_with_zero = text.starts_with('0');
  for (bool is_first = true;; is_first = false) {
    std::size_t digits = 0;
    for (; digits < text.size() && is_digit(text[digits]); ++digits) out += text[digits];
    text.remove_prefix(digits);
    if (!take_affix(text, separator, false)) return is_first || digits == 3;
    if (starts_with_zero || digits > 3 || digits < (is_first ? 1 : 2)) return false;
  }
}

inline std::string const* currency_of(csv_options const& options) {
  return options.currency ? &*options.currency : nullptr;
}

/// The number as a program would write it, but for its decimal mark. It may be in `room`. Empty if
/// the decoration is malformed. `currency` is null unless accounting signs are allowed.
[[gnu::noinline]] inline std::string_view without_decoration(std::string_view text, char thousands,
                                                             std::string const* currency,
                                                             std::string& room) {
  if (thousands == 0 && currency == nullptr && !text.starts_with('\xE2')) return text;
  int const minuses = currency != nullptr ? take_accounting_signs(text, *currency)
                                          : int{take_affix(text, minus_spellings, false)};
  if (minuses > 1) return {};
  room.assign(static_cast<std::size_t>(minuses), '-');
  if (minuses == 0) text = without_plus(text);
  if (thousands != 0 && (text.starts_with('-') || !take_groups(text, thousands, room))) return {};
  return room += text;
}

/// The decimal mark that the options imply, or 0.
constexpr char stated_decimal(csv_options const& options) {
  if (options.decimal != 0) return options.decimal;
  return options.thousands == '.' ? ',' : options.thousands == ',' ? '.' : '\0';
}

/// Spells a number as a program would, if the options let it be read.
[[gnu::cold]] inline bool read_as_stated(std::string_view text, csv_options const& options,
                                         std::string& plain) {
  std::string room;
  plain = without_decoration(text, options.thousands, currency_of(options), room);
  for (char& byte : plain) byte = byte == ',' && stated_decimal(options) != '.' ? '.' : byte;
  return is_number(plain) && !contains(plain, ',');
}

}  // namespace sinter::detail::csv
