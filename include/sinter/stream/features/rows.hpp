#pragma once

#include <sinter/core/source.hpp>
#include <sinter/expr/columns_of.hpp>
#include <sinter/runtime/source_check.hpp>
#include <sinter/stream/core/attach.hpp>
#include <sinter/stream/core/first_use.hpp>
#include <sinter/stream/features/owned_row.hpp>
#include <sinter/stream/features/row_walker.hpp>

#include <boost/hana/unpack.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>

namespace sinter::mistakes {

template <class Source>
struct columns_not_named {
  static_assert(accepts_type<Source>,
                "sinter: this source does not say which columns it has; write rows(source, age, "
                "job), or rows(source, features) for all that a pipeline reads");
};

template <class Given>
struct not_columns {
  static_assert(accepts_type<Given>, "sinter: after the source, rows takes columns or a pipeline");
};

}  // namespace sinter::mistakes

namespace sinter::stream {
namespace detail {

template <class Source, class Row>
struct row_source {
  static constexpr bool one_shot = requires { requires Source::one_shot; };

  using element = Row;
  using unsaved = std::conditional_t<one_shot, Source, void>;
  static constexpr properties adds = one_shot ? single_pass : 0;

  std::shared_ptr<Source const> source;
  [[no_unique_address]] first_use<one_shot> use{};

  /// A scan may refer to the view that opened it, so the view stays with the cursor.
  using scanned = decltype(sinter::detail::as_scannable(std::declval<Source const&>()));
  struct opened {
    std::shared_ptr<Source const> source;
    scanned view = sinter::detail::as_scannable(*source);
    row_walker walker{[this] { return view.open(Row::schema); }, Row::schema, one_shot};

    explicit opened(std::shared_ptr<Source const> from) : source(std::move(from)) {}
  };

  struct cursor {
    std::shared_ptr<Source const> source;
    stop_flag const* stop;
    std::unique_ptr<opened> reading{};
    bool unreadable = false;

    std::optional<Row> next() { return next_into_fresh<Row>(*this); }

    /// Text and lists go into the memory that the row has.
    bool next_into(Row& row) {
      throw_if_stopped(stop);
      if (unreadable) return false;
      row_walker& rows = reading ? reading->walker : walker();
      if (!rows.advance()) return false;
      boost::hana::unpack(row.fields, [&](auto&... fields) { rows.read(fields.value...); });
      return true;
    }

    /// Like a file that cannot be opened, a source fails once and is then at its end.
    row_walker& walker() {
      if (!reading) {
        unreadable = true;
        reading = std::make_unique<opened>(source);
        unreadable = false;
      }
      return reading->walker;
    }

    void transfer(archive& saved) {
      saved(unreadable);
      std::uint64_t const passed = saved.exchange(reading ? reading->walker.passed() : 0);
      if (saved.loading() && passed != 0) walker().skip_to(passed);
    }
  };

  [[nodiscard]] cursor open(context from) const {
    use.claim("this source");
    return {source, from.stop};
  }
  /// Only a source with a schema is in memory, and so cheap to ask.
  [[nodiscard]] cardinality size() const {
    if constexpr (!one_shot && requires { std::remove_cvref_t<scanned>::schema; }) {
      scan_extent const extent = sinter::detail::as_scannable(*source).open(Row::schema)->extent();
      if (extent.exact) return cardinality(extent.rows);
    }
    return unknown;
  }
};

template <class Given>
concept named_column = requires { column_spec{Given::spec}; };

template <class... Columns>
struct listed_columns {
  static constexpr std::array<column_spec, sizeof...(Columns)> schema{Columns::spec...};
};

/// A struct may have members that are not columns.
template <class Source>
struct offered_columns {
  static constexpr bool is_column(column_spec const& spec) {
    return spec.type != element_type::none;
  }
  static constexpr auto schema = [] {
    constexpr auto total = std::ranges::count_if(Source::schema, is_column);
    std::array<column_spec, static_cast<std::size_t>(total)> specs{};
    std::ranges::copy_if(Source::schema, specs.begin(), is_column);
    return specs;
  }();
};

constexpr growable<int> all_columns(graph_view const& graph) {
  return graph.find_all(op_kind::source);
}

/// The type whose `schema` lists the columns that `rows(source, wanted...)` reads, or a mistake.
template <class Source, class... Wanted>
constexpr auto find_columns() {
  if constexpr (!source_like<Source>) {
    return found<sinter::detail::source_mistake<Source, void, 1>>{};
  } else if constexpr (sizeof...(Wanted) == 0) {
    using scanned =
        std::remove_cvref_t<decltype(sinter::detail::as_scannable(std::declval<Source const&>()))>;
    if constexpr (requires { scanned::schema; }) {
      return found<offered_columns<scanned>>{};
    } else {
      return found<mistake<mistakes::columns_not_named<Source>>>{};
    }
  } else if constexpr ((named_column<Wanted> && ...)) {
    return found<listed_columns<Wanted...>>{};
  } else if constexpr (sizeof...(Wanted) == 1 && (has_graph<Wanted> && ...)) {
    return found<sinter::detail::columns_by<graph_of<Wanted>..., all_columns>>{};
  } else {
    using culprit = first_mistake<std::conditional_t<named_column<Wanted>, void, Wanted>...>;
    return found<mistake<mistakes::not_columns<culprit>>>{};
  }
}

}  // namespace detail

namespace ops {
struct rows : detail::source_op<"rows", "source"> {};
}  // namespace ops

namespace detail {

template <class Source, class... Wanted>
constexpr auto find_row_stream() {
  using columns = typename decltype(find_columns<Source, Wanted...>())::type;
  if constexpr (is_mistake<columns>) {
    return found<columns>{};
  } else {
    using problem = first_mistake<sinter::detail::repeated_column_mistake<columns>,
                                  sinter::detail::source_mistake<Source, columns, 1>>;
    using source = row_source<Source, owned_row_for<columns>>;
    return found<unless<problem, attached<adaptor<ops::rows, source>>>>{};
  }
}

}  // namespace detail

/// The rows of anything that `fit` can read, as `owned_row`s. `wanted` is some columns, or a
/// pipeline for all the columns that it reads; without it, the source's type must list its columns.
/// A temporary source is kept; a named one must outlive the iteration.
template <class Source, class... Wanted>
auto rows(Source&& source, Wanted const&... /*wanted*/) ->
    typename decltype(detail::find_row_stream<std::remove_cvref_t<Source>, Wanted...>())::type {
  using plain = std::remove_cvref_t<Source>;
  using result = typename decltype(detail::find_row_stream<plain, Wanted...>())::type;
  if constexpr (detail::is_mistake<result>) {
    return {};
  } else {
    return detail::make_source<ops::rows>(detail::row_source<plain, typename result::element>{
        detail::kept_or_lent(std::forward<Source>(source))});
  }
}

}  // namespace sinter::stream
