#pragma once

#include <sinter/io/files/partitioned_scan.hpp>
#include <sinter/io/parquet/file.hpp>

#include <initializer_list>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace sinter {
namespace detail::parquet_io {

class file_scan final : public multi_file_scan {
 public:
  file_scan(std::vector<source_file> files, parquet_options const& options,
            std::span<column_spec const> wanted)
      : files_(std::move(files)), options_(options), wanted_(wanted) {
    for (source_file const& file : files_) extent_.bytes += file.stamp().size;
    open_next();
  }

  std::unique_ptr<chunk_reader> make_reader() override { return std::make_unique<reader>(*this); }
  [[nodiscard]] scan_extent extent() const override { return extent_; }
  [[nodiscard]] std::size_t current_file() const override { return opened_ - 1; }

 private:
  class reader final : public chunk_reader {
   public:
    explicit reader(file_scan& shared)
        : shared_(shared), maker_({.drop_null_items = shared.options_.drop_null_items}) {}

    std::size_t claim() override {
      offset_ = rows_ = 0;
      is_decoded_ = false;
      chunk_.reset();
      chunk_ = shared_.claim();
      file_ = shared_.current_;
      return chunk_ ? file_->rows_of(chunk_->number) : 0;
    }

    void next_tile(std::size_t rows) override {
      offset_ += std::exchange(rows_, rows);
      maker_.clear();
      if (!is_decoded_) file_->decode(*chunk_);
      is_decoded_ = true;
    }

    tile column(std::size_t index, tile_target scratch) override {
      pieces_.clear();
      arrow_io::for_each_within(
          chunk_->columns[index].slices, offset_, rows_,
          [&](arrow_io::array_slice const& slice) { pieces_.push_back(slice); });
      return maker_.make(pieces_, file_->matched(index), shared_.wanted_[index], scratch, *this);
    }

    [[nodiscard]] std::string locate(std::size_t row) const override {
      return join({file_->path(), ", row ",
                   std::to_string(file_->first_row_of(chunk_->number) + offset_ + row)});
    }

   private:
    file_scan& shared_;
    arrow_io::tile_maker maker_;
    std::shared_ptr<open_file> file_;
    std::shared_ptr<file_chunk> chunk_;
    std::vector<arrow_io::array_slice> pieces_;
    std::size_t offset_ = 0;
    std::size_t rows_ = 0;
    bool is_decoded_ = false;
  };

  void open_next() {
    earlier_bytes_ += current_bytes_;
    current_bytes_ = files_[opened_].stamp().size;
    current_ = std::make_shared<open_file>(files_[opened_++], wanted_, options_);

    // A table is made as large as the extent says, so a footer is believed only so far.
    constexpr double most_rows_per_byte = 64;
    rows_seen_ += static_cast<double>(current_->rows());
    double const rows_per_byte = rows_seen_ / static_cast<double>(earlier_bytes_ + current_bytes_);
    double const estimate =
        std::min(rows_per_byte, most_rows_per_byte) * static_cast<double>(extent_.bytes);
    extent_.exact =
        files_.size() == 1 && current_->has_full_chunks() && rows_per_byte <= most_rows_per_byte;
    extent_.rows = extent_.exact ? current_->rows() : static_cast<std::uint64_t>(estimate);
  }

  std::shared_ptr<file_chunk> claim() {
    std::shared_ptr<file_chunk> chunk = current_->claim();
    while (!chunk && opened_ < files_.size()) {
      open_next();
      chunk = current_->claim();
    }
    if (!chunk) return chunk;
    __uint128_t const passed = current_->first_row_of(chunk->number + 1);
    extent_.bytes_read =
        earlier_bytes_ + static_cast<std::uint64_t>(passed * current_bytes_ / current_->rows());
    return chunk;
  }

  std::vector<source_file> files_;
  parquet_options options_;
  std::span<column_spec const> wanted_;
  std::size_t opened_ = 0;
  std::shared_ptr<open_file> current_;
  std::uint64_t current_bytes_ = 0;
  std::uint64_t earlier_bytes_ = 0;
  double rows_seen_ = 0;
  scan_extent extent_;
};

}  // namespace detail::parquet_io

/// The result of `from_parquet(...)`. Files are opened for each pass.
class parquet_source {
 public:
  parquet_source(std::vector<detail::source_file> files, parquet_options options)
      : files_(std::move(files)), options_(options) {
    if (files_.empty()) fail({"from_parquet: the list of files is empty"});
  }

  [[nodiscard]] std::unique_ptr<scan> open(std::span<column_spec const> wanted) const {
    return detail::open_files<detail::parquet_io::file_scan>(files_, options_, wanted);
  }

  /// A source for each file.
  [[nodiscard]] std::vector<parquet_source> parts() const {
    std::vector<parquet_source> each;
    each.reserve(files_.size());
    for (detail::source_file const& file : files_) each.push_back({{file}, options_});
    return each;
  }

  /// A hash that a copy of the files shares.
  [[nodiscard]] std::uint64_t content_stamp() const { return detail::content_stamp(files_); }

  /// Bytes that differ whenever the rows may.
  [[nodiscard]] std::string identity() const {
    std::string bytes = options_.drop_null_items ? "parquet, dropping" : "parquet, refusing";
    for (detail::source_file const& file : files_) bytes += file.identity();
    return bytes;
  }

 private:
  std::vector<detail::source_file> files_;
  parquet_options options_;
};

/// Parquet files, folders or patterns, one after another. Only the columns that a pass needs are
/// read. The name is not `parquet`, which is Arrow's namespace.
inline parquet_source from_parquet(std::vector<std::string> const& paths,
                                   parquet_options options = {}) {
  return {detail::find_files(paths), options};
}

inline parquet_source from_parquet(std::initializer_list<std::string> paths,
                                   parquet_options options = {}) {
  return from_parquet(std::vector<std::string>(paths), options);
}

inline parquet_source from_parquet(std::string const& path, parquet_options options = {}) {
  return from_parquet(std::vector<std::string>{path}, options);
}

}  // namespace sinter
