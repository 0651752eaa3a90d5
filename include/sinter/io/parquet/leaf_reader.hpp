#pragma once

#include <sinter/io/parquet/bridge.hpp>

#include <arrow/record_batch.h>
#include <parquet/arrow/reader.h>
#include <parquet/metadata.h>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <vector>

namespace sinter::detail::parquet_io {

/// Reads one leaf of a file's schema from front to back. Its batches have one column, in which each
/// struct has only the field that leads to the leaf.
class leaf_reader {
 public:
  leaf_reader(::parquet::arrow::FileReader& file, int leaf) : file_(file), leaf_(leaf) {}

  /// The next rows: at least one, and at most `most_rows`.
  std::shared_ptr<::arrow::RecordBatch> next(std::int64_t most_rows) {
    if (!rest_) rest_ = next_batch();
    if (rest_->num_rows() <= most_rows) return std::exchange(rest_, nullptr);
    return std::exchange(rest_, rest_->Slice(most_rows))->Slice(0, most_rows);
  }

 private:
  static void require_stated_rows(bool holds) {
    if (!holds) throw ::parquet::ParquetException("it does not have the rows that the file states");
  }

  std::shared_ptr<::arrow::RecordBatch> next_batch() {
    while (rows_left_ == 0) open_groups();
    std::shared_ptr<::arrow::RecordBatch> batch;
    do {
      check(batches_->ReadNext(&batch));
      require_stated_rows(batch && batch->num_rows() <= rows_left_);
    } while (batch->num_rows() == 0);
    rows_left_ -= batch->num_rows();
    return batch;
  }

  /// Batches that run on across row groups line up with chunks, which spares a copy. But Arrow
  /// before version 27 cannot do that for a dictionary inside a list or a struct.
  void open_groups() {
    auto const metadata = file_.parquet_reader()->metadata();
    require_stated_rows(next_group_ < metadata->num_row_groups());
    ::parquet::schema::Node const& root = *metadata->schema()->GetColumnRoot(leaf_);
    bool const is_nested = root.is_group() || root.is_repeated();
    int const end = is_nested ? next_group_ + 1 : metadata->num_row_groups();

    std::vector<int> groups;
    for (; next_group_ < end; ++next_group_) {
      std::int64_t const rows = metadata->RowGroup(next_group_)->num_rows();
      if (rows != 0) groups.push_back(next_group_);
      rows_left_ += rows;
    }
    batches_ = checked(file_.GetRecordBatchReader(groups, {leaf_}));
  }

  ::parquet::arrow::FileReader& file_;
  int leaf_;
  int next_group_ = 0;
  std::unique_ptr<::arrow::RecordBatchReader> batches_;
  /// The rows of the open groups that are in no batch yet.
  std::int64_t rows_left_ = 0;
  std::shared_ptr<::arrow::RecordBatch> rest_;
};

}  // namespace sinter::detail::parquet_io
