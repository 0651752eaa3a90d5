#pragma once

#include <sinter/io/files/target_file.hpp>
#include <sinter/io/parquet/bridge.hpp>

#include <arrow/io/interfaces.h>
#include <arrow/record_batch.h>
#include <parquet/arrow/writer.h>
#include <parquet/file_writer.h>
#include <parquet/metadata.h>

#include <deque>
#include <exception>
#include <future>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace sinter::detail::parquet_io {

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
  target_file& file() { return file_; }

 private:
  target_file file_;
  std::int64_t size_ = 0;
  std::exception_ptr failure_;
};

/// Drops what is written while it leads nowhere.
struct valve final : ::arrow::io::OutputStream {
  file_sink* outlet = nullptr;

  ::arrow::Status Write(void const* data, std::int64_t size) override {
    return outlet == nullptr ? ::arrow::Status() : outlet->Write(data, size);
  }
  ::arrow::Status Close() override { return {}; }
  [[nodiscard]] ::arrow::Result<std::int64_t> Tell() const override {
    return outlet == nullptr ? std::int64_t{0} : outlet->Tell();
  }
  [[nodiscard]] bool closed() const override { return false; }
};

struct row_group {
  std::shared_ptr<::arrow::Schema> schema;
  std::shared_ptr<::parquet::WriterProperties> properties;
  ::arrow::RecordBatchVector batches;
};

/// A file whose row groups are encoded side by side.
///
/// Arrow's writer takes one group at a time, so each group gets a writer of its own. That holds the
/// encoded group until its turn, and then takes its offsets from where the file stands. Its own
/// header and footer are dropped, and the file's footer joins what they would have said.
class row_group_file {
 public:
  explicit row_group_file(std::string path) : sink_(std::move(path)) {
    check(sink_.Write(::parquet::kParquetMagic, sizeof ::parquet::kParquetMagic));
  }

  /// Returns when at most `threads` groups are under way; with none, the caller does the work.
  void add(row_group group, std::size_t threads) {
    std::shared_future<void> earlier =
        pending_.empty() ? std::shared_future<void>() : pending_.back();
    auto work = [this, group = std::move(group), earlier = std::move(earlier)]() mutable {
      write(std::move(group), std::exchange(earlier, {}));
    };
    auto const policy = threads == 0 ? std::launch::deferred : std::launch::async;
    pending_.push_back(std::async(policy, std::move(work)).share());
    for (; pending_.size() > threads; pending_.pop_front()) pending_.front().get();
  }

  /// The last group may be empty.
  void finish(row_group last) {
    add(std::move(last), 0);
    ::parquet::WriteFileMetaData(*footer_, &sink_);
    sink_.check();
    sink_.file().commit();
  }

 private:
  void write(row_group group, std::shared_future<void> const& earlier) {
    auto const way = std::make_shared<valve>();
    auto const writer = checked(::parquet::arrow::FileWriter::Open(
        *group.schema, ::arrow::default_memory_pool(), way, group.properties));
    for (auto& batch : group.batches)
      check(writer->WriteRecordBatch(*std::exchange(batch, nullptr)));
    if (earlier.valid()) earlier.get();

    std::vector<int> written;
    if (!group.batches.empty()) {
      way->outlet = &sink_;
      ::arrow::Status const status = writer->NewBufferedRowGroup();  // which writes the one before
      way->outlet = nullptr;
      check(status);
      sink_.check();
      sink_.file().start_syncing();
      written.push_back(0);
    }
    check(writer->Close());
    std::shared_ptr<::parquet::FileMetaData> own = writer->metadata()->Subset(written);
    if (footer_) {
      footer_->AppendRowGroups(*own);
    } else {
      footer_ = std::move(own);
    }
  }

  file_sink sink_;
  std::shared_ptr<::parquet::FileMetaData> footer_;
  /// Last, since destroying them waits for their threads.
  std::deque<std::shared_future<void>> pending_;
};

}  // namespace sinter::detail::parquet_io
