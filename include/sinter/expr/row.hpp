#pragma once

#include <sinter/core/element.hpp>
#include <sinter/core/mistake.hpp>
#include <sinter/core/name.hpp>
#include <sinter/core/schema.hpp>
#include <sinter/core/serialize.hpp>

#include <boost/hana/basic_tuple.hpp>
#include <boost/hana/first.hpp>
#include <boost/hana/string.hpp>
#include <boost/mp11/list.hpp>

#include <array>
#include <numeric>
#include <utility>

namespace sinter {

/// One named value of a row, as `age = 39.0F` makes it.
template <text Name, class Cell>
struct field {
  using cell = Cell;
  static constexpr auto name = Name;
  static constexpr column_spec spec{label_of<Name>.text, element_type_of<element_of<Cell>>,
                                    is_optional<Cell>};
  Cell value;
};

/// Named values: what the row path takes and gives. Strings are views of the caller's.
template <class... Fields>
struct row_of {
  static constexpr std::array<column_spec, sizeof...(Fields)> schema{Fields::spec...};
  boost::hana::basic_tuple<Fields...> fields;
};

namespace mistakes {

template <text Name>
struct unknown_output {
  static_assert(accepts<Name>,
                "sinter: there is no output of this name; check its spelling against the pipeline");
};

template <class Given>
struct not_a_field {
  static_assert(accepts_type<Given>,
                "sinter: a row is made of named values; write row(age = 39.0F, job = \"Sales\")");
};

}  // namespace mistakes

namespace detail {

/// The one way to look into a row: its `schema`, and `cell<I>(row)`.
template <class Row>
struct row_access {};

template <class... Fields>
struct row_access<row_of<Fields...>> {
  static constexpr auto schema = row_of<Fields...>::schema;

  template <std::size_t Index>
  static constexpr auto const& cell(row_of<Fields...> const& row) {
    return boost::hana::at_c<Index>(row.fields).value;
  }
};

template <hana_struct Row>
struct row_access<Row> {
  static constexpr auto accessors = boost::hana::accessors<Row>();
  static constexpr auto schema = boost::hana::unpack(accessors, [](auto... each) {
    return std::array{column_spec{
        boost::hana::first(each).c_str(),
        element_type_of<element_of<decltype(boost::hana::second(each)(std::declval<Row&>()))>>,
        is_optional<decltype(boost::hana::second(each)(std::declval<Row&>()))>}...};
  });

  template <std::size_t Index>
  static constexpr auto const& cell(Row const& row) {
    return boost::hana::second(boost::hana::at_c<Index>(accessors))(row);
  }
};

/// A part of a row is a field or a whole row.
template <class Part>
struct fields_in {};

template <text Name, class Cell>
struct fields_in<field<Name, Cell>> : found<row_of<field<Name, Cell>>> {};

template <class... Fields>
struct fields_in<row_of<Fields...>> : found<row_of<Fields...>> {};

template <class Part>
concept row_part = requires { typename fields_in<Part>::type; };

template <class Part>
using row_part_mistake =
    std::conditional_t<reported<Part>, invalid,
                       mistake_if<!row_part<Part>, mistakes::not_a_field<Part>>>;

struct field_place {
  std::size_t part;
  std::size_t index;
};

/// Where each field of the joined row comes from.
template <std::size_t... Sizes>
inline constexpr auto field_places = [] {
  constexpr std::size_t sizes[] = {Sizes..., 0};
  std::array<field_place, std::accumulate(std::begin(sizes), std::end(sizes), std::size_t{0})>
      places{};
  field_place* next = places.data();
  for (std::size_t part = 0; part != sizeof...(Sizes); ++part) {
    for (std::size_t index = 0; index < sizes[part]; ++index) *next++ = {part, index};
  }
  return places;
}();

template <std::size_t Index, class Part>
[[gnu::always_inline]] constexpr auto const& field_at(Part const& part) {
  if constexpr (requires { part.fields; }) {
    return boost::hana::at_c<Index>(part.fields);
  } else {
    return part;
  }
}

/// Copies each field once. Concatenating tuples would copy them again and again, and the stalls
/// between those stores and loads cost as much as serving the row.
template <class Row, auto const& Places, class... Parts, std::size_t... Index>
[[gnu::always_inline]] constexpr Row join_parts(
    boost::hana::basic_tuple<Parts const*...> const& parts, std::index_sequence<Index...> /*all*/) {
  return {decltype(Row::fields)(
      field_at<Places[Index].index>(*boost::hana::at_c<Places[Index].part>(parts))...)};
}

}  // namespace detail

/// The result of `row(...)`, or a Hana-adapted struct.
template <class Row>
concept row_like = requires { detail::row_access<Row>::schema; };

/// A row of `column = value` parts. A part may also be a whole row, such as `group = values`.
template <class... Parts>
[[gnu::always_inline]] constexpr auto row(Parts const&... parts) {
  if constexpr (!detail::all_of({detail::row_part<Parts>...})) {
    return detail::first_mistake<detail::row_part_mistake<Parts>...>{};
  } else {
    using joined = boost::mp11::mp_append<row_of<>, typename detail::fields_in<Parts>::type...>;
    if constexpr (std::is_void_v<detail::repeated_column_mistake<joined>>) {
      constexpr auto const& places =
          detail::field_places<detail::fields_in<Parts>::type::schema.size()...>;
      return detail::join_parts<joined, places>(
          boost::hana::basic_tuple<Parts const*...>(&parts...),
          std::make_index_sequence<places.size()>{});
    } else {
      return detail::repeated_column_mistake<joined>{};
    }
  }
}

template <text Name, class... Fields>
constexpr auto get(row_of<Fields...> const& values) {
  constexpr int index = detail::column_position<row_of<Fields...>, Name>;
  if constexpr (index >= 0) {
    return boost::hana::at_c<static_cast<std::size_t>(index)>(values.fields).value;
  } else {
    return mistake<mistakes::unknown_output<Name>>{};
  }
}

template <text Name>
constexpr invalid get(invalid /*reported*/) {
  return {};
}

}  // namespace sinter
