#pragma once

#include <sinter/sinter.hpp>

#include <array>
#include <cmath>
#include <cstdio>
#include <string>
#include <vector>

// Outputs as text: a line for each, with its name and then its value in each row. Spaces separate
// everything, and a real number starts with `~`.

namespace version_1 {

/// Spaces and bytes that are not ASCII are spelt as `\xA0`, so that none can hide.
inline std::string quoted(std::string_view text) {
  std::string spelt = "\"";
  for (char const each : text) {
    std::array<char, 8> code{each};
    auto const byte = static_cast<unsigned char>(each);
    if (byte <= ' ' || byte >= 0x7F) std::snprintf(code.data(), code.size(), "\\x%02X", byte);
    spelt += code.data();
  }
  return spelt + '"';
}

template <class Cell>
std::string spelling(Cell const& cell) {
  if constexpr (sinter::is_optional<Cell>) {
    return cell ? spelling(*cell) : "missing";
  } else if constexpr (std::is_same_v<Cell, std::string_view>) {
    return version_1::quoted(cell);
  } else if constexpr (std::is_floating_point_v<Cell>) {
    if (std::isnan(cell)) return "nan";
    std::array<char, 32> digits{};
    std::snprintf(digits.data(), digits.size(), "~%.9g", static_cast<double>(cell));
    return digits.data();
  } else if constexpr (std::is_integral_v<Cell>) {
    return std::to_string(cell);
  } else {
    std::string items = "[ ";
    for (auto const& item : cell) items += spelling(item) + ' ';
    return items + ']';
  }
}

struct listing {
  std::vector<std::string> lines;

  void add(std::size_t output, std::string_view name, std::string const& value) {
    if (output == lines.size()) lines.push_back(std::string(name) + ':');
    lines[output] += ' ' + value;
  }

  template <class... Fields>
  void add_row(sinter::row_of<Fields...> const& row) {
    std::size_t output = 0;
    (add(output++, Fields::spec.name, spelling(sinter::get<Fields::name>(row))), ...);
  }

  /// The served row only names the outputs.
  template <class Table, class... Fields>
  void add_row(Table const& table, std::size_t row, sinter::row_of<Fields...> const* /*served*/) {
    std::size_t output = 0;
    (add(output++, Fields::spec.name, spelling(sinter::get<Fields::name>(table)[row])), ...);
  }
};

template <class Fitted, class Row>
std::vector<std::string> listed_by_row(Fitted const& fitted, std::vector<Row> const& rows) {
  listing all;
  sinter::workspace memory;
  for (Row const& row : rows) all.add_row(fitted(row, memory));
  return all.lines;
}

template <class Fitted, class Row>
std::vector<std::string> listed_in_batch(Fitted const& fitted, std::vector<Row> const& rows) {
  using served = decltype(fitted(rows[0], std::declval<sinter::workspace&>()));
  listing all;
  auto const table = fitted.transform(rows);
  for (std::size_t row = 0; row < table.size(); ++row)
    all.add_row(table, row, static_cast<served const*>(nullptr));
  return all.lines;
}

}  // namespace version_1
