#pragma once

#include <sinter/io/csv/column_parser.hpp>
#include <sinter/io/csv/cutter.hpp>

#include <string>
#include <vector>

namespace sinter::detail::csv {

/// Turns a chunk of text into tiles. Of several faults, it reports the one in the earliest row.
class tile_parser {
 public:
  tile_parser(std::span<column_spec const> wanted, csv_options const& options)
      : row_starts_(tile_rows * sizeof(std::uint32_t)) {
    columns_.reserve(wanted.size());
    for (column_spec const& spec : wanted) columns_.emplace_back(spec, options);
  }

  /// The chunk to fill; parsing starts again at its beginning.
  text_chunk& restart() {
    offset_ = 0;
    return chunk_;
  }

  void parse_tile(std::size_t rows) {
    for (std::size_t first = 0; first < rows; first += batch_rows)
      parse_batch(first, std::min(batch_rows, rows - first));
  }

  [[nodiscard]] tile column(std::size_t index) const { return columns_[index].values(); }
  [[nodiscard]] std::string locate(std::size_t row) const {
    return chunk_.place(row_starts_.data<std::uint32_t>()[row]);
  }

 private:
  /// Rows whose text stays in the first-level cache while each column goes through it.
  static constexpr std::size_t batch_rows = 128;

  void parse_batch(std::size_t first, std::size_t rows) {
    layout& file = *chunk_.file;
    index_.build(chunk_.text.data(), offset_, chunk_.text.size() + 1, file.separator, rows);
    offset_ = index_.end();

    field_column fields{chunk_.text.data(), index_.bounds(), file.fields, rows};
    std::string problem;
    if (!is_regular(rows)) fields = regularize(rows, problem);
    for (std::size_t row = 0; row < std::min(rows, fields.rows + 1); ++row) {
      row_starts_.data<std::uint32_t>()[first + row] = fields.bounds[row * fields.stride] + 1;
    }

    std::string_view culprit;
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      field_column column = fields;
      column.bounds += file.field_of[i];
      std::size_t const good = columns_[i].parse(column, first, file, problem);
      if (good < fields.rows) culprit = columns_[i].name();
      fields.rows = good;
    }
    if (fields.rows == rows) return;
    fail({locate(first + fields.rows), culprit.empty() ? "" : join({", column '", culprit, "'"}),
          ": ", problem});
  }

  [[nodiscard]] bool ends_row(std::uint32_t bound) const {
    return chunk_.text.data()[bound] != chunk_.file->separator;
  }

  /// Whether every row has just the header's fields, with no row of separators between.
  [[nodiscard]] bool is_regular(std::size_t rows) const {
    std::size_t const fields = chunk_.file->fields;
    if (index_.fields() != rows * fields) return false;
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
        if (byte == '\n' || byte == '\r') real = field;
      }
    }
  }

  /// Copies the bounds of the named fields of each row, up to the first row that has too few
  /// fields, or text past the last.
  [[gnu::noinline]] field_column regularize(std::size_t rows, std::string& problem) {
    layout const& file = *chunk_.file;
    std::size_t const stride = file.named_fields + 1;
    regular_.reserve(rows * stride * sizeof(std::uint32_t));
    field_column fields{chunk_.text.data(), regular_.data<std::uint32_t>(), stride, 0};

    for (std::uint32_t const* bounds = index_.bounds(); fields.rows < rows; ++fields.rows) {
      bounds += first_real_field(bounds);
      std::size_t count = 1;
      while (!ends_row(bounds[count])) ++count;
      std::copy_n(bounds, std::min(stride, count + 1),
                  regular_.data<std::uint32_t>() + fields.rows * stride);

      std::size_t used = count;
      while (used > file.fields && is_void(field_text::between(fields.text, bounds + used - 1)))
        --used;
      if (count < file.named_fields || used > file.fields) {
        problem = join(
            {"expected ", std::to_string(file.fields), " fields, found ", std::to_string(count),
             count < file.named_fields ? "" : "; quote a field that holds the separator",
             count > file.fields && file.fields == 1 ? ", or set .decimal if it is a decimal mark"
                                                     : ""});
        break;
      }
      bounds += count;
    }
    return fields;
  }

  static bool is_void(field_text field) { return field.empty() || field.view() == "\"\""; }

  text_chunk chunk_;
  std::size_t offset_ = 0;
  field_index index_;
  buffer regular_;
  buffer row_starts_;
  std::vector<column_parser> columns_;
};

}  // namespace sinter::detail::csv
