#pragma once

#include <sinter/core/buffer.hpp>
#include <sinter/core/copy_text.hpp>
#include <sinter/core/element.hpp>
#include <sinter/core/flag_bits.hpp>
#include <sinter/core/tile.hpp>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <memory>

namespace sinter::detail {

/// One column in Arrow's layout: values, or 64-bit offsets into text or into a column of items; and
/// validity bits if it is optional. Booleans take a byte each. The table knows how many rows are in
/// use.
class column_data {
 public:
  explicit column_data(column_spec const& spec) : type_(spec.type), optional_(spec.optional) {
    if (is_sequence(type_))
      items_ = std::make_unique<column_data>(column_spec{"", item_type(type_)});
  }

  [[nodiscard]] element_type type() const { return type_; }
  [[nodiscard]] bool holds_text() const { return type_ == element_type::string; }
  /// Its values are offsets, one more than there are rows.
  [[nodiscard]] bool is_ragged() const { return holds_text() || is_sequence(type_); }
  /// Those of a list or vec. A missing row has none.
  [[nodiscard]] column_data const& items() const { return *items_; }
  [[nodiscard]] std::uint8_t const* validity_bits() const { return validity_.data<std::uint8_t>(); }
  [[nodiscard]] char const* text_bytes() const { return text_.data<char>(); }

  /// Makes room for `rows` in whole blocks, and keeps the first `used`. True if that took new
  /// memory.
  bool reserve(std::size_t rows, std::size_t used) {
    std::size_t const before = values_.capacity();
    std::size_t const padded = padded_to_blocks(rows) + 1;
    values_.reserve(bytes_for(rows), used == 0 ? 0 : (used + (is_ragged() ? 1 : 0)) * width());
    if (optional_) validity_.reserve(padded / 8 + 1, (used + 7) / 8);
    return values_.capacity() != before;
  }

  [[nodiscard]] std::size_t held_bytes() const {
    return values_.capacity() + validity_.capacity() + text_.capacity() +
           (items_ ? items_->held_bytes() : 0);
  }
  /// What the values of so many rows need.
  [[nodiscard]] std::size_t bytes_for(std::size_t rows) const {
    return (padded_to_blocks(rows) + 1) * width();
  }
  [[nodiscard]] bool has_room_for(std::size_t rows) const {
    return values_.capacity() >= bytes_for(rows);
  }
  /// Drops the values, and puts later ones in `memory`.
  void keep_values_in(buffer memory) { values_ = std::move(memory); }

  /// Takes the page faults for the rows from `first` up to `end` now.
  void touch(std::size_t first, std::size_t end) { values_.touch(first * width(), end * width()); }

  template <class T>
  [[nodiscard]] T const* values() const {
    return values_.data<T const>();
  }
  [[nodiscard]] void* value_at(std::size_t row) const { return values_.data() + row * width(); }
  [[nodiscard]] bool present(std::size_t row) const {
    return !optional_ || (validity_.data<std::uint8_t>()[row / 8] >> (row % 8) & 1) != 0;
  }
  [[nodiscard]] std::string_view text(std::size_t row) const {
    auto const* const offsets = values<std::uint64_t>();
    return {text_.data<char const>() + offsets[row], offsets[row + 1] - offsets[row]};
  }

  /// Stores a tile at row `first`. Threads may write apart at multiples of 8 rows, but text and
  /// lists must be written in order.
  void write(std::size_t first, tile const& source, std::size_t rows) {
    if (holds_text()) {
      write_text(first, source, rows);
    } else if (is_ragged()) {
      write_items(first, source, rows);
    } else if (source.values != value_at(first)) {
      std::memcpy(value_at(first), source.values, rows * width());
    }
    if (optional_) write_validity(first, source.present, rows);
  }

  /// Whether each row has as many numbers as any other, so that its place is known beforehand.
  [[nodiscard]] bool is_dense() const {
    return is_vec(type_) && !optional_ && !items_->holds_text();
  }

  [[nodiscard]] bool is_written_in_order() const { return is_ragged() && !is_dense(); }

