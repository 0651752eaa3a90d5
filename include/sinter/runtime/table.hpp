#pragma once

#include <sinter/expr/columns_of.hpp>
#include <sinter/passes/plan.hpp>
#include <sinter/runtime/column_data.hpp>
#include <sinter/runtime/memory_source.hpp>
#include <sinter/runtime/statistics.hpp>

#include <ranges>
#include <span>
#include <vector>

namespace sinter {
namespace detail {

/// A table without its type.
class table_data {
 public:
  explicit table_data(std::span<column_spec const> schema) : schema_(schema) {}
  table_data(table_data&& other) noexcept
      : schema_(other.schema_),
        pool_(std::move(other.pool_)),
        columns_(std::move(other.columns_)),
        rows_(std::exchange(other.rows_, 0)),
        is_reordered_(other.is_reordered_) {}
  table_data& operator=(table_data&& other) noexcept {
    std::swap(pool_, other.pool_);
    columns_.swap(other.columns_);
    std::swap(rows_, other.rows_);
    std::swap(is_reordered_, other.is_reordered_);
    return *this;
  }
  table_data(table_data const&) = delete;
  table_data& operator=(table_data const&) = delete;
  ~table_data() = default;

  [[nodiscard]] std::span<column_spec const> schema() const { return schema_; }
  [[nodiscard]] std::size_t rows() const { return rows_; }
  void set_rows(std::size_t rows) { rows_ = rows; }

  /// The pipeline that filled it has its outputs in another order than the file that it loaded.
  void set_reordered(bool is_reordered) { is_reordered_ = is_reordered; }
  /// For whatever makes a matrix of it without names.
  void require_file_order() const {
    if (is_reordered_) fail({reordered_outputs});
  }

  /// Empties the table but keeps its memory. Columns exist once this has been called.
  void clear() {
    rows_ = 0;
    if (!columns_.empty()) return;
    columns_.reserve(schema_.size());
    for (column_spec const& spec : schema_) columns_.emplace_back(spec);
  }
  /// At most; columns that share a buffer count twice.
  [[nodiscard]] std::size_t held_bytes() const {
    std::size_t total = pool_.capacity();
    for (column_data const& each : columns_) total += each.held_bytes();
    return total;
  }

  /// Many columns that are each too small for huge pages get them by sharing one buffer. This is
  /// for an empty table that is to have `rows`. It returns the buffer if it has just made one.
  [[gnu::noinline]] buffer const* pool_columns(std::size_t rows) {
    auto const share_of = [rows](column_data const& each) {
      return (each.bytes_for(rows) + 63) / 64 * 64;
    };
    std::size_t total = 0;
    bool lacks_room = false;
    for (column_data const& each : columns_) {
      total += share_of(each);
      lacks_room = lacks_room || !each.has_room_for(rows);
    }
    bool const is_worth_it =
        total >= 2 * buffer::huge_page && total < columns_.size() * buffer::huge_page;
    if (!lacks_room || !is_worth_it) return nullptr;
    pool_ = buffer(total);
    for (std::size_t first = 0; column_data & each : columns_) {
      each.keep_values_in(pool_.lend(first, share_of(each)));
      first += share_of(each);
    }
    return &pool_;
  }

  column_data& column(int index) { return columns_[static_cast<std::size_t>(index)]; }
  /// Null if the table has never been filled.
  [[nodiscard]] column_data const* find(int index) const {
    return columns_.empty() ? nullptr : columns_.data() + index;
  }

  [[nodiscard]] std::unique_ptr<scan> open(std::span<column_spec const> wanted) const {
    std::vector<bound_column> bound(schema_.size());
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      bound[i].begin = {std::shared_ptr<void>(), &columns_[i]};  // points without owning
      bound[i].read = [](void const* data, std::size_t first, std::size_t rows,
                         tile_target scratch) {
        return static_cast<column_data const*>(data)->read(first, rows, scratch);
      };
    }
    return make_as<scan, memory_scan>(wanted, schema_, bound, rows_);
  }

