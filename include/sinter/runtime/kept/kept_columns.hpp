#pragma once

#include <sinter/core/fixed_array.hpp>
#include <sinter/runtime/any_source.hpp>
#include <sinter/runtime/kept/text_coder.hpp>

namespace sinter::detail {

/// A column that a later pass needs. Each tile has either its values or its codes.
struct kept_column {
  column_spec spec;
  growable<tile> tiles;
  /// A scan has been opened that fills `tiles`. It ends before any other asks for the column.
  bool is_read = false;
  /// Some tiles are not there, so the source must be read again.
  std::atomic<bool> is_dropped = false;
};

/// The columns of one source that `fit_transform` keeps from one pass to the next.
///
/// Of a file, all are kept or none, since reading any costs as much as reading all. Of columns in
/// memory, only the codes of text are kept, which spares hashing it again.
class kept_columns {
 public:
  static constexpr std::size_t tiles_in_chunk = chunk_rows / tile_rows;

  kept_columns(any_source source, growable<column_spec> const& specs, code_function code,
               std::size_t budget)
      : source_(source),
        columns_(static_cast<std::size_t>(specs.size())),
        code_(code),
        budget_(budget),
        store_(box::make<tile_store>()) {
    for (std::size_t i = 0; i < columns_.size(); ++i) columns_[i].spec = specs[static_cast<int>(i)];
  }

  [[nodiscard]] any_source const& source() const { return source_; }
  [[nodiscard]] fixed_array<kept_column>& all() { return columns_; }

  /// Null if the column is not one to keep, or has been dropped.
  [[nodiscard]] kept_column* find(std::string_view name) {
    for (kept_column& each : columns_) {
      if (each.spec.name == name) return each.is_dropped ? nullptr : &each;
    }
    return nullptr;
  }

  /// Keeps the `index`th tile of a column, and returns the copy; or drops the column and returns
  /// nothing. `coder` belongs to the column and the thread.
  tile keep(kept_column& column, std::size_t index, tile const& given, std::size_t rows,
            box& coder) {
    auto& store = store_.as<tile_store>();
    tile copy;
    bool const has_own_codes = source_.is_in_memory && given.codes != nullptr;
    if (column.spec.type == element_type::string && !has_own_codes)
      copy.codes = code_(coder, given, rows, store);
    if (copy.codes == nullptr && source_.is_in_memory) {
      column.is_dropped = true;
      return {};
    }
    if (copy.codes == nullptr) copy.values = store.copy_cells(column.spec.type, given.values, rows);
    if (given.present != nullptr)
      copy.present =
          static_cast<bool*>(store.copy_cells(element_type::boolean, given.present, rows));

    std::lock_guard const lock(mutex_);
    while (column.tiles.size() <= static_cast<int>(index)) column.tiles.push_back({});
    column.tiles[static_cast<int>(index)] = copy;
    if (store.bytes() > budget_) drop_all();
    return copy;
  }

  /// Gives up early on a file whose first rows show that it cannot fit.
  void expect(std::uint64_t rows_read, std::uint64_t rows_in_all) {
    if (source_.is_in_memory || rows_read < 16 * chunk_rows) return;
    double const share = static_cast<double>(rows_read) / static_cast<double>(rows_in_all);
    if (static_cast<double>(store_.as<tile_store>().bytes()) > share * static_cast<double>(budget_))
      drop_all();
  }

  /// Between passes.
  void free_if_all_dropped() {
    for (kept_column const& each : columns_) {
      if (!each.is_dropped) return;
    }
    store_ = box::make<tile_store>();
  }

 private:
  void drop_all() {
    for (kept_column& each : columns_) each.is_dropped = true;
  }

  any_source source_;
  fixed_array<kept_column> columns_;
  code_function code_;
  std::size_t budget_;
  box store_;
  std::mutex mutex_;
};

/// A kept tile as a reader gives it: with its values.
inline tile with_values(tile kept, std::size_t rows, tile_target scratch) {
  if (kept.codes == nullptr || scratch.takes_codes) return kept;
  auto* const views = static_cast<std::string_view*>(scratch.values);
  text_codes const codes = *kept.codes;
  for (std::size_t row = 0; row < rows; ++row) views[row] = codes.distinct[codes.of_row[row]];
  return {views, kept.present, kept.codes};
}

}  // namespace sinter::detail
