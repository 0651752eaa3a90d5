#pragma once

#include <sinter/core/element.hpp>
#include <sinter/core/error.hpp>
#include <sinter/core/growable.hpp>
#include <sinter/core/xxh3.hpp>

#include <bit>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>

namespace sinter::detail {

/// Finds a wanted column by a name that was read from data.
class name_index {
 public:
  static constexpr std::size_t absent = ~std::size_t{0};

  explicit name_index(std::span<column_spec const> columns)
      : columns_(columns), slots_(static_cast<int>(std::bit_ceil(2 * columns.size() + 1)), absent) {
    for (std::size_t i = 0; i < columns.size(); ++i) slots_[slot_of(columns[i].name)] = i;
  }

  [[nodiscard]] std::size_t find(std::string_view name) const { return slots_[slot_of(name)]; }

 private:
  [[nodiscard]] int slot_of(std::string_view name) const {
    int const mask = slots_.size() - 1;
    int slot = static_cast<int>(xxh3(name)) & mask;
    while (slots_[slot] != absent && columns_[slots_[slot]].name != name) slot = (slot + 1) & mask;
    return slot;
  }

  std::span<column_spec const> columns_;
  growable<std::size_t> slots_;
};

/// The names that were found instead, for a message that stays short whatever the data holds.
class name_list {
 public:
  void add(std::string_view name) {
    if (++count_ > most_names) return;
    text_ += count_ == 1 ? "'" : ", '";
    for (char const byte : name.substr(0, most_bytes))
      text_ += static_cast<unsigned char>(byte) < ' ' ? '?' : byte;
    text_ += name.size() > most_bytes ? "...'" : "'";
  }

  [[nodiscard]] std::string text() const {
    if (count_ <= most_names) return count_ == 0 ? "none" : text_;
    return join({text_, " and ", std::to_string(count_ - most_names), " more"});
  }

 private:
  static constexpr std::size_t most_names = 30;
  static constexpr std::size_t most_bytes = 60;

  std::string text_;
  std::size_t count_ = 0;
};

}  // namespace sinter::detail
