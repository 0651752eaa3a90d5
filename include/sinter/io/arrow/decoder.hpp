#pragma once

#include <sinter/core/sequence.hpp>
#include <sinter/core/tile.hpp>
#include <sinter/core/workspace.hpp>
#include <sinter/io/arrow/numbers.hpp>
#include <sinter/io/arrow/options.hpp>

namespace sinter::detail::arrow_io {

/// Turns slices of arrays into the values of tiles. Text and lists point into the arrays. What has
/// to be made lives until `clear`.
class decoder {
 public:
  explicit decoder(arrow_options const& options) : drop_null_items_(options.drop_null_items) {}

  void clear() { memory_.clear(); }

  /// Leaves out the work that a tile's readers do not need.
  void allow_for(tile_target const& target) {
    skips_items_ = target.takes_sizes;
    skips_missing_ = target.skips_missing;
  }

  /// Those of the text that was read last, if it had a small dictionary.
  text_codes const* take_codes() { return std::exchange(codes_, nullptr); }

  /// Returns the values, which are in `target` unless the array's own will do. A null `target`
  /// stands for memory of the decoder's.
  void const* read(data_type const& type, array_slice const& slice, element_type wanted,
                   presence& present, void* target) {
    if (target == nullptr) target = room_for(slice.rows, size_of(wanted));
    if (!can_read(type, wanted)) return read_missing(type, slice, wanted, present, target);
    check_shape(type, slice);
    present.remove_nulls(slice);
    if (type.kind == layout::dictionary) return look_up(type, slice, wanted, present, target);
    if (type.is_list()) return read_lists(type, slice, wanted, present, target);
    if (type.is_text()) {
      return read_text(type, slice, slice.rows, present, target,
                       [](std::size_t row) { return row; });
    }
    stored_values const stored{type, fixed_width_values(type, slice), slice.rows};
    if (skips_missing_ && is_usable_as(stored, wanted)) return stored.values;
    return convert_values(stored, wanted, present, target);
  }

  /// For rows of another type, which will do if none has a value. pandas and Polars have to guess
  /// the type of such a column, and pandas may fill it with NaN.
  void* read_missing(data_type const& type, array_slice const& slice, element_type wanted,
                     presence& present, void* target) {
    check_shape(type, slice);
    bool const is_coded = type.kind == layout::dictionary;
    if ((is_coded ? type.inner[0] : type).kind != layout::null) {
      if (type.kind != layout::indirect) present.remove_nulls(slice);
      if (is_coded && type.inner[0].kind != layout::indirect) find_entries(type, slice, present);
      for (std::size_t row = 0; row < slice.rows; ++row) {
        if (present.has(row) && !is_nan_at(type, slice, row))
          throw bad_value{.row = row, .has_wrong_type = true};
      }
    }
    present.remove_all();
    return std::memset(target, 0, slice.rows * size_of(wanted));
  }

 private:
  void* room_for(std::size_t count, std::size_t width) {
    return memory_.allocate<std::uint64_t>((count * width + 7) / 8);
  }

  void const* fixed_width_values(data_type const& type, array_slice const& slice) {
    if (type.kind != layout::boolean)
      return static_cast<char const*>(slice.buffer(1)) + slice.start() * type.width;
    bool* const flags = memory_.allocate<bool>(slice.rows);
    expand_bits(slice.buffer(1), slice.start(), slice.rows, flags);
    return flags;
  }

  template <class PlaceOf>
  static void* read_text(data_type const& type, array_slice const& slice, std::size_t rows,
                         presence const& present, void* target, PlaceOf place_of) {
    auto* const views = static_cast<std::string_view*>(target);
    with_text_of(type, slice, [=, flags = present.flags()](auto const text_at) {
      if (flags == nullptr) {
        for (std::size_t row = 0; row < rows; ++row) views[row] = text_at(place_of(row), row);
        return;
      }
      // Which rows are missing cannot be predicted, so the others are listed first.
      std::fill_n(views, rows, "");
      for (std::size_t first = 0; first < rows; first += 256) {
        std::size_t listed[256];
        std::size_t count = 0;
        for (std::size_t row = first; row < std::min(first + 256, rows); count += flags[row++])
          listed[count] = row;
        for (std::size_t const row : std::span(listed, count))
          views[row] = text_at(place_of(row), row);
      }
    });
    return target;
  }

  /// The index of each row's entry in the dictionary. A row whose entry is null becomes missing.
  std::uint64_t const* find_entries(data_type const& type, array_slice const& slice,
                                    presence& present) {
    array_slice const entries = whole(*slice.array->dictionary);
    check_shape(type.inner[0], entries);
    indices_.reserve(slice.rows * sizeof(std::uint64_t));
    auto* const indices = indices_.data<std::uint64_t>();
    read_indices(type, slice, present, indices);
    // A top bit marks an index that is too large, which vectorises where a comparison does not.
    std::uint64_t marks = 0;
    for (std::size_t row = 0; row < slice.rows; ++row)
      marks |= indices[row] | (entries.rows - 1 - indices[row]);
    for (std::size_t row = 0; marks >> 63U != 0 && row < slice.rows; ++row) {
      if (indices[row] >= entries.rows && present.has(row))
        fail_as_malformed(row, "an index is outside the dictionary");
    }
    for (std::size_t row = 0; entries.validity() != nullptr && row < slice.rows; ++row) {
      if (present.has(row) && entries.is_null(indices[row])) present.remove(row);
    }
    return indices;
  }

