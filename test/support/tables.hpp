#pragma once

#include <support/checks.hpp>

#include <sinter/sinter.hpp>

#include <boost/hana/define_struct.hpp>

#include <algorithm>
#include <cmath>
#include <cstring>

namespace support {

/// Equal bits, except that any NaN equals any other.
template <class A, class B>
bool identical(A const& a, B const& b) {
  if constexpr (sinter::is_optional<A>) {
    return a.has_value() && b.has_value() ? identical(*a, *b) : a.has_value() == b.has_value();
  } else if constexpr (sinter::real<A>) {
    return (a == b && std::signbit(a) == std::signbit(b)) || (std::isnan(a) && std::isnan(b));
  } else if constexpr (sinter::sequence<A>) {
    return std::ranges::equal(a, b, identical<sinter::item_of<A>, sinter::item_of<A>>);
  } else {
    return a == b;
  }
}

/// The name of the first output in which a served row differs from row `index` of a table, or "".
template <class Table, class... Fields>
std::string_view first_difference(sinter::row_of<Fields...> const& served, Table const& table,
                                  std::size_t index) {
  for (auto const& [same, name] : {std::pair(
           identical(sinter::get<Fields::name>(served), sinter::get<Fields::name>(table)[index]),
           Fields::spec.name)...}) {
    if (!same) return name;
  }
  return "";
}

/// Transforms a vector of structs, and checks that the row path gives the same bits.
template <class Fitted, class Row>
auto transform_both_ways(Fitted const& fitted, std::vector<Row> const& rows) {
  auto table = fitted.transform(rows);
  REQUIRE(table.size() == rows.size());
  sinter::workspace memory;
  for (std::size_t index = 0; index < rows.size(); ++index) {
    std::string_view const output = first_difference(fitted(rows[index], memory), table, index);
    if (!output.empty()) FAIL("the row path differs in row ", index, " of ", std::string(output));
  }
  return table;
}

inline void append_cell(std::string& bytes, sinter::detail::column_data const& column,
                        std::size_t row) {
  bytes += column.present(row) ? '+' : '-';
  if (!column.present(row)) return;
  if (column.holds_text()) {
    bytes += column.text(row);
  } else if (column.is_ragged()) {
    auto const* const offsets = column.values<std::uint64_t>() + row;
    for (std::size_t item = offsets[0]; item < offsets[1]; ++item)
      append_cell(bytes, column.items(), item);
    bytes += ']';
  } else {
    bytes.append(static_cast<char const*>(column.value_at(row)), size_of(column.type()));
  }
}

/// The bytes of a table's present values, to compare tables of any types.
template <class Table>
std::string bytes_of(Table const& table) {
  std::string bytes;
  for (std::size_t index = 0; index < Table::schema.size(); ++index) {
    for (std::size_t row = 0; row < table.size(); ++row)
      append_cell(bytes, *table.data().find(static_cast<int>(index)), row);
  }
  return bytes;
}

/// Counts the scans of a source, and notes the columns that each asks for.
template <class Source>
struct counting_source {
  Source inner;
  mutable std::vector<std::string> scans{};

  [[nodiscard]] std::unique_ptr<sinter::scan> open(
      std::span<sinter::column_spec const> wanted) const {
    std::string& names = scans.emplace_back();
    for (sinter::column_spec const& spec : wanted) (names += names.empty() ? "" : " ") += spec.name;
    return inner.open(wanted);
  }
};

template <class Source>
counting_source(Source) -> counting_source<Source>;

}  // namespace support
