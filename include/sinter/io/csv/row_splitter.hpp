#pragma once

#include <sinter/io/csv/advice.hpp>
#include <sinter/io/csv/conventions.hpp>
#include <sinter/io/csv/fields.hpp>
#include <sinter/io/csv/text_chunk.hpp>

#include <algorithm>
#include <span>
#include <string>
#include <vector>

namespace sinter::detail::csv {

/// One field of each of some rows.
struct field_column {
  char const* text;
  /// The bounds of the first row's field. Each further row's are `stride` later.
  std::uint32_t const* bounds;
  std::size_t stride;
  std::size_t rows;

  [[nodiscard]] field_column field(std::size_t index) const {
    return {text, bounds + index, stride, rows};
  }
  [[nodiscard]] field_column from_row(std::size_t first) const {
    return {text, bounds + first * stride, stride, rows - first};
  }
  [[nodiscard]] std::uint32_t start(std::size_t row) const { return bounds[row * stride] + 1; }
};

/// A row that cannot be split into the header's fields.
struct row_fault {
  static constexpr std::size_t no_field = ~std::size_t{0};

  std::size_t start = 0;
  std::string cause;
  std::size_t field = no_field;
  /// Skipping the row could lose good ones.
  bool is_fatal = false;
};

/// Goes through a chunk, a batch of rows at a time.
class row_splitter {
 public:
  /// Rows whose text stays in the first-level cache while each column goes through it.
  static constexpr std::size_t batch_rows = 128;

  row_splitter(text_chunk const& chunk, csv_options const& options)
      : chunk_(chunk), options_(options), limits_(options.limits) {}

  /// To the start of a run of rows.
  void seek(std::size_t offset) { offset_ = offset; }
  [[nodiscard]] std::size_t offset() const { return offset_; }

  /// The first field of the good rows among the next `rows` or fewer. The others are `faults()`.
  field_column split(std::size_t rows) {
    faults_.clear();
    rows = index(std::min(rows, batch_rows));
    std::size_t const bytes = index_.end() - offset_;
    offset_ = index_.end();
    bool const is_short = bytes <= std::min(limits_.field_bytes, limits_.row_bytes);
    bool const is_doubted =
        !index_.strays().empty() || (chunk_.file->doubts_quotes && index_.spans_lines());
    if (is_short && !is_doubted && is_regular(rows))
      return {chunk_.text.data(), index_.bounds(), chunk_.file->fields, rows};
    return regularize(rows);
  }

  [[nodiscard]] std::span<row_fault const> faults() const { return faults_; }

 private:
  /// The index takes four bytes for each separator, so a flood of them ends the batch.
  std::size_t index(std::size_t rows) {
    std::size_t const usual = rows * chunk_.file->fields;
    auto const build = [&](std::size_t count) {
      return index_.build(chunk_.text.data(), offset_, chunk_.text.size() + 1, chunk_.file->marks,
                          count, usual + std::min(limits_.columns, chunk_.text.size()));
    };
    std::size_t const found = build(rows);
    if (found == rows) return rows;
    offset_ = chunk_.row_from(offset_);
    rows = std::max<std::size_t>(found, 1);
    if (build(rows) != rows) fail({chunk_.describe(offset_, {}, too_many_columns(limits_))});
    return rows;
  }

  [[nodiscard]] bool ends_row(std::uint32_t bound) const {
    return is_line_end(chunk_.text.data()[bound]);
  }

  /// Whether every row has just the header's fields, with no row of separators between.
  [[nodiscard]] bool is_regular(std::size_t rows) const {
    std::size_t const fields = chunk_.file->fields;
    if (index_.fields() != rows * fields || chunk_.file->marks.is_aligned) return false;
    std::uint32_t const* bounds = index_.bounds();
    for (std::size_t row = 0; row < rows; ++row, bounds += fields) {
      if (!ends_row(bounds[fields]) || first_real_field(bounds) != 0) return false;
    }
    return true;
  }

  /// Rows of separators alone have no end, so their fields come before those of the next row. That
  /// row starts in the last field which has a line end before any text.
  [[nodiscard]] std::size_t first_real_field(std::uint32_t const* bounds) const {
    std::size_t real = 0;
    for (std::size_t field = 0;; ++field) {
      for (std::uint32_t at = bounds[field] + 1; at != bounds[field + 1]; ++at) {
        char const byte = chunk_.text.data()[at];
        if (!is_blank(byte)) return real;
        if (is_line_end(byte)) real = field;
      }
    }
  }

