#pragma once

#include <sinter/core/schema.hpp>
#include <sinter/expr/row.hpp>
#include <sinter/stream/core/reuse.hpp>
#include <sinter/stream/features/row_place.hpp>

#include <boost/hana/at.hpp>
#include <boost/hana/basic_tuple.hpp>
#include <boost/hana/fwd/accessors.hpp>
#include <boost/hana/pair.hpp>

#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace sinter::stream {

/// A row that owns its strings and lists, so it can wait in a buffer or cross to another thread.
/// Read it with `get<"name">`. It is a Hana struct, which makes a vector of them a source.
template <class... Fields>
struct owned_row : row_of<Fields...> {
  /// For messages: where `rows` read it.
  detail::row_place place{};
};

namespace detail {

template <element_type Type>
using owned_item = std::conditional_t<item_type(Type) == element_type::string, std::string,
                                      sinter::detail::scalar_for<Type>>;

template <element_type Type>
using owned_element =
    std::conditional_t<is_sequence(Type), std::vector<owned_item<Type>>, owned_item<Type>>;

/// Copies a value, with its text or items, into the memory that `cell` has.
template <class Owned, class Value>
[[gnu::always_inline]] inline void overwrite(Owned& cell, Value const& value) {
  if constexpr (is_optional<Value> && std::is_trivially_copyable_v<Owned>) {
    // Part by part: GCC copies a whole optional through memory, and stalls on its flag.
    cell.emplace(value.value_or(element_of<Owned>{}));
    if (!value) cell.reset();
  } else if constexpr (is_optional<Value>) {
    value ? detail::overwrite(cell, *value) : cell.reset();
  } else if constexpr (is_optional<Owned>) {
    detail::overwrite(cell ? *cell : cell.emplace(), value);
  } else if constexpr (std::is_same_v<Owned, std::string>) {
    clear_for_reuse(cell);
    cell.append(value);
  } else if constexpr (sequence<Value>) {
    clear_for_reuse(cell);
    cell.assign(value.begin(), value.end());
  } else {
    cell = value;
  }
}

template <element_type Type, bool Optional>
using owned_cell =
    std::conditional_t<Optional, std::optional<owned_element<Type>>, owned_element<Type>>;

template <class Holder, std::size_t Index>
using owned_field = field<sinter::detail::column_name<Holder, static_cast<int>(Index)>,
                          owned_cell<Holder::schema[Index].type, Holder::schema[Index].optional>>;

template <class Holder, std::size_t... Index>
owned_row<owned_field<Holder, Index>...> row_with(std::index_sequence<Index...>);

/// The row that has the columns of `Holder::schema`.
template <class Holder>
using owned_row_for =
    decltype(row_with<Holder>(std::make_index_sequence<std::size(Holder::schema)>{}));

template <class Owned, class Lent, std::size_t... Index>
[[gnu::always_inline]] inline void overwrite_fields(Owned& row, Lent const& lent,
                                                    std::index_sequence<Index...> /*all*/) {
  using boost::hana::at_c;
  [[maybe_unused]] bool const done[] = {
      true,
      (detail::overwrite(at_c<Index>(row.fields).value, at_c<Index>(lent.fields).value), true)...};
}

/// Copies a row into the memory that `row` has, so that it depends on nothing else.
template <class... Owned, class... Fields>
[[gnu::always_inline]] inline void overwrite_row(owned_row<Owned...>& row,
                                                 row_of<Fields...> const& lent) {
  detail::overwrite_fields(row, lent, std::index_sequence_for<Fields...>{});
}

template <text Name>
struct member_name {
  static constexpr char const* c_str() { return label_of<Name>.text.data(); }
};

template <std::size_t Index>
struct member_at {
  template <class Row>
  constexpr auto& operator()(Row& row) const {
    return boost::hana::at_c<Index>(row.fields).value;
  }
};

}  // namespace detail
}  // namespace sinter::stream

template <class... Fields>
struct boost::hana::accessors_impl<sinter::stream::owned_row<Fields...>> {
  static constexpr auto apply() { return numbered(std::index_sequence_for<Fields...>{}); }

  template <std::size_t... Index>
  static constexpr auto numbered(std::index_sequence<Index...> /*all*/) {
    using namespace sinter::stream::detail;
    return make_basic_tuple(make_pair(member_name<Fields::name>{}, member_at<Index>{})...);
  }
};
