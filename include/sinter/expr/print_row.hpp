#pragma once

#include <sinter/expr/row.hpp>

#include <boost/hana/for_each.hpp>

#include <iosfwd>

namespace sinter {
namespace detail {

template <class Stream, class Cell>
void print_cell(Stream& out, Cell const& cell) {
  if constexpr (is_optional<Cell>) {
    cell ? print_cell(out, *cell) : void(out << "missing");
  } else if constexpr (sequence<cell_of<Cell>>) {
    out << '[';
    for (char const* between = ""; auto const& item : cell)
      print_cell(out << std::exchange(between, ", "), item);
    out << ']';
  } else if constexpr (std::convertible_to<Cell, std::string_view>) {
    out << '"' << std::string_view(cell) << '"';
  } else if constexpr (std::same_as<Cell, bool>) {
    out << (cell ? "true" : "false");
  } else if constexpr (number<Cell>) {
    out << +cell;  // an int8 is no character
  } else {
    out << cell.time_since_epoch().count();
  }
}

}  // namespace detail

/// For a look at a row, as in `{age = 39, job = "Sales"}`. A time is its count of units since 1970.
template <class Traits, class... Fields>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out,
                                             row_of<Fields...> const& row) {
  char const* between = "";
  out << '{';
  boost::hana::for_each(row.fields, [&](auto const& field) {
    detail::print_cell(out << std::exchange(between, ", ") << field.spec.name << " = ",
                       field.value);
  });
  return out << '}';
}

}  // namespace sinter
