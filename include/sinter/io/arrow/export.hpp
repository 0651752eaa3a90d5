#pragma once

#include <sinter/core/flag_bits.hpp>
#include <sinter/io/arrow/data_type.hpp>
#include <sinter/io/arrow/options.hpp>
#include <sinter/io/arrow/producer.hpp>
#include <sinter/io/arrow/utf8.hpp>
#include <sinter/runtime/writer.hpp>

#include <algorithm>
#include <bit>
#include <cstring>
#include <memory>

namespace sinter {
namespace detail::arrow_io {

enum class vec_layout : bool { fixed_size_list, list };

/// Presents rows of a table as a struct array. A table has Arrow's layout, so little is copied.
class exporter {
 public:
  /// `owner` keeps the table alive. It may be null if the table outlives the arrays.
  exporter(std::shared_ptr<void const> owner, arrow_output_options const& options, vec_layout vecs)
      : owner_(std::move(owner)), options_(options), vecs_(vecs) {}

  /// The chunk may be empty.
  [[nodiscard]] typed_array batch(output_chunk const& chunk) const {
    std::vector<owned<ArrowSchema>> fields;
    array_parts parts;
    for (column_spec const& spec : chunk.table.schema()) {
      column_data const none(spec);
      column_data const& values = chunk.rows() == 0 ? none : chunk.column(fields.size());
      try {
        typed_array made = column(spec, values, {chunk.begin, chunk.end});
        fields.push_back(std::move(made.schema));
        parts.children.push_back(std::move(made.array));
      } catch (not_text const& failure) {
        fail({"row ", std::to_string(chunk.first_row + failure.row - chunk.begin), ", output '",
              spec.name, "': the text is not UTF-8, as a string must be; set .text_as_binary"});
      }
    }
    return {make_schema("+s", "", false, std::move(fields)),
            make_array(std::move(parts), chunk.rows())};
  }

 private:
  struct range {
    std::size_t begin;
    std::size_t end;

    [[nodiscard]] std::size_t size() const { return end - begin; }
  };
  struct not_text {
    std::size_t row;
  };

  /// Stands in for the buffers of an empty column, which may have none.
  alignas(64) static constexpr std::uint64_t zeros[8] = {};

  [[nodiscard]] typed_array column(column_spec const& spec, column_data const& values,
                                   range rows) const {
    array_parts parts{{}, owner_};
    std::size_t const nulls = spec.optional ? count_missing(values, rows) : 0;
    if (nulls != 0) parts.buffers[0] = values.validity_bits() + rows.begin / 8;

    std::vector<owned<ArrowSchema>> children;
    std::string format;
    if (is_sequence(spec.type)) {
      typed_array items = add_lists(values, rows, nulls, parts, format);
      children.push_back(std::move(items.schema));
      parts.children.push_back(std::move(items.array));
    } else {
      format = format_of(spec.type);
      add_values(values, rows, parts);
    }
    return {make_schema(std::move(format), spec.name, spec.optional, std::move(children)),
            make_array(std::move(parts), rows.size(), nulls)};
  }

  [[nodiscard]] std::string format_of(element_type type) const {
    if (type == element_type::boolean) return "b";
    if (type == element_type::string) return options_.text_as_binary ? "Z" : "U";
    if (is_time(type))
      return join(
          {"ts", unit_letters.substr(distance_from(element_type::time_s, type), 1), ":UTC"});
    return std::string(number_letters.substr(distance_from(element_type::int8, type), 1));
  }

  /// `rows` starts on a byte of the validity bits.
  static std::size_t count_missing(column_data const& values, range rows) {
    std::size_t missing = 0;
    std::size_t row = rows.begin;
    for (std::uint64_t word = 0; row + 64 <= rows.end; row += 64) {
      std::memcpy(&word, values.validity_bits() + row / 8, sizeof word);
      missing += static_cast<std::size_t>(std::popcount(~word));
    }
    for (; row < rows.end; ++row) missing += values.present(row) ? 0 : 1;
    return missing;
  }

  void add_values(column_data const& values, range rows, array_parts& parts) const {
    if (rows.size() == 0) {
      parts.buffers.resize(values.holds_text() ? 3 : 2, zeros);
    } else if (values.type() == element_type::boolean) {
      pack_flags(values.values<bool>() + rows.begin, rows.size(),
                 parts.add_buffer<std::uint8_t>(rows.size() / 8 + 1));
    } else {
      parts.buffers.push_back(values.value_at(rows.begin));
      if (!values.holds_text()) return;
      parts.buffers.push_back(values.text_bytes());
      if (!options_.text_as_binary) check_text(values, rows);
    }
  }

  /// Consumers trust the type, and some have undefined behaviour on a string that is not UTF-8.
  static void check_text(column_data const& values, range rows) {
    constexpr std::size_t step = 64;
    auto const* const offsets = values.values<std::uint64_t>();
    for (std::size_t first = rows.begin; first < rows.end; first += step) {
      std::size_t const end = std::min(first + step, rows.end);
      if (is_ascii({values.text_bytes() + offsets[first], offsets[end] - offsets[first]})) continue;
      for (std::size_t row = first; row < end; ++row) {
        if (!is_utf8(values.text(row))) throw not_text{row};
      }
    }
  }

