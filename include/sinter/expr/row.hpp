#pragma once

#include <sinter/core/element.hpp>
#include <sinter/core/mistake.hpp>
#include <sinter/core/name.hpp>
#include <sinter/core/schema.hpp>
#include <sinter/core/serialize.hpp>
#include <sinter/expr/cells.hpp>

#include <boost/hana/basic_tuple.hpp>
#include <boost/hana/first.hpp>
#include <boost/hana/string.hpp>
#include <boost/mp11/list.hpp>

#include <array>
#include <utility>

namespace sinter {

/// One named value of a row, as `age = 39.0F` makes it.
template <text Name, class Cell>
struct field {
  using cell = Cell;
  static constexpr auto name = Name;
  static constexpr column_spec spec{label_of<Name>.text, element_type_of<detail::cell_of<Cell>>,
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

/// The one way to look into a row: its `schema`, the types of its `cells`, and their `addresses`.
template <class Row>
struct row_access {};

template <class... Fields>
struct row_access<row_of<Fields...>> {
  static constexpr auto schema = row_of<Fields...>::schema;
  using cells = boost::mp11::mp_list<typename Fields::cell...>;

  [[gnu::always_inline]] static auto addresses(row_of<Fields...> const& row) {
    return boost::hana::unpack(row.fields,
                               [](Fields const&... each) __attribute__((always_inline)) {
                                 return std::array<void const*, sizeof...(Fields)>{&each.value...};
                               });
  }
};

struct list_types {
  template <class... Cells>
  constexpr boost::mp11::mp_list<Cells...> operator()(Cells const&... /*cells*/) const {
    return {};
  }
};

template <hana_struct Row>
struct row_access<Row> {
  [[gnu::visibility("hidden")]] static constexpr auto accessors = boost::hana::accessors_t<Row>{}();
  using cells = decltype(with_members(std::declval<Row&>(), list_types{}));

  template <class... Cells>
  static constexpr auto schema_of(boost::mp11::mp_list<Cells...> /*cells*/) {
    return boost::hana::unpack(accessors, [](auto... each) {
      return std::array{column_spec{boost::hana::first(each).c_str(),
                                    element_type_of<cell_of<Cells>>, is_optional<Cells>}...};
    });
  }
  [[gnu::visibility("hidden")]] static constexpr auto schema = schema_of(cells{});

  static auto addresses(Row const& row) {
    return with_members(row, [](auto const&... each) {
      return std::array<void const*, sizeof...(each)>{&each...};
    });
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

/// Takes the first `Left` arguments in turn, and passes their fields on at the end of the list. So
/// each field is copied once: concatenating tuples would copy them again and again, and the stalls
/// between those stores and loads cost as much as serving the row.
template <class Row, std::size_t Left, class First, class... Rest>
[[gnu::always_inline]] constexpr Row join_parts(First const& first, Rest const&... rest) {
  if constexpr (Left == 0) {
    return {decltype(Row::fields)(first, rest...)};
  } else if constexpr (requires { first.fields; }) {
    return boost::hana::unpack(first.fields,
                               [&](auto const&... fields) __attribute__((always_inline)) {
                                 return join_parts<Row, Left - 1>(rest..., fields...);
                               });
  } else {
    return join_parts<Row, Left - 1>(rest..., first);
  }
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
    if constexpr (!std::is_void_v<detail::repeated_column_mistake<joined>>) {
      return detail::repeated_column_mistake<joined>{};
    } else if constexpr (joined::schema.empty()) {
      return joined{};
    } else {
      constexpr bool only_fields = std::is_same_v<joined, row_of<Parts...>>;
      return detail::join_parts<joined, only_fields ? 0 : sizeof...(Parts)>(parts...);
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