  /// For a dense column with room for `rows`, which are to have `width` items each.
  void reserve_dense(std::size_t rows, std::size_t width) {
    items_->reserve(rows * width, 0);
    values_.data<std::uint64_t>()[0] = 0;
  }

  /// `write` after that, in any order. False if a row has another width.
  [[nodiscard]] bool write_dense(std::size_t first, tile const& source, std::size_t rows,
                                 std::size_t width) {
    auto const* const views = static_cast<untyped_items const*>(source.values);
    auto* const ends = values_.data<std::uint64_t>() + first + 1;
    std::size_t differences = 0;
    for (std::size_t i = 0; i < rows; ++i) {
      ends[i] = (first + i + 1) * width;
      differences |= views[i].count ^ width;
    }
    if (differences != 0) return false;
    std::size_t const size = size_of(items_->type_);
    auto* next = static_cast<char*>(items_->value_at(first * width));
    for (std::size_t i = 0; i < rows && width != 0;) {
      untyped_items run;
      while (i < rows && extend(run, views[i], size)) ++i;
      next = copy_text({static_cast<char const*>(run.first), run.count * size}, next);
    }
    return true;
  }

  /// Stores the first `rows` of another column at row `first`, in order. `growth` is how many times
  /// larger this column is expected to become, which saves moving its text again and again.
  void append(std::size_t first, column_data const& from, std::size_t rows, double growth) {
    if (is_ragged()) {
      append_ragged(first, from, rows, growth);
    } else if (rows != 0) {
      std::memcpy(value_at(first), from.value_at(0), rows * width());
    }
    if (!optional_) return;
    if (first % 8 == 0) {
      std::memcpy(validity_.data() + first / 8, from.validity_bits(), (rows + 7) / 8);
      return;
    }
    bool flags[1024];
    for (std::size_t done = 0; done < rows; done += sizeof flags) {
      std::size_t const count = std::min(sizeof flags, rows - done);
      for (std::size_t i = 0; i < count; ++i) flags[i] = from.present(done + i);
      write_validity(first + done, flags, count);
    }
  }

  [[nodiscard]] tile read(std::size_t first, std::size_t rows, tile_target scratch) const {
    for (std::size_t i = 0; optional_ && i < rows; ++i) scratch.present[i] = present(first + i);
    bool const* const flags = optional_ ? scratch.present : nullptr;
    if (!is_ragged()) return {value_at(first), flags};
    if (!holds_text()) return {read_items(first, rows, scratch), flags};
    auto* const views = static_cast<std::string_view*>(scratch.values);
    for (std::size_t i = 0; i < rows; ++i) views[i] = text(first + i);
    return {views, flags};
  }

 private:
  [[nodiscard]] std::size_t width() const {
    return is_ragged() ? sizeof(std::uint64_t) : size_of(type_);
  }

  template <class View, class SizeOf>
  std::uint64_t const* write_offsets(std::size_t first, tile const& source, std::size_t rows,
                                     SizeOf size_of_cell) {
    auto const* const views = static_cast<View const*>(source.values);
    auto* const offsets = values_.data<std::uint64_t>() + first;
    if (first == 0) offsets[0] = 0;
    // Locals, since the compiler must assume that each store changes whatever is in memory.
    bool const* const present = optional_ ? source.present : nullptr;
    std::uint64_t end = offsets[0];
    for (std::size_t i = 0; i < rows; ++i) {
      std::uint64_t const size = size_of_cell(views[i]);
      end += present == nullptr ? size : size * std::uint64_t{present[i]};
      offsets[i + 1] = end;
    }
    return offsets;
  }

