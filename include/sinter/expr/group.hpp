#pragma once

#include <sinter/core/error.hpp>
#include <sinter/expr/column.hpp>
#include <sinter/expr/name_pattern.hpp>
#include <sinter/expr/pipeline.hpp>

#include <boost/mp11/algorithm.hpp>

#include <algorithm>
#include <string>
#include <utility>

// One rule for many columns.

namespace sinter {

namespace mistakes {

template <class Given>
struct not_a_column {
  static_assert(
      accepts_type<Given>,
      "sinter: a group holds columns and other groups; do row work in the rule of `each`");
};

template <text Column>
struct not_in_group {
  static_assert(accepts<Column>, "sinter: the group has no such column; check its spelling");
};

template <text Pattern>
struct bad_name_pattern {
  static_assert(accepts<Pattern>,
                "sinter: a name pattern needs {} where the column's name or number goes");
};

template <std::size_t Columns, class Given>
struct bad_group_values {
  static_assert(accepts<Columns>,
                "sinter: a group takes a range with one range for each column, or, for a row, a "
                "std::array with one value for each column");
};

}  // namespace mistakes

template <class... Columns>
struct column_group {
  static constexpr std::array<column_spec, sizeof...(Columns)> schema{Columns::spec...};
  static constexpr std::size_t size() { return sizeof...(Columns); }

  /// With a range of ranges, a part of `columns(...)`. With a `std::array`, a part of `row(...)`.
  template <class Given>
  [[gnu::always_inline]] constexpr auto operator=(Given&& given) const {
    using plain = std::remove_cvref_t<Given>;
    if constexpr (requires {
                    requires detail::cell_range<std::ranges::range_reference_t<Given>>;
                  }) {
      return bind_ranges<Given>(given);
    } else if constexpr (requires { requires std::tuple_size<plain>::value == size(); }) {
      return make_row(std::forward<Given>(given), std::index_sequence_for<Columns...>{});
    } else {
      return mistake<mistakes::bad_group_values<size(), plain>>{};
    }
  }

 private:
  template <class Given>
  static auto bind_ranges(Given& ranges) {
    // The columns of a temporary go with it, unless they are views.
    using range = std::conditional_t<std::ranges::borrowed_range<Given>,
                                     std::ranges::range_reference_t<Given>,
                                     std::ranges::range_value_t<Given>>;
    using problems = boost::mp11::mp_remove<
        boost::mp11::mp_list<detail::range_mistake<Columns::name, cell_t<Columns>, range>...>,
        void>;
    if constexpr (!boost::mp11::mp_empty<problems>::value) {
      return boost::mp11::mp_front<problems>{};
    } else {
      using inner = std::remove_reference_t<std::ranges::range_reference_t<Given>>;
      constexpr detail::bound_column (*binders[])(inner&) = {
          &detail::bind_column<cell_t<Columns>, detail::whole_cell, inner>...};
      auto const given = static_cast<std::size_t>(std::ranges::distance(ranges));
      if (given != size()) {
        fail({"a group of ", std::to_string(size()), " columns was given ", std::to_string(given)});
      }
      binding<Columns...> all;
      std::size_t index = 0;
      for (auto&& each : ranges) {
        all.bound[index] = binders[index](each);
        ++index;
      }
      return all;
    }
  }

