#pragma once

#include <sinter/core/element.hpp>
#include <sinter/core/hash_index.hpp>
#include <sinter/core/mistake.hpp>
#include <sinter/core/name.hpp>

#include <boost/mp11/algorithm.hpp>

#include <array>
#include <iterator>

// Look-ups in a type's `static constexpr` `schema`, an array of `column_spec`.

namespace sinter {
namespace mistakes {

template <text Column>
struct repeated_column {
  static_assert(accepts<Column>, "sinter: this column is given twice; remove one");
};

}  // namespace mistakes

namespace detail {

template <class Holder>
inline constexpr int schema_size = static_cast<int>(std::size(Holder::schema));

/// Names are compared by hash, which takes one step where comparing text takes dozens.
template <class Holder>
inline constexpr auto name_hashes = [] {
  std::array<fingerprint, std::size(Holder::schema)> hashes{};
  fingerprint* next = hashes.data();
  for (column_spec const& spec : Holder::schema) *next++ = fingerprint_of(spec.name);
  return hashes;
}();

constexpr int find_hash(fingerprint const* hashes, int count, fingerprint wanted) {
  int index = 0;
  while (index < count && hashes[index] != wanted) ++index;
  return index < count ? index : -1;
}

/// The position of a column, or -1.
template <class Holder, text Name>
inline constexpr int column_position =
    find_hash(name_hashes<Holder>.data(), schema_size<Holder>, label_of<Name>.hash);

/// The position of the first hash that repeats an earlier one, or -1. Zeros are passed over.
constexpr int find_repeat(fingerprint const* hashes, int count) {
  hash_index seen(count);
  for (int i = 0; i < count; ++i) {
    if (hashes[i] == 0) continue;
    int& earlier = seen[hashes[i]];
    if (earlier != hash_index::absent) return i;
    earlier = i;
  }
  return -1;
}

template <class Holder, int Index>
inline constexpr text<std::data(Holder::schema)[Index].name.size() + 1> column_name{
    std::data(Holder::schema)[Index].name};

template <class Holder>
constexpr auto find_repeated_column() {
  constexpr int repeat = find_repeat(name_hashes<Holder>.data(), schema_size<Holder>);
  if constexpr (repeat < 0) {
    return no_mistake{};
  } else {
    return found<mistake<mistakes::repeated_column<column_name<Holder, repeat>>>>{};
  }
}

template <class Holder>
using repeated_column_mistake = typename decltype(find_repeated_column<Holder>())::type;

template <class Unit>
using utc = std::chrono::sys_time<Unit>;

/// In the order of `element_type`.
using scalar_types = boost::mp11::mp_list<
    void, bool, std::int8_t, std::int16_t, std::int32_t, std::int64_t, std::uint8_t, std::uint16_t,
    std::uint32_t, std::uint64_t, float, double, std::string_view, utc<std::chrono::seconds>,
    utc<std::chrono::milliseconds>, utc<std::chrono::microseconds>, utc<std::chrono::nanoseconds>>;

template <element_type Type>
using scalar_for = boost::mp11::mp_at_c<scalar_types, static_cast<std::size_t>(item_type(Type))>;

/// The C++ type of an `element_type`.
template <element_type Type, class Item = scalar_for<Type>>
using element_for = std::conditional_t<is_vec(Type), vec<Item>,
                                       std::conditional_t<is_sequence(Type), list<Item>, Item>>;

/// Calls `visitor(found<T>{})` with the C++ type of a single value, or of a list's items.
template <class Visitor>
decltype(auto) visit_scalar(element_type type, Visitor&& visitor) {
  using types = boost::mp11::mp_rest<scalar_types>;
  return boost::mp11::mp_with_index<boost::mp11::mp_size<types>>(
      static_cast<std::size_t>(item_type(type)) - 1, [&](auto index) -> decltype(auto) {
        return visitor(found<boost::mp11::mp_at<types, decltype(index)>>{});
      });
}

template <element_type Type, bool Optional>
using cell_for = std::conditional_t<Optional, std::optional<element_for<Type>>, element_for<Type>>;

}  // namespace detail
}  // namespace sinter
