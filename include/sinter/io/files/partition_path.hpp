#pragma once

#include <cstddef>
#include <string>
#include <string_view>

// Hive's way to keep a column in the names of folders: zone=04/part.parquet.

namespace sinter::detail {

/// Undoes `%2F` and the like. A percent sign without two hexadecimal digits stands for itself.
[[gnu::cold]] inline std::string percent_decoded(std::string_view text) {
  auto const digit_at = [&](std::size_t at) {
    constexpr std::string_view digits = "0123456789abcdefABCDEF";
    std::size_t const place = at < text.size() ? digits.find(text[at]) : std::string_view::npos;
    return place == std::string_view::npos ? -1 : static_cast<int>(place < 16 ? place : place - 6);
  };
  std::string decoded;
  for (std::size_t at = 0; at < text.size(); ++at) {
    bool const is_escape = text[at] == '%' && digit_at(at + 1) >= 0 && digit_at(at + 2) >= 0;
    decoded += is_escape ? static_cast<char>(16 * digit_at(at + 1) + digit_at(at + 2)) : text[at];
    at += is_escape ? 2 : 0;
  }
  return decoded;
}

/// Goes through the folders named `key=value` on the way to a file, from the nearest outwards.
class partition_folders {
 public:
  explicit partition_folders(std::string_view path) : rest_(path.substr(0, path.rfind('/') + 1)) {}

  /// False when there are no more.
  [[gnu::cold]] bool next() {
    while (!rest_.empty()) {
      rest_.remove_suffix(1);
      name_ = rest_.substr(rest_.rfind('/') + 1);
      rest_.remove_suffix(name_.size());
      if (name_ == "..") break;
      if (name_.find('=') != std::string_view::npos) return true;
    }
    return false;
  }

  /// Moves on to the folder with this key. False if there is none.
  [[gnu::cold]] bool find(std::string_view key) {
    while (next()) {
      if (percent_decoded(name_.substr(0, name_.find('='))) == key) return true;
    }
    return false;
  }

  [[nodiscard]] std::string_view name() const { return name_; }
  [[nodiscard]] std::string value() const {
    return percent_decoded(name_.substr(name_.find('=') + 1));
  }
  /// Where the name starts in the path.
  [[nodiscard]] std::size_t offset() const { return rest_.size(); }

 private:
  std::string_view rest_;
  std::string_view name_;
};

}  // namespace sinter::detail
