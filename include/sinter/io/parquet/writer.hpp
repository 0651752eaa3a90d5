#pragma once

#include <sinter/core/xxh3.hpp>
#include <sinter/io/arrow/export.hpp>
#include <sinter/io/parquet/row_groups.hpp>

#include <arrow/array/concatenate.h>

#include <bitset>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace sinter {

struct parquet_output_options {
  ::arrow::Compression::type compression = ::arrow::Compression::SNAPPY;
  /// Gives text the type binary. Otherwise it is a string, and text that is not UTF-8 is an error.
  bool text_as_binary = false;
};

namespace detail::parquet_io {

/// The rows' items if the column is of lists or vecs, and otherwise the rows themselves.
struct leaf_values {
  leaf_values(column_data const& whole, std::size_t first_row, std::size_t end_row)
      : column(&whole), begin(first_row), end(end_row) {
    if (!is_sequence(whole.type())) return;
    column = &whole.items();
    begin = whole.values<std::uint64_t>()[first_row];
    end = whole.values<std::uint64_t>()[end_row];
  }

  [[nodiscard]] std::size_t bytes() const {
    if (!column->holds_text() || begin == end) return (end - begin) * size_of(column->type());
    return column->values<std::uint64_t>()[end] - column->values<std::uint64_t>()[begin];
  }

  /// Whether a sample repeats as often as it would with under 65,536 distinct values. With more, a
  /// row group's dictionary is about as large as its values, and slow to make.
  [[nodiscard]] bool repeats() const {
    constexpr std::size_t most_distinct = 65536;
    constexpr std::size_t most_sampled = 2048;
    std::bitset<most_distinct> seen;
    std::size_t sampled = 0;
    for (std::size_t i = begin; i < end && sampled < most_sampled; ++i) {
      if (!column->present(i)) continue;
      seen.set(xxh3(value_at(i)) % most_distinct);
      ++sampled;
    }
    // Hashes that meet by chance add as many again. If these are all the values, half must repeat.
    bool const is_all = sampled < most_sampled;
    return sampled - seen.count() >= (is_all ? sampled / 2 : sampled * sampled / most_distinct);
  }

  [[nodiscard]] std::string_view value_at(std::size_t i) const {
    if (column->holds_text()) return column->text(i);
    return {static_cast<char const*>(column->value_at(i)), size_of(column->type())};
  }

  column_data const* column;
  std::size_t begin;
  std::size_t end;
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
        file_(path) {}

  std::unique_ptr<chunk_writer> make_writer() override {
    ++writers_;
    return std::make_unique<writer>(*this);
  }

  void finish() override {
    writing([&] {
      if (group_.batches.empty()) {
        table_data const empty(columns_);
        group_ = {batch_of({empty})->schema(), properties_for({empty}), {}};
      }
      file_.finish(std::move(group_));
    });
  }

 private:
  /// A row group is held in memory until it is written.
  static constexpr std::size_t row_group_bytes = std::size_t{32} << 20U;
  static constexpr std::size_t row_group_rows = 8 * chunk_rows;

  class writer final : public chunk_writer {
   public:
    explicit writer(file_output& shared) : shared_(shared) {}

    void encode(output_chunk const& chunk) override {
      explaining([&] { return shared_.path_; },
                 [&] { batch_ = copy_of(*shared_.batch_of(chunk)); });
    }
    void append(output_chunk const& chunk) override {
      shared_.writing([&] { shared_.append(std::move(batch_), chunk); });
    }

   private:
    file_output& shared_;
    std::shared_ptr<::arrow::RecordBatch> batch_;
  };

  template <class Action>
  void writing(Action action) {
    explaining([&] { return join({path_, ": cannot write"}); }, action);
  }

  [[nodiscard]] std::shared_ptr<::arrow::RecordBatch> batch_of(output_chunk const& chunk) const {
    try {
      arrow_io::typed_array made = exporter_.batch(chunk);
      return checked(::arrow::ImportRecordBatch(made.array.get(), made.schema.get()));
    } catch (error const& failure) {
      fail({path_, ", ", failure.what()});
    }
  }

  /// A row group outlives its chunks.
  static std::shared_ptr<::arrow::RecordBatch> copy_of(::arrow::RecordBatch const& batch) {
    ::arrow::ArrayVector columns = batch.columns();
    for (auto& column : columns) column = checked(::arrow::Concatenate({column}));
    return ::arrow::RecordBatch::Make(batch.schema(), batch.num_rows(), std::move(columns));
  }

  /// Those of the row group that starts with this chunk.
  [[nodiscard]] std::shared_ptr<::parquet::WriterProperties> properties_for(
      output_chunk const& chunk) const {
    ::parquet::WriterProperties::Builder pages;
    // A page index would be dropped with the group's own footer.
    pages.compression(compression_)->enable_page_checksum()->disable_write_page_index();
    pages.write_batch_size(tile_rows);
    for (std::size_t i = 0; i < columns_.size() && chunk.rows() != 0; ++i) {
      column_spec const& spec = columns_[i];
      std::string const leaf = join({spec.name, is_sequence(spec.type) ? ".list.element" : ""});
      element_type const item = item_type(spec.type);
      // Transformed floats seldom repeat, and trying a dictionary takes longer than all the rest.
      bool const is_float = item == element_type::float32 || item == element_type::float64;
      if (is_float || !leaf_values(chunk.column(i), chunk.begin, chunk.end).repeats())
        pages.disable_dictionary(leaf);
      // The least and greatest text cost a fifth of the time, and tell a reader of features
      // nothing.
      if (item == element_type::string) pages.disable_statistics(leaf);
    }
    return pages.build();
  }

  void append(std::shared_ptr<::arrow::RecordBatch> batch, output_chunk const& chunk) {
    if (group_rows_ >= row_group_rows || group_bytes_ >= row_group_bytes) {
      // The run makes two chunk writers for each of its threads, but one if it has only one.
      file_.add(std::exchange(group_, {}), writers_ / 2);
      group_rows_ = group_bytes_ = 0;
    }
    if (group_.batches.empty()) group_ = {batch->schema(), properties_for(chunk), {}};
    group_.batches.push_back(std::move(batch));
    group_rows_ += chunk.rows();
    for (std::size_t i = 0; i < columns_.size(); ++i)
      group_bytes_ += leaf_values(chunk.column(i), chunk.begin, chunk.end).bytes();
  }

  std::string path_;
  std::span<column_spec const> columns_;
  ::arrow::Compression::type compression_;
  arrow_io::exporter exporter_;
  row_group_file file_;
  std::size_t writers_ = 0;
  row_group group_;
  std::size_t group_rows_ = 0;
  std::size_t group_bytes_ = 0;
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
