#pragma once

#include <sinter/core/source.hpp>
#include <sinter/runtime/row_origin.hpp>
#include <sinter/stream/core/attach.hpp>
#include <sinter/stream/features/owned_row.hpp>
#include <sinter/stream/features/recovery.hpp>
#include <sinter/stream/stages/map.hpp>

#include <boost/mp11/algorithm.hpp>

#include <memory>
#include <string>
#include <utility>

// A fitted pipeline as a stage. Whoever has one has included its headers, so these need not.

namespace sinter {

template <class Features>
class basic_table;

namespace mistakes {

template <class Given>
struct not_fitted {
  static_assert(accepts_type<Given>,
                "sinter: transform takes a fitted pipeline: the result of fit or load");
};

}  // namespace mistakes
}  // namespace sinter

namespace sinter::stream {

/// The result of `fit` or `load`.
template <class T>
concept fitted_like = requires { typename std::remove_cvref_t<T>::plan_type; };

namespace detail {

/// Takes a row through the row path, and a batch of rows or a table through the batch path.
/// With `AreNew`, the program has said that the rows were not fitted.
template <class Fitted, bool AreNew>
struct applying {
  std::remove_cvref_t<Fitted> fitted;

  template <class Element>
  [[gnu::always_inline]] auto operator()(Element const& element) const {
    if constexpr (row_like<Element>) {
      using lent = decltype(fitted(element, std::declval<workspace&>()));
      owned_row_for<lent> result{};
      write_over(result, element);
      return result;
    } else if constexpr (AreNew) {
      return fitted.transform(new_rows(element), {.threads = 1});
    } else {
      return fitted.transform(element, {.threads = 1});
    }
  }

  template <class Result, row_like Row>
  [[gnu::always_inline]] void write_over(Result& spent, Row const& row) const {
    if constexpr (is_mistake<decltype(fitted(row))>) {
      // Only where outputs need it, since so large a frame keeps a function from being inlined.
      sinter::detail::local_workspace local;
      detail::overwrite_row(spent, fitted(row, local.memory));
    } else {
      detail::overwrite_row(spent, fitted(row));
    }
    spent.place = detail::place_of(row);
  }

  static constexpr bool recovers = true;
  template <class Element>
  auto recover(Element const& element, failure_policy const& policy) const {
    return detail::recover_from_transform(*this, element, policy);
  }
  void expect_same(archive& saved) const {
    saved.expect(fingerprint_of(fitted.digest()), "fitted pipeline");
  }
};

template <class Fitted, class Element>
struct transform_result
    : found<decltype(std::declval<Fitted const&>().transform(std::declval<Element const&>()))> {};

template <class Fitted, row_like Element>
struct transform_result<Fitted, Element>
    : found<decltype(std::declval<Fitted const&>()(std::declval<Element const&>(),
                                                   std::declval<workspace&>()))> {};

/// A row, or a batch of rows, that `fitted_rows` has numbered.
template <class Element>
concept numbered =
    sinter::detail::has_fitted_rows<sinter::detail::row_access<Element>> ||
    sinter::detail::has_fitted_rows<sinter::detail::row_access<typename Element::value_type>>;

/// The pipeline's own report of what the element lacks.
template <class Fitted, bool AreNew, class Element>
struct step_check<mapping<applying<Fitted, AreNew>>, Element> {
  using result = typename transform_result<Fitted, Element>::type;
  using plan = typename std::remove_cvref_t<Fitted>::plan_type;
  using origin =
      std::conditional_t<AreNew != numbered<Element>, void, sinter::detail::origin_mistake<plan>>;
  using type = std::conditional_t<is_mistake<result>, result, origin>;
};

}  // namespace detail

/// Lets a position be saved while tables wait in a buffer.
template <class Features>
struct codec<basic_table<Features>> {
  static void transfer(archive& saved, basic_table<Features>& table) {
    std::size_t const rows = saved.transfer_size(table.size());
    if (rows == 0) return;
    if (saved.loading()) table.data().clear();
    boost::mp11::mp_for_each<boost::mp11::mp_iota_c<basic_table<Features>::schema.size()>>(
        [&](auto index) {
          constexpr element_type type = basic_table<Features>::schema[index].type;
          transfer_column<type>(saved, table.data().column(static_cast<int>(index)), rows);
        });
    table.data().set_rows(rows);
  }

 private:
  template <element_type Type, class Column>
  static void transfer_column(archive& saved, Column& column, std::size_t rows) {
    using cell = sinter::detail::element_for<Type>;
    using owned = detail::owned_element<Type>;
    if (saved.loading()) column.reserve(rows, 0);
    workspace memory;
    for (std::size_t row = 0; row < rows; ++row) {
      memory.clear();
      bool present = true;
      cell value{};
      owned kept{};
      if (!saved.loading()) {
        tile const one = column.read(row, 1, {&value, &present, &memory});
        detail::overwrite(kept, *static_cast<cell const*>(one.values));
      }
      saved(present, kept);
      value = sinter::detail::as_cell<cell>(kept, &memory);
      if (saved.loading()) column.write(row, {&value, &present}, 1);
    }
  }
};

/// A map that applies a fitted pipeline. A row gives an `owned_row`; a batch of rows gives a table,
/// with the same values. It keeps a copy of the pipeline, which shares its values.
/// `parallelism` is nothing, or what `map` takes.
template <fitted_like Fitted, detail::fixed_count... Threads>
auto transform(Fitted&& fitted, Threads... parallelism) {
  return stream::map(detail::applying<Fitted, false>{std::forward<Fitted>(fitted)}, parallelism...);
}

template <fitted_like Fitted>
auto transform(Fitted&& fitted, map_options options) {
  return stream::map(detail::applying<Fitted, false>{std::forward<Fitted>(fitted)}, options);
}

/// The same for rows that were not fitted, which a pipeline with `target_encode` has to be told.
template <fitted_like Fitted, detail::fixed_count... Threads>
auto transform(Fitted&& fitted, new_rows_t /*origin*/, Threads... parallelism) {
  return stream::map(detail::applying<Fitted, true>{std::forward<Fitted>(fitted)}, parallelism...);
}

template <fitted_like Fitted>
auto transform(Fitted&& fitted, new_rows_t /*origin*/, map_options options) {
  return stream::map(detail::applying<Fitted, true>{std::forward<Fitted>(fitted)}, options);
}

template <class Given>
  requires(!fitted_like<Given>)
auto transform(Given const& /*given*/, map_options /*options*/ = {})
    -> std::conditional_t<reported<Given>, invalid, mistake<mistakes::not_fitted<Given>>> {
  return {};
}

}  // namespace sinter::stream
