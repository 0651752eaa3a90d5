#pragma once

#include <sinter/core/schema.hpp>
#include <sinter/expr/binding.hpp>

// Compares the columns that a run needs with those that a source or row offers.

namespace sinter {
namespace mistakes {

template <text Column>
struct source_lacks_column {
  static_assert(
      accepts<Column>,
      "sinter: the source lacks this column; add it, or use select to ask for fewer outputs");
};

template <text Column>
struct row_lacks_column {
  static_assert(
      accepts<Column>,
      "sinter: the row lacks this column; add it, or use select to ask for fewer outputs");
};

template <text Column, class Declared, class Given>
struct column_type_differs {
  static_assert(accepts<Column>,
                "sinter: the data has another type for this column than the pipeline declares; "
                "make them the same, and use sinter::cast in the pipeline to convert");
};

}  // namespace mistakes

namespace detail {

/// For each column of `Needed`, its position in `Offered`, or -1.
template <class Needed, class Offered>
inline constexpr auto positions_in = [] {
  hash_index position_of(schema_size<Offered>);
  int next = 0;
  for (fingerprint const name : name_hashes<Offered>) position_of[name] = next++;
  std::array<int, std::size(Needed::schema)> positions{};
  int* found_at = positions.data();
  for (fingerprint const name : name_hashes<Needed>) *found_at++ = position_of[name];
  return positions;
}();

/// The first needed column that is absent or of another type, or -1. A row may not offer an
/// optional value for a required column; a source may, and fails on a value that is missing.
template <class Needed, class Offered, bool IsRow>
constexpr int first_mismatch() {
  column_spec const* const needed = std::data(Needed::schema);
  column_spec const* const offered = std::data(Offered::schema);
  int const* const positions = positions_in<Needed, Offered>.data();
  for (int i = 0; i < schema_size<Needed>; ++i) {
    if (positions[i] < 0 || !interchangeable(offered[positions[i]].type, needed[i].type)) return i;
    if (IsRow && offered[positions[i]].optional && !needed[i].optional) return i;
  }
  return -1;
}

template <class Needed, class Offered, bool IsRow>
constexpr auto find_schema_mistake() {
  constexpr int index = first_mismatch<Needed, Offered, IsRow>();
  if constexpr (index < 0) {
    return no_mistake{};
  } else {
    constexpr auto name = column_name<Needed, index>;
    constexpr int position = positions_in<Needed, Offered>.data()[index];
    constexpr element_type declared = std::data(Needed::schema)[index].type;
    if constexpr (position < 0) {
      return found<mistake<std::conditional_t<IsRow, mistakes::row_lacks_column<name>,
                                              mistakes::source_lacks_column<name>>>>{};
    } else if constexpr (constexpr element_type given = std::data(Offered::schema)[position].type;
                         !interchangeable(given, declared)) {
      return found<mistake<
          mistakes::column_type_differs<name, element_for<declared>, element_for<given>>>>{};
    } else {
      return found<mistake<mistakes::missing_in_required<name>>>{};
    }
  }
}

}  // namespace detail
}  // namespace sinter
