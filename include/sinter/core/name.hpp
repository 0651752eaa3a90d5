#pragma once

#include <sinter/core/fingerprint.hpp>

#include <cstddef>
#include <string_view>

namespace sinter {

/// Text that can be a template argument. `Size` counts the closing zero.
template <std::size_t Size>
struct text {
  char chars[Size]{};

  constexpr text(char const (&literal)[Size]) {
    for (std::size_t i = 0; i < Size; ++i) chars[i] = literal[i];
  }
  constexpr explicit text(std::string_view source) {
    char const* const bytes = source.data();
    for (std::size_t i = 0; i + 1 < Size; ++i) chars[i] = bytes[i];
  }

  [[nodiscard]] constexpr std::string_view view() const { return {chars, Size - 1}; }
};

/// A name as graph tables hold it. Names are data there, so that two columns of one type share
/// their operations and kernels.
struct label {
  std::string_view text;
  fingerprint hash;
};

template <text Name>
inline constexpr label label_of{Name.view(), fingerprint_of(Name.view())};

inline constexpr label no_label{{}, 0};

/// The way back, from a name in a table to a template argument.
template <label const* Label>
inline constexpr text<Label->text.size() + 1> text_of{Label->text};

}  // namespace sinter
