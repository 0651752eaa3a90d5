#pragma once

#include <sinter/core/fit_settings.hpp>

#include <string_view>
#include <type_traits>

// A reader such as CSV's drops the padding around text, so a model that was trained through it has
// never seen any. Rows that come another way must then give the same features with their padding.

namespace sinter::detail {

[[gnu::always_inline]] constexpr bool is_padding(char byte) { return byte == ' ' || byte == '\t'; }

[[gnu::always_inline]] constexpr bool is_padded(std::string_view text) {
  return !text.empty() && (is_padding(text.front()) || is_padding(text.back()));
}

[[gnu::always_inline]] constexpr std::string_view without_padding(std::string_view text) {
  while (!text.empty() && is_padding(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_padding(text.back())) text.remove_suffix(1);
  return text;
}

/// A token as it was when the pipeline was fitted.
template <class Token>
[[gnu::always_inline]] constexpr decltype(auto) as_fitted(Token const& token,
                                                          [[maybe_unused]] fit_settings settings) {
  if constexpr (std::is_same_v<Token, std::string_view>) {
    return settings.trims ? without_padding(token) : std::string_view(token);
  } else {
    return (token);
  }
}

template <class Find>
[[gnu::noinline]] auto find_without_padding(std::string_view token, Find find) {
  return find(without_padding(token));
}

/// `place`, where `find` has a token; or if that is negative, where it has the token as it was
/// fitted. The token itself comes first, since a reader keeps padding that is quoted.
template <class Place, class Token, class Find>
[[gnu::always_inline]] inline Place or_without_padding(Place place, [[maybe_unused]] Token token,
                                                       [[maybe_unused]] fit_settings settings,
                                                       [[maybe_unused]] Find find) {
  if constexpr (std::is_same_v<Token, std::string_view>) {
    if (place < 0 && settings.trims && is_padded(token)) [[unlikely]]
      return find_without_padding(token, find);
  }
  return place;
}

}  // namespace sinter::detail
