#pragma once

#include <sinter/io/csv/column_parser.hpp>
#include <sinter/io/csv/row_splitter.hpp>

#include <string>

namespace sinter::detail::csv {

/// Turns a chunk of text into tiles. Of several faults, it reports the one in the earliest row.
class tile_parser {
 public:
  tile_parser(std::span<column_spec const> wanted, column_parser::finder parser_for,
              csv_options const& options)
      : wanted_(wanted),
        splitter_(chunk_, options.limits),
        row_starts_(tile_rows * sizeof(std::uint32_t)),
        columns_(parsers_for(wanted, parser_for, options, tile_rows)) {}

  /// The chunk to fill; parsing starts again at its beginning.
  text_chunk& restart() {
    splitter_.restart();
    return chunk_;
  }

  void parse_tile(std::size_t rows) {
    for (std::size_t first = 0; first < rows;) first += parse_batch(first, rows - first);
  }

  [[nodiscard]] tile column(std::size_t index) const { return columns_[index].values(); }
  [[nodiscard]] std::string locate(std::size_t row) const {
    return chunk_.place(row_starts_.data<std::uint32_t>()[row]);
  }

 private:
  /// Returns how many rows it took.
  std::size_t parse_batch(std::size_t first, std::size_t most) {
    layout& file = *chunk_.file;
    field_column fields = splitter_.split(most);
    std::span<row_fault const> const faults = splitter_.faults();
    while (!faults.empty() && fields.rows != 0 && fields.start(fields.rows - 1) > faults[0].start)
      --fields.rows;
    for (std::size_t row = 0; row < fields.rows; ++row)
      row_starts_.data<std::uint32_t>()[first + row] = fields.start(row);

    column_parser const* culprit = nullptr;
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      std::size_t const good = columns_[i].parse(fields.field(file.field_of[i]), first, file);
      if (good < fields.rows) culprit = &columns_[i];
      fields.rows = good;
    }
    if (culprit != nullptr)
      fail({chunk_.describe(fields.start(fields.rows), culprit->name(), culprit->problem())});
    if (!faults.empty()) fail({describe(chunk_, faults[0], wanted_, file.field_of)});
    return fields.rows;
  }

  std::span<column_spec const> wanted_;
  text_chunk chunk_;
  row_splitter splitter_;
  buffer row_starts_;
  fixed_array<column_parser> columns_;
};

}  // namespace sinter::detail::csv
