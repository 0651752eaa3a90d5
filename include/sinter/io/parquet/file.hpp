#pragma once

#include <sinter/core/limits.hpp>
#include <sinter/core/stop_point.hpp>
#include <sinter/io/arrow/columns.hpp>
#include <sinter/io/files/source_file.hpp>
#include <sinter/io/parquet/int96.hpp>
#include <sinter/io/parquet/leaf_reader.hpp>
#include <sinter/io/parquet/survey.hpp>

#include <arrow/io/file.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>
#include <parquet/file_reader.h>
#include <parquet/metadata.h>

#include <algorithm>
#include <deque>
#include <exception>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

namespace sinter {

struct parquet_options {
  /// Leaves null items out of lists. Otherwise one is an error, since a `list` cannot hold it.
  bool drop_null_items = false;
  /// `columns` applies.
  sinter::limits limits{};
};

namespace detail::parquet_io {

/// One column of one chunk. Only the holder of the column's lock writes it.
struct decoded_column {
  std::vector<arrow_io::owned<ArrowArray>> arrays;
  std::vector<arrow_io::array_slice> slices;
  std::exception_ptr failure;
};

struct file_chunk {
  std::size_t number = 0;
  std::vector<decoded_column> columns;
};

/// One pass over some columns of a file.
///
/// A column can only be decoded from front to back, and a row group can be as large as the file. So
/// threads work side by side on different columns: each column has a lock, and its holder decodes
/// up to the chunk that it needs, leaving earlier ones to their owners. That needs neither whole
/// row groups in memory nor threads of Arrow's.
class open_file {
 public:
  open_file(source_file file, std::span<column_spec const> wanted, parquet_options const& options)
      : file_(std::move(file)), wanted_(wanted), columns_(wanted.size()) {
    static_cast<void>(file_.stamp());
    explaining([&] { return context("not a readable Parquet file"); }, [&] { open(options); });
    static_cast<void>(file_.stamp());
  }

  [[nodiscard]] std::string const& path() const { return file_.path(); }
  [[nodiscard]] std::uint64_t rows() const { return rows_; }
  [[nodiscard]] bool has_full_chunks() const { return rows_per_chunk_ == chunk_rows; }
  [[nodiscard]] arrow_io::matched_column const& matched(std::size_t index) const {
    return matched_[index];
  }

  [[nodiscard]] std::uint64_t first_row_of(std::size_t chunk) const {
    return std::min<std::uint64_t>(rows_, chunk * rows_per_chunk_);
  }
  [[nodiscard]] std::size_t rows_of(std::size_t chunk) const {
    return first_row_of(chunk + 1) - first_row_of(chunk);
  }

  /// Null at the end. Calls do not overlap.
  std::shared_ptr<file_chunk> claim() {
    std::lock_guard const lock(claimed_mutex_);
    while (!claimed_.empty() && claimed_.front().expired()) {
      claimed_.pop_front();
      ++first_claimed_;
    }
    std::size_t const number = first_claimed_ + claimed_.size();
    if (rows_of(number) == 0) return nullptr;
    auto chunk = std::make_shared<file_chunk>(number, std::vector<decoded_column>(columns_.size()));
    claimed_.push_back(chunk);
    return chunk;
  }

  /// Fills in the columns of a chunk, starting with those that no other thread is at.
  void decode(file_chunk const& chunk) {
    std::vector<std::size_t> busy;
    for (std::size_t index = 0; index < columns_.size(); ++index) {
      std::unique_lock const lock(columns_[index].mutex, std::try_to_lock);
      lock ? decode_through(index, chunk.number) : busy.push_back(index);
    }
    for (std::size_t const index : busy) {
      std::lock_guard const lock(columns_[index].mutex);
      decode_through(index, chunk.number);
    }
    static_cast<void>(file_.stamp());
    for (decoded_column const& decoded : chunk.columns) {
      if (decoded.failure) std::rethrow_exception(decoded.failure);
    }
  }

 private:
  struct column {
    std::mutex mutex;
    std::optional<leaf_reader> reader;
    /// A second reader of 96-bit times: see int96.hpp.
    std::optional<leaf_reader> in_nanoseconds;
    std::size_t next_chunk = 0;
    std::exception_ptr failure;
  };

  /// A file that changed explains any failure better than its symptom does.
  [[nodiscard]] std::string context(std::string_view what) const {
    static_cast<void>(file_.stamp());
    return join({path(), ": ", what});
  }

  template <class Action>
  void in_column(std::size_t index, Action action) const {
    explaining([&] { return context(join({"column '", wanted_[index].name, "' is corrupted"})); },
               action);
  }

  static arrow_io::owned<ArrowSchema> schema_of(::parquet::FileMetaData const& metadata,
                                                ::parquet::ArrowReaderProperties const& how) {
    std::shared_ptr<::arrow::Schema> fields;
    check(::parquet::arrow::FromParquetSchema(metadata.schema(), how, metadata.key_value_metadata(),
                                              &fields));
    arrow_io::owned<ArrowSchema> schema;
    check(
        ::arrow::ExportSchema(*fields->WithMetadata(metadata.key_value_metadata()), schema.get()));
    return schema;
  }

