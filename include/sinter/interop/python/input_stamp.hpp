#pragma once

#include <sinter/core/fingerprint.hpp>
#include <sinter/core/xxh3.hpp>
#include <sinter/expr/columns_of.hpp>
#include <sinter/runtime/any_source.hpp>
#include <sinter/runtime/side_scan.hpp>

#include <optional>
#include <utility>
#include <vector>

// `target_encode` knows its fitted rows by their keys and labels. In Python the label often travels
// apart as `y`, and `transform` never sees it. Such rows are known by all that it does see.

#pragma GCC visibility push(hidden)
namespace sinter::detail::python {

/// A table's number of rows, and a hash of the columns that `transform` reads.
using input_stamp = std::pair<std::uint64_t, std::uint64_t>;

inline std::uint64_t hash_of_cells(element_type type, void const* cells, std::size_t count) {
  std::uint64_t hash = count;
  if (is_sequence(type)) {
    for (untyped_items const& each : std::span(static_cast<untyped_items const*>(cells), count))
      hash =
          mix(hash, each.count == 0 ? 0 : hash_of_cells(item_type(type), each.first, each.count));
  } else if (type == element_type::string) {
    for (std::string_view const text :
         std::span(static_cast<std::string_view const*>(cells), count))
      hash = mix(hash, xxh3(text));
  } else {
    hash = xxh3({static_cast<char const*>(cells), count * size_of(type)});
  }
  return hash;
}

inline input_stamp stamp_of(scan& rows, std::span<column_spec const> columns,
                            run_options const& options) {
  std::unique_ptr<chunk_reader> const reader = rows.make_reader();
  buffer const values(tile_rows * sizeof(std::string_view));
  buffer const flags(tile_rows);
  workspace memory;
  input_stamp stamp;
  while (std::size_t const claimed = reader->claim()) {
    stop_if_asked(options);
    for (std::size_t first = 0; first < claimed; first += tile_rows) {
      std::size_t const count = std::min(tile_rows, claimed - first);
      reader->next_tile(count);
      for (std::size_t index = 0; index < columns.size(); ++index) {
        memory.clear();
        tile const cells = reader->column(index, {values.data(), flags.data<bool>(), &memory});
        stamp.second = mix(stamp.second, hash_of_cells(columns[index].type, cells.values, count));
        if (cells.present != nullptr && std::memchr(cells.present, 0, count) != nullptr)
          stamp.second =
              mix(stamp.second, hash_of_cells(element_type::boolean, cells.present, count));
      }
    }
    stamp.first += claimed;
  }
  return stamp;
}

/// Nothing unless the source is in memory and has those columns.
inline std::optional<input_stamp> stamp_inputs(graph_view const& graph, any_source source,
                                               run_options const& options) {
  if (!source.is_in_memory) return std::nullopt;
  std::vector<column_spec> columns;
  for (int const node : columns_to_transform(graph)) columns.push_back(spec_of(graph, node));
  std::optional<input_stamp> stamp;
  try_side_scan(options, [&](run_options const& quiet) {
    stamp = stamp_of(*source.open(source.source, columns, columns), columns, quiet);
  });
  return stamp;
}

/// Whether the source has the stamped rows, and lacks the labels that would tell otherwise.
inline bool is_stamped_without_labels(input_stamp const& stamp, graph_view const& graph,
                                      any_source source, run_options const& options) {
  if (source.rows_in_memory() != stamp.first) return false;
  growable<column_spec> const specs = source_specs(graph);
  std::span<column_spec const> const all(specs.begin(), specs.end());
  bool const has_labels = try_side_scan(
      options, [&](run_options const& /*quiet*/) { source.open(source.source, all, all); });
  return !has_labels && stamp_inputs(graph, source, options) == stamp;
}

}  // namespace sinter::detail::python
#pragma GCC visibility pop
