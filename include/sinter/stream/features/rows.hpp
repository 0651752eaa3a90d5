#pragma once

#include <sinter/core/source.hpp>
#include <sinter/expr/columns_of.hpp>
#include <sinter/runtime/source_check.hpp>
#include <sinter/stream/core/attach.hpp>
#include <sinter/stream/core/first_use.hpp>
#include <sinter/stream/features/owned_row.hpp>
#include <sinter/stream/features/row_supply.hpp>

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

/// One pass over a source, whatever its type and columns.
class row_pass {
 public:
  explicit row_pass(std::shared_ptr<row_supply const> supply) : supply_(std::move(supply)) {
    supply_->guard_files();
  }

  row_walker& walker() { return walker_ ? *walker_ : start(); }

  /// The stamp may cover only a sample of the source, so the last row is compared too.
  [[gnu::cold]] void transfer(archive& saved) {
    if (saved.version() == 1) return load_version_1(saved);
    if (!stamp_) stamp_ = supply_->stamp();
    saved.expect(*stamp_, "source or other columns, or the source has changed since");
    row_walker::progress at = walker().where();
    saved(at.passed, at.part, at.passed_in_earlier_parts);
    fingerprint const last_row = saved.exchange(walker().hash_row());
    if (!saved.loading()) return;
    archive::require_fit(at.part <= supply_->count && at.passed >= at.passed_in_earlier_parts);
    archive::require_fit(at.part < supply_->count || at.passed == at.passed_in_earlier_parts);
    walker().go_to(at);
    if (last_row != 0 && last_row != walker().hash_row())
      fail({"cannot resume: the position was saved with another source, or other options for it"});
  }

 private:
  [[gnu::noinline]] row_walker& start() {
    walker_ = std::make_unique<row_walker>(*supply_);
    return *walker_;
  }

  [[gnu::cold]] void load_version_1(archive& saved) {
    bool const was_unreadable = saved.exchange(false);
    walker().skip_to(saved.exchange(std::uint64_t{0}));
    if (was_unreadable) walker().go_to({.part = supply_->count});
  }

  std::shared_ptr<row_supply const> supply_;
  std::unique_ptr<row_walker> walker_;
  std::optional<std::uint64_t> stamp_;
};

template <class Source, class Row>
struct row_source {
  static constexpr bool one_shot = requires { requires Source::one_shot; };
  using scanned = std::remove_cvref_t<typename supply_of<Source>::scanned>;

  using element = Row;
  using unsaved = std::conditional_t<one_shot, Source, void>;
  static constexpr properties adds =
      (one_shot ? single_pass : 0) | (laid_out_by_columns<Source> ? may_trim : 0);

  explicit row_source(std::shared_ptr<Source const> source)
      : supply(std::make_shared<supply_of<Source>>(std::move(source), Row::schema)) {
    if constexpr (!one_shot && !sinter::detail::in_memory<scanned>)
      locator = locators::all().add(supply, file_backed<Source> ? supply->count : 0);
  }

  std::shared_ptr<row_supply const> supply;
  std::uint32_t locator = locators::numbered;
  [[no_unique_address]] first_use<one_shot> use{};

  struct cursor {
    row_pass pass;
    std::uint32_t locator;
    stop_flag const* stop;

    std::optional<Row> next() { return next_into_fresh<Row>(*this); }

    /// Text and lists go into the memory that the row has.
    bool next_into(Row& row) {
      throw_if_stopped(stop);
      row_walker& rows = pass.walker();
      if (!rows.advance()) return false;
      row.place = {locator, rows.where().passed - 1};
      boost::hana::unpack(row.fields, [&](auto&... fields) { rows.read(fields.value...); });
      return true;
    }
    void transfer(archive& saved) { saved(pass); }
  };

  [[nodiscard]] cursor open(context from) const {
    use.claim("this source");
    return {row_pass(supply), locator, from.stop};
  }
  /// Only a source with a schema is in memory, and so cheap to ask.
  [[nodiscard]] cardinality size() const {
    if constexpr (!one_shot && !made_of_parts<Source> && requires { scanned::schema; }) {
      scan_extent const extent = supply->open(0)->extent();
      if (extent.exact) return cardinality(extent.rows);
    }
    return unknown;
  }
  [[nodiscard]] bool trims_text() const { return supply->trims_text(); }
  [[nodiscard]] std::uint64_t source_id() const { return id_of(supply.get()); }
};

/// It is no more than a handle, so that a copy costs little and has the same rows.
template <class Source>
concept light_source = std::copy_constructible<Source> &&
                       (file_backed<Source> || any_stream<Source> || Source::is_handle);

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
  [[gnu::visibility("hidden")]] static constexpr auto schema = [] {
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
/// It keeps a temporary source, and a copy of a format's or of `columns(...)`. A named table,
/// vector or source of the user's is only referred to, and must outlive the iteration.
template <class Source, class... Wanted>
auto rows(Source&& source, [[maybe_unused]] Wanted const&... wanted) ->
    typename decltype(detail::find_row_stream<std::remove_cvref_t<Source>, Wanted...>())::type {
  using plain = std::remove_cvref_t<Source>;
  using result = typename decltype(detail::find_row_stream<plain, Wanted...>())::type;
  if constexpr (detail::is_mistake<result>) {
    return {};
  } else if constexpr (std::is_lvalue_reference_v<Source> && detail::light_source<plain>) {
    return stream::rows(plain(source), wanted...);
  } else {
    return detail::make_source<ops::rows>(detail::row_source<plain, typename result::element>(
        detail::kept_or_lent(std::forward<Source>(source))));
  }
}

}  // namespace sinter::stream
