#pragma once

#include <sinter/io/csv.hpp>

#include <charconv>
#include <optional>
#include <string>
#include <vector>

namespace support {

using cell = std::optional<std::string>;
using rows = std::vector<std::vector<cell>>;

/// A file called f.csv. The text must outlive the source.
inline sinter::csv_source csv_in_memory(std::string_view text, sinter::csv_options options = {},
                                        sinter::detail::csv::cut_sizes sizes = {}) {
  return {{sinter::detail::source_file::in_memory("f.csv", text)}, std::move(options), sizes};
}

/// A time is spelt as its count.
inline std::string spell(sinter::element_type type, void const* values, std::size_t row) {
  return sinter::detail::visit_scalar(type, [&]<class T>(std::type_identity<T>) {
    T const value = static_cast<T const*>(values)[row];
    char digits[32];
    if constexpr (std::is_same_v<T, std::string_view>) {
      return std::string(value);
    } else if constexpr (sinter::time_point<T>) {
      return std::to_string(value.time_since_epoch().count());
    } else {
      return std::string(digits, std::to_chars(digits, std::end(digits), +value).ptr);
    }
  });
}

/// Reads through the source interface, so that each test can ask for its own columns. Values come
/// back as text.
inline rows scan_all(sinter::csv_source const& source,
                     std::vector<sinter::column_spec> const& wanted) {
  rows read;
  auto const scan = source.open(wanted);
  auto const reader = scan->make_reader();
  while (std::size_t left = reader->claim()) {
    while (std::size_t const count = std::min(left, sinter::tile_rows)) {
      left -= count;
      reader->next_tile(count);
      read.resize(read.size() + count);
      for (std::size_t index = 0; index < wanted.size(); ++index) {
        sinter::tile const column = reader->column(index, {});
        for (std::size_t row = 0; row < count; ++row) {
          cell& text = read[read.size() - count + row].emplace_back();
          if (column.present != nullptr && !column.present[row]) continue;
          text = spell(wanted[index].type, column.values, row);
        }
      }
    }
  }
  return read;
}

}  // namespace support
