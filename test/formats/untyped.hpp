#pragma once

#include <sinter/runtime/chunk_runner.hpp>
#include <sinter/runtime/table.hpp>

#include <span>
#include <sstream>
#include <string>
#include <vector>

// Reading without a pipeline, so that a test can choose its columns at run time and compiles fast.

namespace support {

inline sinter::element_type type_named(std::string_view name) {
  for (int code = 1; code <= static_cast<int>(sinter::element_type::time_ns); ++code) {
    auto const scalar = static_cast<sinter::element_type>(code);
    for (sinter::element_type const type : {scalar, list_of(scalar), vec_of(scalar)}) {
      if (name_of(type) == name) return type;
    }
  }
  throw std::logic_error("no such type");
}

/// A cell as text: a missing one is a dash.
inline std::string spell(sinter::detail::column_data const& column, std::size_t row) {
  if (!column.present(row)) return "-";
  if (column.holds_text()) return sinter::join({"'", column.text(row), "'"});
  std::ostringstream text;
  if (column.is_ragged()) {
    auto const* const offsets = column.values<std::uint64_t>();
    for (std::size_t i = offsets[row]; i < offsets[row + 1]; ++i)
      text << (i == offsets[row] ? "" : ",") << spell(column.items(), i);
    return '[' + text.str() + ']';
  }
  sinter::detail::visit_scalar(column.type(), [&]<class T>(sinter::detail::found<T>) {
    if constexpr (std::is_arithmetic_v<T>) text << +column.values<T>()[row];
    if constexpr (sinter::time_point<T>) text << column.values<std::int64_t>()[row];
  });
  return text.str();
}

/// Appends the tiles of a scan to a table. Threads read; the table is filled in order.
class collecting_job final : public sinter::detail::chunk_job {
 public:
  using table_data = sinter::detail::table_data;

  collecting_job(table_data& table, std::size_t slots) : table_(table) {
    for (std::size_t slot = 0; slot < slots; ++slot) staging_.emplace_back(table.schema());
  }

  void process(sinter::detail::chunk const& claimed, sinter::chunk_reader& reader) override {
    table_data& staged = staging_[claimed.slot];
    staged.clear();
    append(reader, claimed.rows, staged);
  }

  void commit(sinter::detail::chunk const& processed) override {
    auto const staged = staging_[processed.slot].open(table_.schema());
    auto const reader = staged->make_reader();
    append(*reader, reader->claim(), table_);
  }

 private:
  static void append(sinter::chunk_reader& reader, std::size_t rows, table_data& table) {
    std::size_t const most = std::min(rows, sinter::tile_rows);
    sinter::detail::buffer const values(most * sizeof(std::string_view));
    sinter::detail::buffer const flags(most);
    std::vector<char> const all_present(most, 1);
    sinter::workspace memory;
    for (std::size_t count = 0; rows != 0; rows -= count) {
      count = std::min(rows, most);
      reader.next_tile(count);
      for (std::size_t index = 0; index < table.schema().size(); ++index) {
        memory.clear();
        sinter::tile tile = reader.column(index, {values.data(), flags.data<bool>(), &memory});
        if (tile.present == nullptr)
          tile.present = reinterpret_cast<bool const*>(all_present.data());
        check(tile, count, table.schema()[index]);
        auto& column = table.column(static_cast<int>(index));
        column.reserve(table.rows() + count, table.rows());
        column.write(table.rows(), tile, count);
      }
      table.set_rows(table.rows() + count);
    }
  }

  /// Kernels rely on a missing value being `T{}`, and on codes standing for the values.
  static void check(sinter::tile const& tile, std::size_t rows, sinter::column_spec const& spec) {
    std::size_t const width = size_of(spec.type);
    for (std::size_t row = 0; row < rows; ++row) {
      if (tile.codes != nullptr && tile.codes->distinct[tile.codes->of_row[row]] !=
                                       static_cast<std::string_view const*>(tile.values)[row]) {
        throw std::logic_error("a code stands for another text");
      }
      if (tile.present[row]) continue;
      if (!spec.optional) sinter::fail({"column '", spec.name, "' has a missing value"});
      char const* const cell = static_cast<char const*>(tile.values) + row * width;
      bool const is_blank =
          is_sequence(spec.type)
              ? reinterpret_cast<sinter::detail::untyped_items const*>(cell)->count == 0
          : spec.type == sinter::element_type::string
              ? reinterpret_cast<std::string_view const*>(cell)->empty()
              : std::all_of(cell, cell + width, [](char byte) { return byte == 0; });
      if (!is_blank) throw std::logic_error("a missing value is not blank");
    }
  }

  table_data& table_;
  std::vector<table_data> staging_;
};

/// `columns` must outlive the table.
template <sinter::scannable Source>
sinter::detail::table_data read_table(Source const& source,
                                      std::span<sinter::column_spec const> columns,
                                      std::size_t threads = 1) {
  sinter::detail::table_data table(columns);
  table.clear();
  auto const scan = source.open(columns);
  sinter::run_options const options{.threads = threads};
  sinter::detail::chunk_runner runner(*scan, options, {});
  collecting_job job(table, runner.slots());
  runner.run(job);
  return table;
}

}  // namespace support