 private:
  std::span<column_spec const> schema_;
  buffer pool_;
  std::vector<column_data> columns_;
  std::size_t rows_ = 0;
  bool is_reordered_ = false;
};

template <class T, bool Optional>
struct cell_reader {
  column_data const* column;

  auto operator()(std::size_t row) const {
    if constexpr (Optional) {
      auto const value = cell_reader<T, false>{column}(row);
      return column->present(row) ? std::optional(value) : std::nullopt;
    } else if constexpr (std::same_as<T, std::string_view>) {
      return column->text(row);
    } else if constexpr (sequence<T>) {
      return items_of(row);
    } else {
      return column->values<T>()[row];
    }
  }

  /// A table holds no views of its strings, so a list of them is a range that makes them.
  [[nodiscard]] auto items_of(std::size_t row) const {
    using item = item_of<T>;
    std::size_t const first = column->values<std::uint64_t>()[row];
    std::size_t const end = column->values<std::uint64_t>()[row + 1];
    if constexpr (std::same_as<item, std::string_view>) {
      return std::views::transform(std::views::iota(first, end),
                                   cell_reader<item, false>{&column->items()});
    } else {
      return T(column->items().values<item>() + first, end - first);
    }
  }
};

template <element_type Type, bool Optional>
auto view_column(table_data const& table, int index) {
  using type = element_for<Type>;
  column_data const* const column = table.find(index);
  if constexpr (Optional || Type == element_type::string || is_sequence(Type)) {
    return std::views::transform(std::views::iota(std::size_t{0}, table.rows()),
                                 cell_reader<type, Optional>{column});
  } else {
    return std::span<type const>(column == nullptr ? nullptr : column->values<type>(),
                                 table.rows());
  }
}

}  // namespace detail

/// The outputs of a transform, by column. It owns its data, strings included, and is a source too.
template <class Features>
class basic_table {
 public:
  static constexpr auto const& schema = detail::outputs_in<detail::plan_for<Features>>::schema;
  static constexpr bool is_columnar = true;

  [[nodiscard]] std::size_t size() const { return data_.rows(); }
  [[nodiscard]] bool empty() const { return size() == 0; }

  [[nodiscard]] std::unique_ptr<scan> open(std::span<column_spec const> wanted) const {
    return data_.open(wanted);
  }

  /// The untyped columns, for formats to read and write.
  [[nodiscard]] detail::table_data const& data() const { return data_; }
  detail::table_data& data() { return data_; }

 private:
  detail::table_data data_{schema};
};

/// `sinter::table<decltype(features)>`.
template <class Features>
using table = basic_table<std::remove_cvref_t<Features>>;

namespace detail {

template <class Table, text Name>
constexpr auto find_column_view() {
  constexpr int index = column_position<Table, Name>;
  if constexpr (index < 0) {
    return found<mistake<mistakes::unknown_output<Name>>>{};
  } else {
    constexpr column_spec spec = Table::schema.data()[index];
    return found<decltype(view_column<spec.type, spec.optional>(std::declval<table_data>(),
                                                                index))>{};
  }
}

}  // namespace detail

/// One output, as a sized random-access range that is valid until the table is refilled or dies.
/// Numbers that cannot be missing come as a `std::span`.
template <text Name, class Features>
auto get(basic_table<Features> const& from) ->
    typename decltype(detail::find_column_view<basic_table<Features>, Name>())::type {
  constexpr int index = detail::column_position<basic_table<Features>, Name>;
  if constexpr (index < 0) {
    return {};
  } else {
    constexpr column_spec spec = basic_table<Features>::schema.data()[index];
    return detail::view_column<spec.type, spec.optional>(from.data(), index);
  }
}

template <text Name, class Features>
mistake<mistakes::temporary_data<Name>> get(basic_table<Features> const&& /*from*/) {
  return {};
}

}  // namespace sinter
