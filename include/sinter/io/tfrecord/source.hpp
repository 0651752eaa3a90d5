#pragma once

#include <sinter/core/stop_point.hpp>
#include <sinter/io/files/partitioned_scan.hpp>
#include <sinter/io/tfrecord/example_parser.hpp>
#include <sinter/io/tfrecord/framing.hpp>
#include <sinter/io/tfrecord/name_watch.hpp>

#include <atomic>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace sinter {
namespace detail::tfrecord {

/// One thread at a time reads and cuts; all of them check and parse.
class file_scan final : public multi_file_scan {
 public:
  file_scan(std::vector<source_file> files, tfrecord_options const& options,
            std::span<column_spec const> wanted)
      : files_(std::move(files)), options_(options), wanted_(wanted) {
    for (source_file const& file : files_) extent_.bytes += file.stamp().size;
    if (!options.allow_absent_features) names_.emplace(wanted);
  }

  std::unique_ptr<chunk_reader> make_reader() override { return std::make_unique<reader>(*this); }
  [[nodiscard]] scan_extent extent() const override { return extent_; }
  void interrupt() noexcept override { interrupted_ = true; }
  [[nodiscard]] std::size_t current_file() const override { return current_; }

  bool finds_columns() override {
    names_.emplace(wanted_);
    make_reader()->claim();
    return names_->has_met_all();
  }

 private:
  /// Large records end a chunk early, to bound the memory.
  static constexpr std::size_t enough_chunk_bytes = std::size_t{64} << 20U;

  class reader final : public chunk_reader {
   public:
    explicit reader(file_scan& shared) : shared_(shared), parser_(shared.wanted_) {}

    std::size_t claim() override {
      offset_ = rows_ = 0;
      return shared_.cut(block_);
    }
    void next_tile(std::size_t rows) override {
      offset_ += std::exchange(rows_, rows);
      auto const record_at = [&](std::size_t row) {
        if (row % 64 == 63) stop_point();
        return block_.checked_record(offset_ + row);
      };
      parser_.parse_tile(rows, record_at, [&](std::size_t row) { return locate(row); });
    }
    tile column(std::size_t index, tile_target /*scratch*/) override {
      return parser_.column(index);
    }
    [[nodiscard]] std::string locate(std::size_t row) const override {
      return block_.place(offset_ + row);
    }

   private:
    file_scan& shared_;
    example_parser parser_;
    record_block block_;
    std::size_t offset_ = 0;
    std::size_t rows_ = 0;
  };

  std::size_t cut(record_block& block) {
    for (; current_ < files_.size(); ++current_) {
      if (!cutter_) cutter_.emplace(files_[current_], &interrupted_);
      cutter_->cut(block, rows_in_file_ + 1,
                   {chunk_rows, enough_chunk_bytes, options_.limits.record_bytes});
      if (names_) names_->look_at(block);
      if (block.size() != 0) return count(block.size());
      earlier_bytes_ += cutter_->input().stored_size();
      rows_in_file_ = 0;
      cutter_.reset();
    }
    if (names_ && rows_ != 0)
      names_->require_all(
          join({files_[0].path(), files_.size() == 1 ? "" : " and the other files"}));
    return 0;
  }

  std::size_t count(std::size_t rows) {
    rows_in_file_ += rows;
    rows_ += rows;
    extent_.bytes_read = earlier_bytes_ + cutter_->input().stored_offset();
    extent_.rows =
        static_cast<std::uint64_t>(__uint128_t{rows_} * extent_.bytes / extent_.bytes_read);
    return rows;
  }

  std::vector<source_file> files_;
  tfrecord_options options_;
  std::span<column_spec const> wanted_;
  std::optional<name_watch> names_;
  std::atomic<bool> interrupted_ = false;
  std::size_t current_ = 0;
  std::optional<record_cutter> cutter_;
  std::uint64_t rows_in_file_ = 0;
  std::uint64_t rows_ = 0;
  std::uint64_t earlier_bytes_ = 0;
  scan_extent extent_;
};

}  // namespace detail::tfrecord

/// The result of `tfrecord(...)`. Files are opened for each pass.
class tfrecord_source {
 public:
  tfrecord_source(std::vector<detail::source_file> files, tfrecord_options options)
      : files_(std::move(files)), options_(options) {
    if (files_.empty()) fail({"tfrecord: the list of files is empty"});
  }

  [[nodiscard]] std::unique_ptr<scan> open(std::span<column_spec const> wanted) const {
    return detail::open_files<detail::tfrecord::file_scan>(files_, options_, wanted);
  }

  /// A source for each file.
  [[nodiscard]] std::vector<tfrecord_source> parts() const {
    std::vector<tfrecord_source> each;
    each.reserve(files_.size());
    for (detail::source_file const& file : files_) each.push_back({{file}, options_});
    return each;
  }

  /// A hash that a copy of the files shares.
  [[nodiscard]] std::uint64_t content_stamp() const { return detail::content_stamp(files_); }

  /// Bytes that differ whenever the rows may.
  [[nodiscard]] std::string identity() const {
    std::string bytes = options_.allow_absent_features ? "tfrecord, allowing" : "tfrecord";
    for (detail::source_file const& file : files_) bytes += file.identity();
    return bytes;
  }

 private:
  std::vector<detail::source_file> files_;
  tfrecord_options options_;
};

/// Files, folders or patterns of tf.Example records, plain or gzip, one after another.
/// docs/formats.md gives the rules.
inline tfrecord_source tfrecord(std::vector<std::string> const& paths,
                                tfrecord_options options = {}) {
  return {detail::find_files(paths), options};
}

inline tfrecord_source tfrecord(std::initializer_list<std::string> paths,
                                tfrecord_options options = {}) {
  return tfrecord(std::vector<std::string>(paths), options);
}

inline tfrecord_source tfrecord(std::string const& path, tfrecord_options options = {}) {
  return tfrecord(std::vector<std::string>{path}, options);
}

}  // namespace sinter
