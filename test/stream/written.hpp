#pragma once

#include <ranges>
#include <string>
#include <tuple>
#include <type_traits>

namespace stream_test {

/// Writes values as the expected ones are written: 1, text, [1,2] and (1,2).
template <class T>
[[gnu::noinline]] void write(std::string& out, T const& value) {
  if constexpr (std::is_integral_v<T>) {
    out += std::to_string(value);
  } else if constexpr (std::is_same_v<T, std::string>) {
    out += value;
  } else if constexpr (requires { *value; }) {
    write(out, *value);
  } else if constexpr (std::ranges::range<T>) {
    out += '[';
    for (auto const& item : value) {
      if (out.back() != '[') out += ',';
      write(out, item);
    }
    out += ']';
  } else {
    out += '(';
    std::apply([&](auto const&... part) { ((write(out, part), out += ','), ...); }, value);
    out.back() = ')';
  }
}

}  // namespace stream_test
