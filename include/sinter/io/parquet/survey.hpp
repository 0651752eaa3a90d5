#pragma once

#include <sinter/core/tile.hpp>
#include <sinter/io/common/name_index.hpp>
#include <sinter/io/parquet/bridge.hpp>

#include <parquet/metadata.h>
#include <parquet/properties.h>
#include <parquet/schema.h>
#include <parquet/size_statistics.h>

#include <algorithm>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

// What a file's footer says about how to read some of its columns.

namespace sinter::detail::parquet_io {

struct survey {
  std::uint64_t rows = 0;
  std::size_t rows_per_chunk = chunk_rows;
  ::parquet::ArrowReaderProperties properties{/*use_threads=*/false};
};

/// Text that stays in a dictionary is never copied. Arrow copies the dictionary for each chunk,
/// though, and hashes the pages that do not use it.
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
         bytes < small_bytes && !pages.empty() &&
         std::none_of(pages.begin(), pages.end(), is_plain_data);
}

/// An estimate, with four bytes for each value at least.
inline double decoded_bytes(::parquet::ColumnChunkMetaData const& part) {
  auto const sizes = part.size_statistics();
  std::int64_t const text = sizes ? sizes->unencoded_byte_array_data_bytes.value_or(0) : 0;
  return std::max(4 * static_cast<double>(part.num_values()),
                  static_cast<double>(std::max(text, part.total_uncompressed_size())));
}

/// The file's columns of single values that make up the wanted ones.
inline std::vector<int> wanted_leaves(::parquet::SchemaDescriptor const& schema,
                                      std::span<column_spec const> wanted, std::string_view path) {
  std::vector<int> leaves;
  name_index const index(wanted);
  for (int leaf = 0; leaf < schema.num_columns(); ++leaf) {
    std::size_t const i = index.find(schema.GetColumnRoot(leaf)->name());
    if (i == name_index::absent) continue;
    leaves.push_back(leaf);
    // In nanoseconds, Arrow would let a time outside the years 1677 to 2262 wrap round.
    if (schema.Column(leaf)->physical_type() == ::parquet::Type::INT96 &&
        wanted[i].type == element_type::time_ns) {
      fail({path, ", column '", wanted[i].name,
            "': 96-bit times are read to the microsecond; declare that unit"});
    }
  }
  return leaves;
}

inline survey survey_of(::parquet::FileMetaData const& metadata,
                        std::span<column_spec const> wanted, std::string_view path) {
  auto const require_rows = [](bool are_possible) {
    if (!are_possible) throw ::parquet::ParquetException("a row group misstates its rows");
  };
  survey found;
  found.properties.set_pre_buffer(false);
  found.properties.set_coerce_int96_timestamp_unit(::arrow::TimeUnit::MICRO);
  std::vector<int> const leaves = wanted_leaves(*metadata.schema(), wanted, path);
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
  return found;
}

}  // namespace sinter::detail::parquet_io