  /// Copies the bounds of the named fields of each good row.
  [[gnu::noinline]] field_column regularize(std::size_t rows) {
    std::size_t const stride = chunk_.file->named_fields + 1;
    regular_.reserve(rows * stride * sizeof(std::uint32_t));
    field_column good{chunk_.text.data(), regular_.data<std::uint32_t>(), stride, 0};
    for (std::uint32_t const* bounds = index_.bounds(); rows != 0; --rows) {
      bounds += first_real_field(bounds);
      std::size_t count = 1;
      while (!ends_row(bounds[count])) ++count;
      if (is_within_limits(bounds, count) && is_well_formed(bounds, count)) {
        std::uint32_t* const copy = regular_.data<std::uint32_t>() + good.rows++ * stride;
        std::copy_n(bounds, std::min(stride, count + 1), copy);
        for (std::size_t absent = count + 1; absent < stride; ++absent)
          copy[absent] = bounds[count];
      }
      bounds += count;
    }
    return good;
  }

  bool is_within_limits(std::uint32_t const* bounds, std::size_t count) {
    std::size_t const bytes = bounds[count] - std::uint32_t{bounds[0] + 1};
    bool const is_small =
        count <= limits_.columns && bytes <= std::min(limits_.field_bytes, limits_.row_bytes);
    return is_small || is_large_but_allowed(bounds, count);
  }

  [[gnu::cold]] bool is_large_but_allowed(std::uint32_t const* bounds, std::size_t count) {
    std::size_t const start = std::uint32_t{bounds[0] + 1};
    auto const refuse = [&](std::string cause, std::size_t field = row_fault::no_field) {
      return note({start, std::move(cause), field, true});
    };
    if (count > limits_.columns) return refuse(too_many_columns(limits_));

    if (bounds[count] - chunk_.row_from(start) > limits_.row_bytes)
      return refuse(row_too_long(limits_, false));
    for (std::size_t field = 0; field < count; ++field) {
      if (trimmed_field(bounds + field).size() <= limits_.field_bytes) continue;
      return refuse(join({"a field is longer than ", std::to_string(limits_.field_bytes),
                          " bytes; raise .limits.field_bytes"}),
                    field);
    }
    return true;
  }

  bool is_well_formed(std::uint32_t const* bounds, std::size_t count) {
    layout const& file = *chunk_.file;
    std::uint32_t const start = bounds[0] + 1;
    auto const* const stray =
        std::lower_bound(index_.strays().begin(), index_.strays().end(), start);
    if (stray != index_.strays().end() && *stray < bounds[count]) {
      auto const field = std::upper_bound(bounds + 1, bounds + count, *stray) - (bounds + 1);
      return note({start, join({stray_text_cause, quote_advice}), static_cast<std::size_t>(field)});
    }

    if (file.doubts_quotes && index_.spans_lines() &&
        joins_whole_rows(text_of(bounds, count), file))
      return note({start, std::string(joined_rows_doubt), row_fault::no_field, true});

    // Blanks at the end of an aligned row start no field.
    if (file.marks.is_aligned && trimmed_field(bounds + count - 1).empty()) --count;
    std::size_t used = count;
    while (used > file.fields && file.marks.is_void(trimmed_field(bounds + used - 1))) --used;
    if ((count >= file.named_fields || options_.short_rows) && used <= file.fields) return true;
    return note({start, field_count_cause(count, file)});
  }

  [[nodiscard]] std::string_view trimmed_field(std::uint32_t const* bounds) const {
    return trimmed(field_between(chunk_.text.data(), bounds));
  }

  [[nodiscard]] std::string_view text_of(std::uint32_t const* bounds, std::size_t count) const {
    std::uint32_t const row[] = {bounds[0], bounds[count]};
    return field_between(chunk_.text.data(), row);
  }

  /// Returns that the row is not good.
  [[gnu::cold, gnu::noinline]] bool note(row_fault fault) {
    faults_.push_back(std::move(fault));
    return false;
  }

  text_chunk const& chunk_;
  csv_options const& options_;
  limits const& limits_;
  std::size_t offset_ = 0;
  field_index index_;
  buffer regular_;
  std::vector<row_fault> faults_;
};

/// The name of the one of `columns`, which are at the fields `field_of`, that has the fault.
[[gnu::cold]] inline std::string_view culprit_of(row_fault const& fault,
                                                 std::span<column_spec const> columns,
                                                 fixed_array<std::size_t> const& field_of) {
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (field_of[i] == fault.field) return columns[i].name;
  }
  return {};
}

}  // namespace sinter::detail::csv
