#pragma once

#include <sinter/core/file.hpp>
#include <sinter/io/arrow/export.hpp>
#include <sinter/io/parquet/bridge.hpp>

#include <arrow/io/interfaces.h>
#include <arrow/record_batch.h>
#include <arrow/util/thread_pool.h>
#include <parquet/arrow/writer.h>

#include <exception>
#include <memory>
#include <string>
#include <utility>

namespace sinter {

struct parquet_output_options {
  ::arrow::Compression::type compression = ::arrow::Compression::SNAPPY;
  /// Gives text the type binary. Otherwise it is a string, and text that is not UTF-8 is an error.
  bool text_as_binary = false;
};

namespace detail::parquet_io {

/// Arrow's way into a file that appears only when it is whole. Arrow's writer also writes while it
/// is destroyed, so a failure is kept for `check` and never passes through it.
class file_sink final : public ::arrow::io::OutputStream {
 public:
  explicit file_sink(std::string path) : file_(std::move(path)) {}

  ::arrow::Status Write(void const* data, std::int64_t size) override {
    try {
      if (!failure_) file_.write({static_cast<char const*>(data), static_cast<std::size_t>(size)});
    } catch (error const&) {
      failure_ = std::current_exception();
    }
    size_ += size;
    return {};
  }
  ::arrow::Status Close() override { return {}; }
  [[nodiscard]] ::arrow::Result<std::int64_t> Tell() const override { return size_; }
  [[nodiscard]] bool closed() const override { return false; }

  void check() const {
    if (failure_) std::rethrow_exception(failure_);
  }
  replacing_file& file() { return file_; }

 private:
  replacing_file file_;
  std::int64_t size_ = 0;
  std::exception_ptr failure_;
};

class file_output final : public table_writer {
 public:
  file_output(std::string const& path, std::span<column_spec const> columns,
              parquet_output_options const& options)
      : path_(path),
        columns_(columns),
        compression_(options.compression),
        // Parquet has no list of fixed size, and the width is not known before the first row.
        exporter_(nullptr, {.text_as_binary = options.text_as_binary}, arrow_io::vec_layout::list),
        sink_(std::make_shared<file_sink>(path)) {}

  std::unique_ptr<chunk_writer> make_writer() override {
    ++writers_;
    return std::make_unique<writer>(*this);
  }

  void finish() override {
    writing([&] {
      table_data const empty(columns_);
      if (!writer_) open(*batch_of({empty})->schema());
      check(writer_->Close());
    });
    sink_->file().commit();
  }

 private:
  /// A row group is held in memory until it is complete.
  static constexpr std::size_t row_group_bytes = std::size_t{32} << 20U;

  class writer final : public chunk_writer {
   public:
    explicit writer(file_output& shared) : shared_(shared) {}

    void encode(output_chunk const& chunk) override {
      explaining([&] { return shared_.path_; }, [&] { batch_ = shared_.batch_of(chunk); });
    }
    void append(output_chunk const& chunk) override {
      shared_.writing([&] { shared_.append(*std::exchange(batch_, nullptr), chunk); });
    }

   private:
    file_output& shared_;
    std::shared_ptr<::arrow::RecordBatch> batch_;
  };

  template <class Action>
  void writing(Action action) {
    explaining([&] { return join({path_, ": cannot write"}); }, action);
    sink_->check();
  }

  [[nodiscard]] std::shared_ptr<::arrow::RecordBatch> batch_of(output_chunk const& chunk) const {
    try {
      arrow_io::typed_array made = exporter_.batch(chunk);
      return checked(::arrow::ImportRecordBatch(made.array.get(), made.schema.get()));
    } catch (error const& failure) {
      fail({path_, ", ", failure.what()});
    }
  }

  void open(::arrow::Schema const& schema) {
    ::parquet::WriterProperties::Builder pages;
    pages.compression(compression_)->enable_page_checksum();
    for (column_spec const& spec : columns_) {
      std::string const leaf = join({spec.name, is_sequence(spec.type) ? ".list.element" : ""});
      element_type const item = item_type(spec.type);
      // Transformed floats seldom repeat, and trying a dictionary takes longer than all the rest.
      if (item == element_type::float32 || item == element_type::float64)
        pages.disable_dictionary(leaf);
      // The least and greatest text cost a fifth of the time, and tell a reader of features
      // nothing.
      if (item == element_type::string) pages.disable_statistics(leaf);
    }
    // Chunks must be added in order, but their columns can be encoded side by side. The run makes
    // two chunk writers for each of its threads.
    ::parquet::ArrowWriterProperties::Builder conversion;
    if (writers_ > 2) {
      threads_ = checked(::arrow::internal::ThreadPool::Make(writers_ / 2));
      conversion.set_use_threads(true)->set_executor(threads_.get());
    }
    writer_ = checked(::parquet::arrow::FileWriter::Open(schema, ::arrow::default_memory_pool(),
                                                         sink_, pages.build(), conversion.build()));
  }

  static std::size_t bytes_in(column_data const& column, std::size_t begin, std::size_t end) {
    if (!column.is_ragged() || begin == end) return (end - begin) * size_of(column.type());
    auto const* const offsets = column.values<std::uint64_t>();
    return column.holds_text() ? offsets[end] - offsets[begin]
                               : bytes_in(column.items(), offsets[begin], offsets[end]);
  }

  void append(::arrow::RecordBatch const& batch, output_chunk const& chunk) {
    if (!writer_) open(*batch.schema());
    if (buffered_bytes_ >= row_group_bytes) {
      check(writer_->NewBufferedRowGroup());
      sink_->file().start_syncing();
      buffered_bytes_ = 0;
    }
    check(writer_->WriteRecordBatch(batch));
    for (std::size_t i = 0; i < columns_.size(); ++i)
      buffered_bytes_ += bytes_in(chunk.column(i), chunk.begin, chunk.end);
  }

  std::string path_;
  std::span<column_spec const> columns_;
  ::arrow::Compression::type compression_;
  arrow_io::exporter exporter_;
  std::shared_ptr<file_sink> sink_;
  int writers_ = 0;
  std::shared_ptr<::arrow::internal::ThreadPool> threads_;
  std::unique_ptr<::parquet::arrow::FileWriter> writer_;
  std::size_t buffered_bytes_ = 0;
};

}  // namespace detail::parquet_io

/// The result of `to_parquet(...)`.
struct parquet_target {
  std::string path;
  parquet_output_options options;

  [[nodiscard]] std::unique_ptr<table_writer> open_writer(
      std::span<column_spec const> columns) const {
    return std::make_unique<detail::parquet_io::file_output>(path, columns, options);
  }
};

/// A Parquet file as a target.
inline parquet_target to_parquet(std::string path, parquet_output_options options = {}) {
  return {std::move(path), options};
}

}  // namespace sinter
