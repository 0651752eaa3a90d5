#pragma once

#include <cstdint>

namespace sinter {

/// The rules that a pipeline was fitted under. They are saved with it, so that a later release
/// gives a model the values that it was trained on.
struct fit_settings {
  static constexpr std::uint8_t latest_version = 2;

  /// The rules for numbers and terms. A file of format version 1 has 1.
  std::uint8_t version = latest_version;
  /// Whether letter case and white space are Unicode's, and not only ASCII's.
  bool unicode = true;
  /// The training data came through a reader that drops the padding around text.
  bool trims = false;

  static constexpr fit_settings of_version_1() { return {.version = 1, .unicode = false}; }

  bool operator==(fit_settings const&) const = default;
};

}  // namespace sinter