  void append_ragged(std::size_t first, column_data const& from, std::size_t rows, double growth) {
    auto const* const given = from.values<std::uint64_t>();
    auto* const offsets = values_.data<std::uint64_t>() + first;
    std::uint64_t const used = first == 0 ? 0 : offsets[0];
    for (std::size_t i = 0; i <= rows; ++i) offsets[i] = used + given[i];
    std::uint64_t const end = offsets[rows];
    // Early rows may be unlike the rest, so they are trusted only so far.
    auto const expected =
        static_cast<std::size_t>(static_cast<double>(end) * std::clamp(1.1 * growth, 1.0, 64.0));
    if (holds_text()) {
      if (end >= text_.capacity()) text_.reserve(expected + 1, used);
      std::memcpy(text_.data() + used, from.text_bytes(), given[rows]);
    } else {
      if ((padded_to_blocks(end) + 1) * items_->width() > items_->values_.capacity())
        items_->reserve(expected, used);
      items_->append(used, *from.items_, given[rows], growth);
    }
  }

  void write_text(std::size_t first, tile const& source, std::size_t rows) {
    auto const* const views = static_cast<std::string_view const*>(source.values);
    auto const* const offsets = write_offsets<std::string_view>(
        first, source, rows, [](std::string_view view) { return view.size(); });
    text_.reserve(offsets[rows] + 1, offsets[0]);
    char* const text = text_.data<char>();
    if (lie_end_to_end(views, offsets, rows)) {
      std::memcpy(text + offsets[0], views[0].data(), offsets[rows] - offsets[0]);
      return;
    }
    for (std::size_t i = 0; i < rows; ++i)
      copy_text({views[i].data(), offsets[i + 1] - offsets[i]}, text + offsets[i]);
  }

  /// As text from another table, or from Arrow, does.
  static bool lie_end_to_end(std::string_view const* views, std::uint64_t const* offsets,
                             std::size_t rows) {
    if (rows == 0 || offsets[1] == offsets[0]) return false;
    auto const start = [&](std::size_t i) {
      return reinterpret_cast<std::uintptr_t>(views[i].data()) - offsets[i];
    };
    for (std::size_t i = 1; i < rows; ++i) {
      if (start(i) != start(0) && offsets[i + 1] != offsets[i]) return false;
    }
    return true;
  }

  void write_items(std::size_t first, tile const& source, std::size_t rows) {
    auto const* const views = static_cast<untyped_items const*>(source.values);
    auto const* const offsets = write_offsets<untyped_items>(
        first, source, rows, [](untyped_items const& view) { return view.count; });
    items_->reserve(offsets[rows], offsets[0]);
    if (offsets[0] == 0 && items_->holds_text()) items_->write_text(0, {}, 0);
    std::size_t const size = size_of(items_->type_);
    for (std::size_t i = 0; i < rows;) {
      untyped_items run;
      while (i < rows && extend(run, {views[i].first, offsets[i + 1] - offsets[i]}, size)) ++i;
      if (run.count != 0) items_->write(offsets[i] - run.count, {run.first}, run.count);
    }
  }

  [[nodiscard]] void const* read_items(std::size_t first, std::size_t rows,
                                       tile_target scratch) const {
    auto const* const offsets = values<std::uint64_t>() + first;
    std::size_t const count = offsets[rows] - offsets[0];
    tile_target space;
    if (items_->holds_text()) space.values = scratch.memory->allocate<std::string_view>(count);
    auto const* const all =
        static_cast<std::byte const*>(items_->read(offsets[0], count, space).values);
    auto* const views = static_cast<untyped_items*>(scratch.values);
    for (std::size_t i = 0; i < rows; ++i) {
      views[i] = {all + (offsets[i] - offsets[0]) * size_of(items_->type_),
                  offsets[i + 1] - offsets[i]};
    }
    return views;
  }

  void write_validity(std::size_t first, bool const* flags, std::size_t rows) {
    auto* const bytes = validity_.data<std::uint8_t>();
    std::size_t i = 0;
    for (std::size_t row = first; i < rows && row % 8 != 0; ++row)
      bytes[row / 8] =
          static_cast<std::uint8_t>(bytes[row / 8] | unsigned{flags[i++]} << (row % 8));
    pack_flags(flags + i, rows - i, bytes + (first + i) / 8);
  }

  element_type type_;
  bool optional_;
  buffer values_;
  buffer validity_;
  buffer text_;
  std::unique_ptr<column_data> items_;
};

}  // namespace sinter::detail