  template <class Given, std::size_t... Index>
  [[gnu::always_inline]] static constexpr auto make_row(Given&& values,
                                                        std::index_sequence<Index...> /*all*/) {
    // NOLINTNEXTLINE(bugprone-use-after-move): forwarding shows a temporary, and moves nothing
    return row((Columns{} = std::get<Index>(std::forward<Given>(values)))...);
  }
};

namespace detail {

template <class Part>
struct columns_in : found<void> {};

template <text Name, class Cell>
struct columns_in<column_t<Name, Cell>> : found<column_group<column_t<Name, Cell>>> {};

template <class... Columns>
struct columns_in<column_group<Columns...>> : found<column_group<Columns...>> {};

template <class Part>
using is_not_column = std::is_void<typename columns_in<Part>::type>;

template <class... Parts>
constexpr auto find_group() {
  using foreign = boost::mp11::mp_copy_if<boost::mp11::mp_list<Parts...>, is_not_column>;
  if constexpr (boost::mp11::mp_empty<foreign>::value) {
    using joined = boost::mp11::mp_append<column_group<>, typename columns_in<Parts>::type...>;
    return found<unless<repeated_column_mistake<joined>, joined>>{};
  } else if constexpr (reported<boost::mp11::mp_front<foreign>>) {
    return found<invalid>{};
  } else {
    return found<mistake<mistakes::not_a_column<boost::mp11::mp_front<foreign>>>>{};
  }
}

template <class T, text Pattern, std::size_t First, std::size_t... Index>
auto numbered_columns(std::index_sequence<Index...>) -> column_group<
    column_type<filled<Pattern, spell<digits_in(First + Index)>(First + Index)>, T>...>;

/// What a rule made of a column: items as they are, and an expression as an output.
template <text Name, class Made>
struct item_for : found<decltype(output<Name>(std::declval<Made>()))> {};

template <text Name, pipeline_part Made>
struct item_for<Name, Made> : found<Made> {};

template <text Name, class... Columns>
using absence_mistake =
    mistake_if<(column_position<column_group<Columns...>, Name> < 0), mistakes::not_in_group<Name>>;

}  // namespace detail

/// Columns and other groups, as one group.
template <class... Parts>
constexpr auto group(Parts const&... /*parts*/) ->
    typename decltype(detail::find_group<Parts...>())::type {
  return {};
}

/// Columns of one type: `group<float, "age", "gain">()`.
template <class T, text First, text... Rest>
constexpr auto group() {
  if constexpr (detail::column_cell<T>) {
    return group(column<First, T>, column<Rest, T>...);
  } else {
    return column<First, T>;
  }
}

/// `numbered_group<float, "f{}", 3>()` is the columns f0, f1 and f2.
template <class T, text Pattern, std::size_t Count, std::size_t First = 0>
constexpr auto numbered_group() {
  if constexpr (detail::hole_in<Pattern> == std::string_view::npos) {
    return mistake<mistakes::bad_name_pattern<Pattern>>{};
  } else if constexpr (!detail::column_cell<T>) {
    return column<Pattern, T>;
  } else {
    return decltype(detail::numbered_columns<T, Pattern, First>(
        std::make_index_sequence<Count>{})){};
  }
}

/// The group without the named columns.
template <text... Names, class... Columns>
constexpr auto drop(column_group<Columns...> /*columns*/) {
  constexpr fingerprint dropped[] = {label_of<Names>.hash..., 0};
  using kept =
      boost::mp11::mp_append<column_group<>,
                             std::conditional_t<(detail::find_hash(dropped, sizeof...(Names),
                                                                   Columns::record.name->hash) < 0),
                                                column_group<Columns>, column_group<>>...>;
  return detail::unless<detail::first_mistake<detail::absence_mistake<Names, Columns...>...>,
                        kept>{};
}

/// Pipeline items: `rule(column)` for each column. An expression becomes an output, named by
/// `Pattern` with the column's name for {}. A rule may also return `keep(...)`.
template <text Pattern = "{}", class... Columns, class Rule>
constexpr auto each(column_group<Columns...> /*columns*/, Rule rule) {
  if constexpr (detail::hole_in<Pattern> == std::string_view::npos) {
    return mistake<mistakes::bad_name_pattern<Pattern>>{};
  } else if constexpr (sizeof...(Columns) == 0) {
    return item_list<>{};
  } else if constexpr (reported<decltype(rule(
                           boost::mp11::mp_front<column_group<Columns...>>{}))>) {
    return invalid{};  // a rule that is wrong for all columns is reported for the first alone
  } else {
    return detail::joined_items<typename detail::item_for<detail::filled<Pattern, Columns::name>,
                                                          decltype(rule(Columns{}))>::type...>{};
  }
}

template <text... Names>
constexpr invalid drop(invalid /*reported*/) {
  return {};
}

template <text Pattern = "{}", class Rule>
constexpr invalid each(invalid /*reported*/, Rule /*rule*/) {
  return {};
}

}  // namespace sinter
