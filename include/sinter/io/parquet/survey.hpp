#pragma once

#include <sinter/core/tile.hpp>
#include <sinter/io/parquet/bridge.hpp>

#include <parquet/metadata.h>
#include <parquet/properties.h>
#include <parquet/schema.h>
#include <parquet/size_statistics.h>

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

// What a file's footer says about how to read some of its columns.

namespace sinter::detail::parquet_io {

struct survey {
  std::uint64_t rows = 0;
  std::size_t rows_per_chunk = chunk_rows;
  ::parquet::ArrowReaderProperties properties{/*use_threads=*/false};
};

/// Text that stays in a dictionary is never copied. Arrow copies the dictionary for each chunk,
/// though, and hashes the pages that do not use it. Polars does not list its pages, but a writer
/// turns to plain ones only when the dictionary has grown large.
inline bool has_small_dictionary(::parquet::ColumnChunkMetaData const& part) {
  auto const is_plain_data = [](::parquet::PageEncodingStats const& pages) {
    return pages.page_type != ::parquet::PageType::DICTIONARY_PAGE &&
           pages.encoding != ::parquet::Encoding::RLE_DICTIONARY &&
           pages.encoding != ::parquet::Encoding::PLAIN_DICTIONARY;
  };
  constexpr std::uint64_t small_bytes = 16384;
  auto const bytes = static_cast<std::uint64_t>(part.data_page_offset()) -
                     static_cast<std::uint64_t>(part.dictionary_page_offset());
  auto const& pages = part.encoding_stats();
  return part.type() == ::parquet::Type::BYTE_ARRAY && part.has_dictionary_page() &&
         bytes < small_bytes && std::none_of(pages.begin(), pages.end(), is_plain_data);
}

/// An estimate, with four bytes for each value at least.
inline double decoded_bytes(::parquet::ColumnChunkMetaData const& part) {
  auto const sizes = part.size_statistics();
  std::int64_t const text = sizes ? sizes->unencoded_byte_array_data_bytes.value_or(0) : 0;
  return std::max(4 * static_cast<double>(part.num_values()),
                  static_cast<double>(std::max(text, part.total_uncompressed_size())));
}

/// The leaf of the file's schema that a path of `matched_column` leads to. What can be read has
/// only one. Of anything else, the first tells which rows are missing.
inline int leaf_at(::parquet::SchemaDescriptor const& schema, std::span<std::size_t const> path) {
  ::parquet::schema::Node const* node = schema.group_node();
  for (std::size_t depth = 0; node->is_group(); ++depth) {
    auto const& group = static_cast<::parquet::schema::GroupNode const&>(*node);
    int const position = depth < path.size() ? static_cast<int>(path[depth]) : 0;
    if (position >= group.field_count()) throw ::parquet::ParquetException("a group is empty");
    node = group.field(position).get();
  }
  return schema.ColumnIndex(*node);
}

inline survey survey_of(::parquet::FileMetaData const& metadata, std::span<int const> leaves) {
  auto const require_rows = [](bool are_possible) {
    if (!are_possible) throw ::parquet::ParquetException("a row group misstates its rows");
  };
  survey found;
  found.properties.set_pre_buffer(false);
  found.properties.set_coerce_int96_timestamp_unit(::arrow::TimeUnit::MICRO);
  for (int const leaf : leaves) found.properties.set_read_dictionary(leaf, true);

  std::vector<double> bytes(leaves.size());
  for (int number = 0; number < metadata.num_row_groups(); ++number) {
    auto const group = metadata.RowGroup(number);
    std::int64_t const rows = group->num_rows();
    require_rows(rows >= 0 && !__builtin_add_overflow(found.rows, rows, &found.rows));
    for (std::size_t i = 0; i < leaves.size() && rows != 0; ++i) {
      auto const part = group->ColumnChunk(leaves[i]);
      bool const is_list = metadata.schema()->Column(leaves[i])->max_repetition_level() > 0;
      require_rows(is_list ? part->num_values() >= rows : part->num_values() == rows);
      bytes[i] += decoded_bytes(*part);
      if (!has_small_dictionary(*part)) found.properties.set_read_dictionary(leaves[i], false);
    }
  }

  // Long lists or texts make a chunk shorter, to bound the memory.
  constexpr double most_column_bytes = 64 << 20;
  for (double const total : bytes) {
    if (total <= most_column_bytes) continue;
    auto const most_rows = most_column_bytes / total * static_cast<double>(found.rows);
    found.rows_per_chunk = std::min(found.rows_per_chunk, static_cast<std::size_t>(most_rows) + 1);
  }
  found.properties.set_batch_size(static_cast<std::int64_t>(found.rows_per_chunk));
  return found;
}

}  // namespace sinter::detail::parquet_io