  /// Returns the child array.
  typed_array add_lists(column_data const& values, range rows, std::size_t nulls,
                        array_parts& parts, std::string& format) const {
    std::uint64_t const* const offsets =
        rows.size() == 0 ? zeros : values.values<std::uint64_t>() + rows.begin;
    range const used{offsets[0], offsets[rows.size()]};
    try {
      if (is_vec(values.type()) && vecs_ == vec_layout::fixed_size_list) {
        std::size_t const width = used.size() / std::max<std::size_t>(rows.size() - nulls, 1);
        format = join({"+w:", std::to_string(width)});
        return nulls == 0 ? items(values.items(), used) : padded_items(values, rows, width);
      }
      format = "+L";
      if (used.begin == 0) {
        parts.buffers.push_back(offsets);
      } else {
        auto* const from_zero = parts.add_buffer<std::uint64_t>(rows.size() + 1);
        for (std::size_t i = 0; i <= rows.size(); ++i) from_zero[i] = offsets[i] - used.begin;
      }
      return items(values.items(), used);
    } catch (not_text const& item) {
      auto const* const after = std::upper_bound(offsets, offsets + rows.size(), item.row);
      throw not_text{rows.begin + static_cast<std::size_t>(after - offsets) - 1};
    }
  }

  [[nodiscard]] typed_array items(column_data const& values, range used) const {
    array_parts parts{{}, owner_};
    add_values(values, used, parts);
    // Nullable, as other libraries' items are, so that the types compare equal.
    return {make_schema(format_of(values.type()), "item", true),
            make_array(std::move(parts), used.size())};
  }

  /// A null row of a fixed-size list has items too, which a table does not hold.
  [[nodiscard]] typed_array padded_items(column_data const& values, range rows,
                                         std::size_t width) const {
    column_data const& given = values.items();
    auto const* const offsets = values.values<std::uint64_t>();
    if (given.holds_text() && !options_.text_as_binary)
      check_text(given, {offsets[rows.begin], offsets[rows.end]});

    auto const padded = std::make_shared<column_data>(column_spec{"", given.type()});
    padded->reserve(rows.size() * width, 0);
    // Zero bytes are the zero of any type, and empty text.
    std::vector<std::string_view> const blank(width);
    std::vector<std::string_view> scratch(width);
    for (std::size_t row = rows.begin; width != 0 && row < rows.end; ++row) {
      tile const cell = values.present(row) ? given.read(offsets[row], width, {scratch.data()})
                                            : tile{blank.data()};
      padded->write((row - rows.begin) * width, cell, width);
    }
    return exporter(padded, options_, vecs_).items(*padded, {0, rows.size() * width});
  }

  std::shared_ptr<void const> owner_;
  arrow_output_options options_;
  vec_layout vecs_;
};

inline typed_array export_table(std::shared_ptr<table_data const> const& table,
                                arrow_output_options const& options) {
  return exporter(table, options, vec_layout::fixed_size_list).batch({*table, 0, table->rows()});
}

template <class Features>
std::shared_ptr<table_data const> shared_data(basic_table<Features>&& table) {
  return std::make_shared<table_data const>(std::move(table.data()));
}

template <class Table>
  requires std::same_as<decltype(std::declval<Table const&>().data()), table_data const&>
std::shared_ptr<table_data const> shared_data(std::shared_ptr<Table> const& table) {
  return {table, &table->data()};
}

}  // namespace detail::arrow_io

/// A table that Arrow's consumer can keep alive: one that is moved, or a `std::shared_ptr` to one,
/// which must then not be refilled.
template <class Table>
concept exportable =
    requires(Table&& table) { detail::arrow_io::shared_data(std::forward<Table>(table)); };

namespace mistakes {

template <class Given>
struct not_exportable {
  static_assert(accepts_type<Given>,
                "sinter: to_arrow takes a table that it can keep; pass std::move(table), or a "
                "std::shared_ptr to the table");
};

}  // namespace mistakes

template <class Given, class... Structs>
  requires(!exportable<Given>)
auto to_arrow(Given&& /*given*/, Structs*... /*structs*/)
    -> std::conditional_t<reported<std::remove_cvref_t<Given>>, invalid,
                          mistake<mistakes::not_exportable<Given>>> {
  return {};
}

/// Fills `schema` and `array` with the table as a struct array. The caller must release them.
template <exportable Table>
void to_arrow(Table&& table, ArrowSchema* schema, ArrowArray* array,
              arrow_output_options const& options = {}) {
  using namespace detail::arrow_io;
  typed_array made = export_table(shared_data(std::forward<Table>(table)), options);
  *schema = made.schema.give_away();
  *array = made.array.give_away();
}

/// The same as a stream of one batch.
template <exportable Table>
void to_arrow(Table&& table, ArrowArrayStream* stream, arrow_output_options const& options = {}) {
  using namespace detail::arrow_io;
  *stream = make_stream(export_table(shared_data(std::forward<Table>(table)), options));
}

}  // namespace sinter
