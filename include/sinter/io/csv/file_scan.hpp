#pragma once

#include <sinter/core/source.hpp>
#include <sinter/io/csv/cutter.hpp>
#include <sinter/io/csv/row_screen.hpp>
#include <sinter/io/csv/tile_parser.hpp>

#include <atomic>
#include <memory>
#include <optional>
#include <vector>

namespace sinter::detail::csv {

/// One thread at a time reads and cuts; all of them parse.
class file_scan final : public scan {
 public:
  file_scan(std::vector<source_file> files, csv_options options,
            std::span<column_spec const> wanted, cut_sizes sizes)
      : files_(std::move(files)), options_(std::move(options)), wanted_(wanted), sizes_(sizes) {
    for (source_file const& file : files_) extent_.bytes += file.stamp().size;
    open_next();
    std::size_t const row_bytes = cutter_->typical_row_bytes();
    extent_.rows = row_bytes == 0 ? 0 : extent_.bytes / row_bytes + 1;
  }

  std::unique_ptr<chunk_reader> make_reader() override { return std::make_unique<reader>(*this); }
  [[nodiscard]] scan_extent extent() const override { return extent_; }
  void interrupt() noexcept override { interrupted_ = true; }

 private:
  class reader final : public chunk_reader {
   public:
    explicit reader(file_scan& shared)
        : shared_(shared), parser_(shared.wanted_, shared.options_) {}

    std::size_t claim() override { return shared_.cut(parser_.restart()); }
    void next_tile(std::size_t rows) override { parser_.parse_tile(rows); }
    tile column(std::size_t index, tile_target /*scratch*/) override {
      return parser_.column(index);
    }
    [[nodiscard]] std::string locate(std::size_t row) const override { return parser_.locate(row); }

   private:
    file_scan& shared_;
    tile_parser parser_;
  };

  void open_next() {
    if (cutter_) earlier_bytes_ += cutter_->bytes_cut();
    source_file const& file = files_[opened_++];
    cutter_.emplace(input_stream(file, &interrupted_), options_, wanted_, sizes_);
    if (options_.skip_bad_rows) screen_.emplace(file, options_);
  }

  std::size_t cut(text_chunk& chunk) {
    std::size_t rows = 0;
    while (rows == 0) {
      if (std::size_t const found = cutter_->cut(chunk); found != 0) {
        rows = screen_ ? screen_->screen(chunk, found) : found;
      } else if (opened_ < files_.size()) {
        open_next();
      } else {
        break;
      }
    }
    rows_ += rows;
    extent_.bytes_read = earlier_bytes_ + cutter_->bytes_cut();
    if (rows != 0) {
      __uint128_t const scaled = __uint128_t{rows_} * std::max(extent_.bytes, extent_.bytes_read);
      extent_.rows = static_cast<std::uint64_t>(scaled / extent_.bytes_read);
    }
    return rows;
  }

  std::vector<source_file> files_;
  csv_options options_;
  std::span<column_spec const> wanted_;
  cut_sizes sizes_;
  std::atomic<bool> interrupted_ = false;
  std::size_t opened_ = 0;
  std::optional<cutter> cutter_;
  std::optional<row_screen> screen_;
  std::uint64_t earlier_bytes_ = 0;
  std::uint64_t rows_ = 0;
  scan_extent extent_;
};

}  // namespace sinter::detail::csv
