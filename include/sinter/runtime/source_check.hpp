#pragma once

#include <sinter/runtime/any_source.hpp>
#include <sinter/runtime/borrowed_outputs.hpp>
#include <sinter/runtime/memory_source.hpp>
#include <sinter/runtime/schema_match.hpp>

namespace sinter {

/// What `fit` and `transform` read: `columns(...)`, a table, a range of structs, a format such as
/// `csv(...)`, or a user's `scannable` type.
template <class Source>
concept source_like = scannable<Source> || struct_range<Source>;

namespace mistakes {

template <class Given>
struct not_a_source {
  static_assert(accepts_type<Given>,
                "sinter: this is not a source; pass columns(age = ages), csv(path), a table, or a "
                "range of Hana-adapted structs");
};

template <class Source, int ScansNeeded>
struct one_shot_source {
  static_assert(accepts_type<Source>,
                "sinter: this source can be read only once, but the work needs several passes; "
                "store the data first, or fit a pipeline of one phase and transform other data");
};

template <text Column>
struct source_of_temporaries {
  static_assert(accepts<Column>,
                "sinter: this range makes each struct as a temporary, so this member would be gone "
                "before it is read; keep the structs in a vector, or use a stream");
};

}  // namespace mistakes

namespace detail {

template <source_like Source>
decltype(auto) as_scannable(Source const& source) {
  if constexpr (scannable<Source>) {
    return source;
  } else {
    return struct_source<Source>(source);
  }
}

/// The first needed column that points into structs which a range makes on demand, or -1.
template <class Source, class Needed>
constexpr int first_temporary_column() {
  if constexpr (!scannable<Source> && struct_range<Source>) {
    using row = std::ranges::range_value_t<Source>;
    if constexpr (!std::is_reference_v<std::ranges::range_reference_t<Source const>>) {
      for (int i = 0; i < schema_size<Needed>; ++i) {
        if (lends_column<Needed, row>(i)) return i;
      }
    }
  }
  return -1;
}

/// `Needed` has the schema of the columns to be read, in `Scans` passes.
template <class Source, class Needed, int Scans>
constexpr auto find_source_mistake() {
  if constexpr (reported<Source>) {
    return found<invalid>{};
  } else if constexpr (!source_like<Source>) {
    return found<mistake<mistakes::not_a_source<Source>>>{};
  } else if constexpr (Scans > 1 && read_once<Source>) {
    return found<mistake<mistakes::one_shot_source<Source, Scans>>>{};
  } else if constexpr (constexpr int gone = first_temporary_column<Source, Needed>(); gone >= 0) {
    return found<mistake<mistakes::source_of_temporaries<column_name<Needed, gone>>>>{};
  } else {
    using scanned = std::remove_cvref_t<decltype(as_scannable(std::declval<Source const&>()))>;
    if constexpr (requires { scanned::schema; }) {
      return find_schema_mistake<Needed, scanned, false>();
    } else {
      return no_mistake{};
    }
  }
}

template <class Source, class Needed, int Scans>
using source_mistake = typename decltype(find_source_mistake<Source, Needed, Scans>())::type;

}  // namespace detail
}  // namespace sinter