  void open(parquet_options const& options) {
    ::parquet::ReaderProperties pages;
    pages.enable_buffered_stream();  // or else a column of a whole row group is read at once
    pages.set_buffer_size(std::int64_t{64} << 10U);
    pages.set_page_checksum_verification(true);
    auto const bytes = checked(::arrow::io::ReadableFile::Open(path()));
    auto const metadata = ::parquet::ParquetFileReader::Open(bytes, pages)->metadata();
    if (static_cast<std::size_t>(metadata->num_columns()) > options.limits.columns) {
      fail({path(), ": the file has more than ", std::to_string(options.limits.columns),
            " columns; raise .limits.columns if that is right"});
    }

    // The leaves decide how the file is read, and that decides the types which arrive.
    auto const stored = schema_of(*metadata, ::parquet::ArrowReaderProperties());
    std::vector<int> leaves;
    for (auto const& each : arrow_io::match_columns(*stored, wanted_, path()))
      leaves.push_back(leaf_at(*metadata->schema(), each.path));
    survey found = survey_of(*metadata, leaves);
    rows_ = found.rows;
    rows_per_chunk_ = found.rows_per_chunk;
    matched_ = arrow_io::match_columns(*schema_of(*metadata, found.properties), wanted_, path());

    auto const make_reader = [&] {
      ::parquet::arrow::FileReaderBuilder builder;
      check(builder.Open(bytes, pages, metadata));
      return checked(builder.properties(found.properties)->Build());
    };
    bool const is_from_spark =
        arrow_io::is_written_by_spark(*stored) && metadata->created_by().starts_with("parquet-mr");
    reader_ = make_reader();
    found.properties.set_coerce_int96_timestamp_unit(::arrow::TimeUnit::NANO);
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      columns_[i].reader.emplace(*reader_, leaves[i]);
      std::ranges::fill(matched_[i].path, 0);  // its batches have no other column or field
      if (metadata->schema()->Column(leaves[i])->physical_type() != ::parquet::Type::INT96)
        continue;
      // Spark's times are whole microseconds. Other writers may have copied its metadata.
      if (!joiner_for(i).in_nanoseconds && is_from_spark) continue;
      if (!nanosecond_reader_) nanosecond_reader_ = make_reader();
      columns_[i].in_nanoseconds.emplace(*nanosecond_reader_, leaves[i]);
      joiner_for(i).set_unit(matched_[i].type);
    }
  }

  [[nodiscard]] int96_joiner joiner_for(std::size_t index) const {
    return {.in_nanoseconds = item_type(wanted_[index].type) == element_type::time_ns};
  }

  /// Null if its reader has moved on without looking at it.
  std::shared_ptr<file_chunk> claimed(std::size_t number) {
    std::lock_guard const lock(claimed_mutex_);
    return number < first_claimed_ ? nullptr : claimed_[number - first_claimed_].lock();
  }

  void decode_through(std::size_t index, std::size_t last_chunk) {
    column& from = columns_[index];
    for (; from.next_chunk <= last_chunk; ++from.next_chunk) {
      stop_point();
      decoded_column decoded;
      try {
        if (!from.failure) in_column(index, [&] { read(index, decoded); });
      } catch (...) {
        from.failure = std::current_exception();
      }
      decoded.failure = from.failure;
      if (auto const chunk = claimed(from.next_chunk)) chunk->columns[index] = std::move(decoded);
    }
  }

  /// Reads a column's next chunk.
  void read(std::size_t index, decoded_column& into) {
    column& from = columns_[index];
    std::uint64_t const end = first_row_of(from.next_chunk + 1);
    for (std::uint64_t row = first_row_of(from.next_chunk); row < end;) {
      auto const batch = from.reader->next(static_cast<std::int64_t>(end - row));
      if (from.in_nanoseconds) {
        auto const finer = from.in_nanoseconds->next(batch->num_rows());
        try {
          joiner_for(index).join(*batch->column(0), *finer->column(0), 0, batch->num_rows());
        } catch (arrow_io::bad_value const& failure) {
          fail({path(), ", row ", std::to_string(row + failure.row), ", column '",
                wanted_[index].name, "': ", failure.cause});
        }
      }
      check(::arrow::ExportRecordBatch(*batch, into.arrays.emplace_back().get()));
      row += static_cast<std::uint64_t>(batch->num_rows());
    }
    for (auto const& array : into.arrays) into.slices.push_back(arrow_io::whole(*array));
  }

  source_file file_;
  std::span<column_spec const> wanted_;
  std::unique_ptr<::parquet::arrow::FileReader> reader_;
  std::unique_ptr<::parquet::arrow::FileReader> nanosecond_reader_;
  std::vector<arrow_io::matched_column> matched_;
  std::vector<column> columns_;
  std::uint64_t rows_ = 0;
  std::size_t rows_per_chunk_ = chunk_rows;

  std::mutex claimed_mutex_;
  /// The chunks from the oldest that may be in use.
  std::deque<std::weak_ptr<file_chunk>> claimed_;
  std::size_t first_claimed_ = 0;
};

}  // namespace detail::parquet_io
}  // namespace sinter
