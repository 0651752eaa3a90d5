#pragma once

#include <sinter/core/copy_text.hpp>
#include <sinter/core/source.hpp>
#include <sinter/expr/binding.hpp>
#include <sinter/expr/row.hpp>

#include <boost/mp11/algorithm.hpp>

#include <algorithm>
#include <array>
#include <span>
#include <vector>

namespace sinter::stream::detail {

/// A chunk of rows, taken apart into the columns that a scan wants. It owns their text and items.
template <row_like Row>
class row_columns {
  using access = sinter::detail::row_access<Row>;
  static constexpr std::size_t column_count = access::schema.size();

 public:
  explicit row_columns(std::span<column_spec const> wanted) {
    for (column_spec const& spec : wanted) {
      auto const* const given = std::ranges::find(access::schema, spec.name, &column_spec::name);
      if (given == access::schema.end() || !interchangeable(given->type, spec.type))
        fail({"the source has no ", name_of(spec.type), " column '", spec.name, "'"});
      std::size_t const width = size_of(spec.type);
      std::byte* const bytes = arrays_.emplace_back(chunk_rows * (width + 1)).data();
      bool* const flags = reinterpret_cast<bool*>(bytes + chunk_rows * width);
      auto const position = static_cast<std::size_t>(given - access::schema.begin());
      targets_[position] = {bytes, given->optional ? flags : nullptr, &memory_};
      positions_.push_back(position);
      has_views_ = has_views_ || spec.type == element_type::string || is_sequence(spec.type);
    }
  }

  /// Starts a chunk. The result stores `row` as number `index`; it is a copy of all that it needs,
  /// so that a loop can keep that in registers.
  [[nodiscard]] auto start() {
    memory_.clear();
    memory_.allow(most_chunk_bytes);
    return [targets = targets_](Row const& row, std::size_t index) __attribute__((always_inline)) {
      store_all(access::addresses(row), targets, index, std::make_index_sequence<column_count>{});
    };
  }

  /// Very long rows end a chunk early, to bound the memory.
  [[nodiscard]] bool is_full() const { return memory_.is_beyond_allowance(); }

  /// How many more rows to store after `stored`, before asking that again.
  [[nodiscard]] std::size_t rows_between_looks(std::size_t stored) const {
    return has_views_ ? std::clamp<std::size_t>(stored / 4, 1, 256) : chunk_rows;
  }

  /// The `index`th wanted column, from row `first` on.
  [[nodiscard]] tile column(std::size_t index, std::size_t first) const {
    tile_target const& held = targets_[positions_[index]];
    std::size_t const width = size_of(access::schema[positions_[index]].type);
    return {static_cast<std::byte const*>(held.values) + first * width,
            held.present == nullptr ? nullptr : held.present + first};
  }

 private:
  static constexpr std::size_t most_chunk_bytes = std::size_t{32} << 20U;

  using target_list = std::array<tile_target, column_count>;

  template <std::size_t... Position>
  [[gnu::always_inline]] static void store_all(std::array<void const*, column_count> const& cells,
                                               target_list const& targets, std::size_t row,
                                               std::index_sequence<Position...> /*all*/) {
    [[maybe_unused]] bool const done[] = {
        true, (store<Position>(cells[Position], targets[Position], row), true)...};
  }

  /// A struct may have members that are not columns.
  template <std::size_t Position>
  [[gnu::always_inline]] static void store([[maybe_unused]] void const* cell,
                                           [[maybe_unused]] tile_target const& target,
                                           [[maybe_unused]] std::size_t row) {
    if constexpr (access::schema[Position].type != element_type::none) {
      using given = boost::mp11::mp_at_c<typename access::cells, Position>;
      using type = sinter::detail::element_for<access::schema[Position].type>;
      if (target.values == nullptr) return;
      sinter::detail::store_cell<type>(*static_cast<given const*>(cell), target, row);
      own(static_cast<type*>(target.values)[row], *target.memory);
    }
  }

  template <class T>
  [[gnu::always_inline]] static void own([[maybe_unused]] T& cell,
                                         [[maybe_unused]] workspace& memory) {
    if constexpr (std::is_same_v<T, std::string_view>) {
      char* const copy = memory.allocate<char>(cell.size());
      sinter::detail::copy_text(cell, copy);
      cell = {copy, cell.size()};
    } else if constexpr (sequence<T>) {
      auto* const copies = memory.allocate<sinter::item_of<T>>(cell.size());
      std::copy(cell.begin(), cell.end(), copies);
      for (auto& item : std::span(copies, cell.size())) own(item, memory);
      cell = {copies, cell.size()};
    }
  }

  std::vector<sinter::detail::buffer> arrays_;
  /// For each column of the row; empty if it is not wanted.
  target_list targets_{};
  /// For each wanted column, its place in the row.
  std::vector<std::size_t> positions_;
  bool has_views_ = false;
  workspace memory_;
};

}  // namespace sinter::stream::detail