  /// Only the entries in use are read, so a large dictionary costs no more than a small one.
  void const* look_up(data_type const& type, array_slice const& slice, element_type wanted,
                      presence& present, void* target) {
    data_type const& entry = type.inner[0];
    array_slice const entries = whole(*slice.array->dictionary);
    std::uint64_t const* const indices = find_entries(type, slice, present);
    if (entry.is_text() && are_worth_coding(entries.rows + 1, slice.rows))
      return read_coded(entry, entries, {indices, slice.rows}, present, target);
    if (entry.is_text()) {
      return read_text(entry, entries, slice.rows, present, target,
                       [indices](std::size_t row) { return indices[row]; });
    }

    auto* const gathered = static_cast<char*>(room_for(slice.rows, entry.width));
    for (std::size_t row = 0; row < slice.rows; ++row) {
      void const* const value =
          present.has(row) ? fixed_width_values(entry, {entries.array, indices[row], 1}) : zeros;
      std::memcpy(gathered + row * entry.width, value, entry.width);
    }
    return convert_values({entry, gathered, slice.rows}, wanted, present, target);
  }

  /// Code 0 stands for a missing value.
  void* read_coded(data_type const& entry, array_slice const& entries,
                   std::span<std::uint64_t const> indices, presence const& present, void* target) {
    auto* const distinct = memory_.allocate<std::string_view>(entries.rows + 1);
    distinct[0] = "";
    with_text_of(entry, entries, [&](auto const text_at) {
      for (std::size_t i = 0; i < entries.rows; ++i)
        distinct[i + 1] = entries.is_null(i) ? "" : text_at(i, 0);
    });
    auto* const of_row = memory_.allocate<std::uint16_t>(indices.size());
    for (std::size_t row = 0; row < indices.size(); ++row)
      of_row[row] = static_cast<std::uint16_t>(indices[row] + 1);
    if (bool const* const flags = present.flags()) {
      for (std::size_t row = 0; row < indices.size(); ++row)
        of_row[row] = static_cast<std::uint16_t>(of_row[row] * load<std::uint8_t>(flags, row));
    }
    auto* const views = static_cast<std::string_view*>(target);
    for (std::size_t row = 0; row < indices.size(); ++row) views[row] = distinct[of_row[row]];
    codes_ = new (memory_.allocate<text_codes>(1)) text_codes{{distinct, entries.rows + 1}, of_row};
    return target;
  }

  /// A negative index becomes a huge one.
  void read_indices(data_type const& type, array_slice const& slice, presence const& present,
                    std::uint64_t* indices) {
    if (type.stored < element_type::int8 || type.stored > element_type::uint64)
      fail_as_malformed(0, "its indices are not integers");
    void const* const stored = fixed_width_values(type, slice);
    visit_scalar(type.stored, [&]<class T>(found<T>) {
      if constexpr (integer<T>) {
        using wide = std::conditional_t<std::same_as<T, std::uint64_t>, T, std::int64_t>;
        copy_present<T>(stored, present.flags(), 0, slice.rows, reinterpret_cast<wide*>(indices));
      }
    });
  }

  static array_slice items_of(data_type const& type, array_slice const& lists, std::size_t row) {
    ArrowArray const* const items = lists.array->children[0];
    std::size_t const at = lists.start() + row;
    if (type.kind == layout::fixed_list) return {items, at * type.width, type.width};
    auto const number = [&](std::int64_t buffer, std::size_t index) -> std::int64_t {
      return type.width == 4 ? load<std::int32_t>(lists.buffer(buffer), index)
                             : load<std::int64_t>(lists.buffer(buffer), index);
    };
    std::int64_t const begin = number(1, at);
    bool const is_view = type.kind == layout::list_view;
    std::int64_t const end_or_size = is_view ? number(2, at) : number(1, at + 1);
    if (begin < 0 || end_or_size < (is_view ? 0 : begin))
      fail_as_malformed(row, "its offsets go backwards");
    return {items, static_cast<std::size_t>(begin),
            static_cast<std::size_t>(end_or_size - (is_view ? 0 : begin))};
  }

  /// Items are read in runs of lists that follow each other. A null list may cover items that mean
  /// nothing, and those are never looked at.
  void* read_lists(data_type const& type, array_slice const& slice, element_type wanted,
                   presence const& present, void* target) {
    if (present.flags() == nullptr && read_plain_lists(type, slice, wanted, target)) return target;
    ranges_.resize(slice.rows);
    for (std::size_t row = 0; row < slice.rows; ++row)
      ranges_[row] = present.has(row) ? items_of(type, slice, row) : array_slice{};
    for (std::size_t first = 0, end = 0; first < slice.rows; first = end) {
      array_slice run = ranges_[first];
      for (end = first + 1; end < slice.rows; ++end) {
        array_slice const& next = ranges_[end];
        if (run.rows == 0) run = {next.array, next.first, 0};
        if (next.rows != 0 && next.first != run.first + run.rows) break;
        run.rows += next.rows;
      }
      read_run(type.inner[0], run, wanted, {first, end}, target);
    }
    return target;
  }

