#pragma once

#include <sinter/core/limits.hpp>
#include <sinter/core/stop_point.hpp>
#include <sinter/io/arrow/columns.hpp>
#include <sinter/io/files/source_file.hpp>
#include <sinter/io/parquet/survey.hpp>
#include <sinter/io/parquet/text_column.hpp>

#include <arrow/chunked_array.h>
#include <arrow/io/file.h>
#include <parquet/arrow/reader.h>
#include <parquet/file_reader.h>
#include <parquet/metadata.h>

#include <algorithm>
#include <deque>
#include <exception>
#include <memory>
#include <mutex>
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
  /// In place of those, for most columns of text.
  std::vector<page_slice> pages;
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
/// row groups in memory nor threads of Arrow's. Of text, the holder only fetches the pages.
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
  [[nodiscard]] arrow_io::data_type const& type(std::size_t index) const {
    return matched_[index].type;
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
    for (decoded_column const& column : chunk.columns) text_column::start_on(column.pages);
    static_cast<void>(file_.stamp());
    for (std::size_t index = 0; index < columns_.size(); ++index) {
      decoded_column const& decoded = chunk.columns[index];
      if (decoded.failure) std::rethrow_exception(decoded.failure);
      if (columns_[index].text)
        in_column(index, [&] { columns_[index].text->await(decoded.pages); });
    }
  }

 private:
  struct column {
    std::mutex mutex;
    /// It has one of the two.
    std::unique_ptr<::parquet::arrow::ColumnReader> reader;
    std::unique_ptr<text_column> text;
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

  void open(parquet_options const& options) {
    ::parquet::ReaderProperties pages;
    pages.enable_buffered_stream();  // or else a column of a whole row group is read at once
    pages.set_buffer_size(std::int64_t{64} << 10U);
    pages.set_page_checksum_verification(true);
    auto const bytes = checked(::arrow::io::ReadableFile::Open(path()));
    auto raw = ::parquet::ParquetFileReader::Open(bytes, pages);
    std::shared_ptr<::parquet::FileMetaData> const metadata = raw->metadata();
    if (static_cast<std::size_t>(metadata->num_columns()) > options.limits.columns) {
      fail({path(), ": the file has more than ", std::to_string(options.limits.columns),
            " columns; raise .limits.columns if that is right"});
    }
    survey const found = survey_of(*metadata, wanted_, path());
    rows_ = found.rows;
    rows_per_chunk_ = found.rows_per_chunk;
    reader_ = checked(::parquet::arrow::FileReader::Make(::arrow::default_memory_pool(),
                                                         std::move(raw), found.properties));

    std::shared_ptr<::arrow::Schema> fields;
    check(reader_->GetSchema(&fields));
    arrow_io::owned<ArrowSchema> schema;
    check(::arrow::ExportSchema(*fields, schema.get()));
    matched_ = arrow_io::match_columns(*schema, wanted_, path());
    for (std::size_t i = 0; i < columns_.size() && rows_ != 0; ++i) {
      auto const field = static_cast<int>(matched_[i].position);
      int const leaf =
          metadata->schema()->ColumnIndex(*metadata->schema()->group_node()->field(field));
      if (wanted_[i].type == element_type::string && leaf >= 0 &&
          text_column::can_read(*metadata, leaf)) {
        columns_[i].text =
            std::make_unique<text_column>(*reader_->parquet_reader(), bytes, pages, leaf);
      } else {
        check(reader_->GetColumn(field, &columns_[i].reader));
      }
    }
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
        if (!from.failure) in_column(index, [&] { read(from, rows_of(from.next_chunk), decoded); });
      } catch (...) {
        from.failure = std::current_exception();
      }
      decoded.failure = from.failure;
      if (auto const chunk = claimed(from.next_chunk)) chunk->columns[index] = std::move(decoded);
    }
  }

  static void read(column& from, std::size_t rows, decoded_column& into) {
    if (from.text) {
      into.pages = from.text->take(rows);
      return;
    }
    std::shared_ptr<::arrow::ChunkedArray> values;
    check(from.reader->NextBatch(static_cast<std::int64_t>(rows), &values));
    if (!values || static_cast<std::size_t>(values->length()) != rows)
      throw ::parquet::ParquetException("it does not have the rows that the file states");
    into.arrays.resize(values->chunks().size());
    for (std::size_t i = 0; i < into.arrays.size(); ++i) {
      check(::arrow::ExportArray(*values->chunks()[i], into.arrays[i].get()));
      into.slices.push_back(arrow_io::whole(*into.arrays[i]));
    }
  }

  source_file file_;
  std::span<column_spec const> wanted_;
  std::unique_ptr<::parquet::arrow::FileReader> reader_;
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
