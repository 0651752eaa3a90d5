#pragma once

#include <sinter/core/source.hpp>
#include <sinter/io/csv/cutter.hpp>
#include <sinter/io/csv/row_screen.hpp>
#include <sinter/io/csv/tile_parser.hpp>
#include <sinter/io/files/partitioned_scan.hpp>

#include <atomic>
#include <memory>
#include <optional>
#include <vector>

namespace sinter::detail::csv {

/// One thread at a time reads and cuts; all of them parse.
class file_scan final : public multi_file_scan, chunk_source {
 public:
  [[gnu::noinline]] file_scan(std::shared_ptr<job const> given, std::span<column_spec const> wanted,
                              std::span<column_spec const> pipeline_columns,
                              column_parser::finder parser_for)
      : job_(std::move(given)),
        wanted_(wanted),
        pipeline_columns_(without_partitions(pipeline_columns, job_->files[0])),
        parser_for_(parser_for) {
    for (source_file const& file : job_->files) extent_.bytes += file.stamp().size;
    open_next();
    std::size_t const row_bytes = cutter_->typical_row_bytes();
    extent_.rows = row_bytes == 0 ? 0 : extent_.bytes / row_bytes + 1;
    if (job_->options.skip_bad_rows)
      screen_ = job_->options.skip_bad_rows->screen_for(*this, *job_);
  }

  std::unique_ptr<chunk_reader> make_reader() override {
    ++readers_;
    return make_as<chunk_reader, reader>(*this);
  }
  [[nodiscard]] scan_extent extent() const override { return extent_; }
  void interrupt() noexcept override { interrupted_ = true; }
  [[nodiscard]] bool trims_text() const override { return job_->options.trim; }
  [[nodiscard]] std::size_t current_file() const override { return claimed_file_; }

  bool finds_columns() override {
    cutter_->settled();
    return true;
  }

 private:
  class reader final : public chunk_reader {
   public:
    explicit reader(file_scan& shared)
        : shared_(shared), parser_(shared.wanted_, shared.parser_for_, shared.job_->options) {}

    std::size_t claim() override { return shared_.claim(parser_.restart()); }
    void next_tile(std::size_t rows) override {
      if (shared_.screen_ && shared_.readers_ > 1) shared_.screen_->work_ahead(shared_.readers_);
      parser_.parse_tile(rows);
    }
    tile column(std::size_t index, tile_target /*scratch*/) override {
      return parser_.column(index);
    }
    [[nodiscard]] std::string locate(std::size_t row) const override { return parser_.locate(row); }

   private:
    file_scan& shared_;
    tile_parser parser_;
  };

  [[gnu::noinline]] void open_next() {
    if (cutter_) earlier_bytes_ += cutter_->bytes_cut();
    cutter_.emplace(job_->files[opened_++], *job_, wanted_,
                    std::span(pipeline_columns_.begin(), pipeline_columns_.end()), &interrupted_);
  }

  std::size_t cut(text_chunk& chunk) override {
    std::size_t rows = cutter_->cut(chunk);
    for (; rows == 0 && opened_ < job_->files.size(); rows = cutter_->cut(chunk)) open_next();
    chunk.file_index = opened_ - 1;
    chunk.bytes_cut = earlier_bytes_ + cutter_->bytes_cut();
    return rows;
  }

  [[gnu::noinline]] std::size_t claim(text_chunk& chunk) {
    chunk_source& chunks = screen_ ? static_cast<chunk_source&>(*screen_) : *this;
    std::size_t const rows = chunks.cut(chunk);
    rows_ += rows;
    claimed_file_ = chunk.file_index;
    extent_.bytes_read = chunk.bytes_cut;
    if (rows != 0) {
      __uint128_t const scaled = __uint128_t{rows_} * std::max(extent_.bytes, extent_.bytes_read);
      extent_.rows = static_cast<std::uint64_t>(scaled / extent_.bytes_read);
    }
    return rows;
  }

  std::shared_ptr<job const> job_;
  std::span<column_spec const> wanted_;
  growable<column_spec> pipeline_columns_;
  column_parser::finder parser_for_;
  std::atomic<std::size_t> readers_ = 0;
  std::atomic<bool> interrupted_ = false;
  std::size_t opened_ = 0;
  std::size_t claimed_file_ = 0;
  std::optional<cutter> cutter_;
  std::unique_ptr<screen> screen_;
  std::uint64_t earlier_bytes_ = 0;
  std::uint64_t rows_ = 0;
  scan_extent extent_;
};

/// Makes the scans of one pass.
class file_columns final : public stored_columns {
 public:
  file_columns(std::shared_ptr<job const> const& given,
               std::span<column_spec const> pipeline_columns, column_parser::finder parser_for)
      : stored_columns(given->files),
        job_(given),
        pipeline_columns_(pipeline_columns),
        parser_for_(parser_for) {}

  [[nodiscard]] multi_file_scan* new_scan(std::span<column_spec const> columns) const override {
    return new file_scan(job_, columns, pipeline_columns_, parser_for_);
  }

 private:
  std::shared_ptr<job const> const& job_;
  std::span<column_spec const> pipeline_columns_;
  column_parser::finder parser_for_;
};

}  // namespace sinter::detail::csv
