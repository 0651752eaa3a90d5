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
        splitter_(chunk_, options),
        row_starts_(tile_rows * sizeof(std::uint32_t)),
        columns_(parsers_for(wanted, parser_for, options, tile_rows)) {
    for (column_spec const& spec : wanted)
      checks_utf8_ |= spec.type == element_type::string && needs_utf8_check(options.encoding);
  }

  /// The chunk to fill; parsing starts again at its beginning.
  text_chunk& restart() {
    next_run_ = 0;
    left_in_run_ = 0;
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
    if (left_in_run_ == 0) {
      row_run const run = chunk_.runs[next_run_++];
      if (run.is_missing) return add_missing_row(first, run.start);
      splitter_.seek(run.start);
      left_in_run_ = run.rows;
    }
    layout const& file = *chunk_.file;
    std::size_t const start = splitter_.offset();
    field_column fields = splitter_.split(std::min(most, left_in_run_));
    std::span<row_fault const> const faults = splitter_.faults();
    left_in_run_ -= fields.rows + faults.size();
    while (!faults.empty() && fields.rows != 0 && fields.start(fields.rows - 1) > faults[0].start)
      --fields.rows;
    for (std::size_t row = 0; row < fields.rows; ++row)
      row_starts_.data<std::uint32_t>()[first + row] = fields.start(row);

    bool const checks_utf8 = checks_utf8_ && !is_ascii(start, splitter_.offset());
    column_parser const* culprit = nullptr;
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      std::size_t good = columns_[i].parse(fields, first, chunk_, file.field_of[i]);
      if (checks_utf8) good = columns_[i].check_utf8(first, good);
      if (good < fields.rows) culprit = &columns_[i];
      fields.rows = good;
    }
    if (culprit != nullptr)
      fail({chunk_.describe(fields.start(fields.rows), culprit->name(), culprit->problem())});
    if (!faults.empty())
      fail({chunk_.describe(faults[0].start, culprit_of(faults[0], wanted_, file.field_of),
                            faults[0].cause)});
    return fields.rows;
  }

  [[gnu::noinline]] std::size_t add_missing_row(std::size_t row, std::uint32_t start) {
    row_starts_.data<std::uint32_t>()[row] = start;
    for (column_parser& column : columns_) column.set_missing(row);
    return 1;
  }

  /// It looks at whole blocks, so it may say no for text just past the end.
  [[nodiscard]] bool is_ascii(std::size_t start, std::size_t end) const {
    using vector = simd<std::uint8_t>;
    vector seen(0);
    auto const* const text = reinterpret_cast<std::uint8_t const*>(chunk_.text.data());
#pragma GCC unroll 4
    for (std::size_t at = start; at < end; at += vector::size)
      seen |= vector::load_unaligned(text + at);
    char bytes[vector::size];
    seen.store_unaligned(reinterpret_cast<std::uint8_t*>(bytes));
    return arrow_io::is_ascii({bytes, sizeof bytes});
  }

  std::span<column_spec const> wanted_;
  text_chunk chunk_;
  row_splitter splitter_;
  buffer row_starts_;
  fixed_array<column_parser> columns_;
  bool checks_utf8_ = false;
  int next_run_ = 0;
  std::size_t left_in_run_ = 0;
};

}  // namespace sinter::detail::csv