  /// The usual case: all lists follow each other, and no item is null. False if
  /// that is not so, or if anything is amiss.
  bool read_plain_lists(data_type const& type, array_slice const& slice, element_type wanted,
                        void* target) {
    data_type const& item = type.inner[0];
    if (type.kind == layout::list_view || slice.rows == 0) return false;
    // Numbers are still read, since they cost little and may not fit their type.
    bool const is_skipped = skips_items_ && item.is_text();
    array_slice all{};
    char const* items = nullptr;
    try {
      all = items_of(type, slice, 0);
      array_slice const last = items_of(type, slice, slice.rows - 1);
      if (last.first + last.rows <= all.first) return false;
      all.rows = last.first + last.rows - all.first;
      check_shape(item, all);
      if (!can_read(item, item_type(wanted)) || all.validity() != nullptr) return false;
      if (!is_skipped) {
        presence present(memory_.allocate<bool>(all.rows), all.rows);
        items = static_cast<char const*>(read(item, all, item_type(wanted), present, nullptr));
        if (present.flags() != nullptr) return false;
      }
    } catch (bad_value const&) {
      return false;
    }

    std::size_t const width = is_skipped ? 0 : size_of(item_type(wanted));
    auto const cut = [=, rows = slice.rows](auto start_of) {
      // A top bit marks a negative start or size, which vectorises where a comparison does not.
      std::size_t marks = 0;
      for (std::size_t row = 0; row < rows; ++row) {
        auto const end = static_cast<std::size_t>(start_of(row + 1));
        marks |= end | (end - static_cast<std::size_t>(start_of(row)));
      }
      if (marks >> 63U != 0) return false;
      auto* __restrict const cells = static_cast<untyped_items*>(target);
      for (std::size_t row = 0; row < rows; ++row) {
        auto const begin = static_cast<std::size_t>(start_of(row));
        cells[row].first = items + (begin - all.first) * width;
        cells[row].count = static_cast<std::size_t>(start_of(row + 1)) - begin;
      }
      return true;
    };
    std::size_t const start = slice.start();
    if (type.kind == layout::fixed_list)
      return cut([=, size = type.width](std::size_t row) { return (start + row) * size; });
    void const* const offsets = slice.buffer(1);
    if (type.width == 4)
      return cut([=](std::size_t row) { return load<std::int32_t>(offsets, start + row); });
    return cut([=](std::size_t row) { return load<std::int64_t>(offsets, start + row); });
  }

  struct row_range {
    std::size_t first;
    std::size_t end;
  };

  void read_run(data_type const& item, array_slice const& run, element_type wanted, row_range rows,
                void* target) {
    std::size_t const width = size_of(item_type(wanted));
    char const* items = nullptr;
    bool const* flags = nullptr;
    try {
      if (run.rows != 0) {
        check_shape(item, run);
        presence present(memory_.allocate<bool>(run.rows), run.rows);
        items = static_cast<char const*>(read(item, run, item_type(wanted), present, nullptr));
        flags = present.flags();
      }
    } catch (bad_value& failure) {
      std::size_t row = rows.first;
      for (; failure.row >= ranges_[row].rows; ++row) failure.row -= ranges_[row].rows;
      failure.row = row;
      throw;
    }

    for (std::size_t row = rows.first, at = 0; row < rows.end; at += ranges_[row++].rows) {
      untyped_items cell{items + at * width, ranges_[row].rows};
      if (flags != nullptr && std::memchr(flags + at, 0, cell.count) != nullptr) {
        cell = without_nulls(cell, flags + at, wanted, row);
      }
      static_cast<untyped_items*>(target)[row] = cell;
    }
  }

  untyped_items without_nulls(untyped_items cell, bool const* flags, element_type wanted,
                              std::size_t row) {
    if (is_vec(wanted)) throw bad_value{row, "an item is null, which a vec cannot hold"};
    if (!drop_null_items_) {
      throw bad_value{row,
                      "an item of the list is null; set .drop_null_items to leave such items out"};
    }
    std::size_t const width = size_of(item_type(wanted));
    auto* const kept = static_cast<char*>(room_for(cell.count, width));
    std::size_t count = 0;
    for (std::size_t i = 0; i < cell.count; ++i) {
      if (flags[i])
        std::memcpy(kept + count++ * width, static_cast<char const*>(cell.first) + i * width,
                    width);
    }
    return {kept, count};
  }

  static constexpr char zeros[sizeof(__int128_t)] = {};

  bool drop_null_items_;
  bool skips_items_ = false;
  bool skips_missing_ = false;
  workspace memory_;
  buffer indices_;
  text_codes const* codes_ = nullptr;
  /// The items of each list that is being read.
  std::vector<array_slice> ranges_;
};

}  // namespace sinter::detail::arrow_io
