#pragma once

#include <sinter/core/element.hpp>
#include <sinter/core/name.hpp>
#include <sinter/core/schema.hpp>
#include <sinter/expr/constant.hpp>

#include <array>
#include <charconv>
#include <initializer_list>
#include <utility>

// Tokens that are written in a definition.

namespace sinter {

/// Strings or integers in an option, such as `{"<pad>", "<unk>"}`. They take up to `capacity`
/// bytes: a string its own and two more, and an integer ten.
struct listed_tokens {
  static constexpr std::size_t capacity = 1024;

  char bytes[capacity]{};
  std::size_t count = 0;
  /// Beyond `capacity` if they did not fit.
  std::size_t used = 0;
  bool numeric = false;

  constexpr listed_tokens() = default;
  constexpr listed_tokens(std::initializer_list<std::string_view> tokens) {
    for (std::string_view const token : tokens) append(token);
  }
  constexpr listed_tokens(std::initializer_list<std::int64_t> tokens) : numeric(true) {
    for (std::int64_t const token : tokens)
      append({std::bit_cast<std::array<char, 8>>(token).data(), 8});
  }

  [[nodiscard]] constexpr std::string_view operator[](std::size_t index) const {
    for (char const* next = bytes;; --index) {
      std::string_view const token(next + 2, static_cast<std::size_t>(next[0] * 64 + next[1]));
      if (index == 0) return token;
      next += 2 + token.size();
    }
  }

 private:
  constexpr void append(std::string_view token) {
    std::size_t const at = std::exchange(used, used + 2 + token.size());
    if (used > capacity) return;
    bytes[at] = static_cast<char>(token.size() / 64);
    bytes[at + 1] = static_cast<char>(token.size() % 64);
    for (std::size_t i = 0; i < token.size(); ++i) bytes[at + 2 + i] = token[i];
    ++count;
  }
};

namespace detail {

/// Room for an integer in decimal.
using digit_space = char[24];

/// An integer is spelt in decimal, as TensorFlow does before it hashes or writes one.
template <class T>
[[gnu::always_inline]] inline std::string_view spelt(T token, [[maybe_unused]] digit_space& space) {
  if constexpr (integer<T>) {
    return {space, std::to_chars(space, space + sizeof space, token).ptr};
  } else {
    return token;
  }
}

/// Each is a `text` or an int64.
template <auto... Tokens>
struct token_literals {
  static constexpr std::size_t size = sizeof...(Tokens);

  template <auto Token>
  static constexpr auto held = Token;

  template <class T>
  static constexpr std::array<T, size> values{static_cast<T>(stored_form(held<Tokens>))...};

  /// Whether they are distinct values of `T`.
  template <class T>
  static constexpr bool suit() {
    if constexpr (!all_of({is_value_of<T>(Tokens)...})) {
      return false;
    } else {
      constexpr fingerprint hashes[] = {mix(1, attribute("", stored_form(held<Tokens>)).bits)...,
                                        0};
      return find_repeat(hashes, static_cast<int>(size)) < 0;
    }
  }

  static constexpr std::array<attribute, size> attributes([[maybe_unused]] std::string_view name) {
    return {attribute(name, stored_form(held<Tokens>))...};
  }

 private:
  template <class T, class Token>
  static constexpr bool is_value_of(Token const& token) {
    if constexpr (integer<T> && integer<Token>) return std::in_range<T>(token);
    return !integer<T> && !integer<Token>;
  }
};

template <auto Options, std::size_t Index>
constexpr auto reserved_token() {
  constexpr std::size_t size = Options.reserved_tokens[Index].size();
  if constexpr (Options.reserved_tokens.numeric) {
    std::array<char, size> bytes{};
    for (std::size_t i = 0; i < size; ++i) bytes[i] = Options.reserved_tokens[Index][i];
    return std::bit_cast<std::int64_t>(bytes);
  } else {
    return text<size + 1>(Options.reserved_tokens[Index]);
  }
}

template <auto Options, std::size_t... Index>
auto list_reserved(std::index_sequence<Index...>)
    -> token_literals<reserved_token<Options, Index>()...>;

/// The `.reserved_tokens` of some options, as a short type.
template <auto Options>
using reserved_in =
    decltype(list_reserved<Options>(std::make_index_sequence<Options.reserved_tokens.count>{}));

template <auto Options, class T>
inline constexpr bool reserves_well = Options.reserved_tokens.used <= listed_tokens::capacity &&
                                      reserved_in<Options>::template suit<T>();

}  // namespace detail

namespace mistakes {

template <text Column>
struct bad_reserved_tokens {
  static_assert(accepts<Column>,
                "sinter: .reserved_tokens must be distinct values of the column's type, in at most "
                "1024 bytes; supply a whole vocabulary if there are more");
};

}  // namespace mistakes
}  // namespace sinter
