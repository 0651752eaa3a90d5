#pragma once

#include <sinter/core/element.hpp>
#include <sinter/core/mistake.hpp>
#include <sinter/core/name.hpp>
#include <sinter/core/schema.hpp>
#include <sinter/core/serialize.hpp>

#include <boost/hana/basic_tuple.hpp>
#include <boost/hana/concat.hpp>
#include <boost/hana/first.hpp>
#include <boost/hana/fold_left.hpp>
#include <boost/hana/string.hpp>

#include <array>
#include <span>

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

template <text Name, class Cell>
constexpr auto fields_of(field<Name, Cell> const& single) {
  return boost::hana::basic_tuple<field<Name, Cell>>(single);
}

template <class... Fields>
constexpr auto fields_of(row_of<Fields...> const& several) {
  return several.fields;
}

template <class Part>
concept row_part = requires(Part const& part) { fields_of(part); };

template <class Part>
using row_part_mistake =
    std::conditional_t<reported<Part>, invalid,
                       mistake_if<!row_part<Part>, mistakes::not_a_field<Part>>>;

template <class... Fields>
constexpr auto make_row(boost::hana::basic_tuple<Fields...> const& fields) {
  using repeat = repeated_column_mistake<row_of<Fields...>>;
  if constexpr (std::is_void_v<repeat>) {
    return row_of<Fields...>{fields};
  } else {
    return repeat{};
  }
}

}  // namespace detail

/// The result of `row(...)`, or a Hana-adapted struct.
template <class Row>
concept row_like = requires { detail::row_access<Row>::schema; };

/// A row of `column = value` parts. A part may also be a whole row, such as `group = values`.
template <class... Parts>
constexpr auto row(Parts const&... parts) {
  using boost::hana::basic_tuple;
  if constexpr (!detail::all_of({detail::row_part<Parts>...})) {
    return detail::first_mistake<detail::row_part_mistake<Parts>...>{};
  } else if constexpr (detail::all_of({!row_like<Parts>...})) {
    return detail::make_row(basic_tuple<Parts...>(parts...));
  } else {
    return detail::make_row(
        boost::hana::fold_left(boost::hana::make_basic_tuple(detail::fields_of(parts)...),
                               basic_tuple<>{}, boost::hana::concat));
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
