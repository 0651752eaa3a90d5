#pragma once

#include <sinter/core/source.hpp>
#include <sinter/io/csv/tile_parser.hpp>

#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace sinter {
namespace detail::csv {

/// One thread at a time reads and cuts; all of them parse.
class file_scan final : public scan {
 public:
  file_scan(std::vector<std::string> const& paths, csv_options const& options,
            std::span<column_spec const> wanted)
      : paths_(paths), options_(options), wanted_(wanted) {
    for (std::string const& path : paths) {
      struct stat status{};
      if (::stat(path.c_str(), &status) != 0) fail({system_failure(path, "cannot open")});
      if (!S_ISREG(status.st_mode))
        fail({path, ": not a regular file, so it cannot be read for each pass"});
      extent_.bytes += static_cast<std::uint64_t>(status.st_size);
    }
    cutter_.emplace(paths[0], options, wanted);
    std::size_t const row_bytes = cutter_->typical_row_bytes();
    extent_.rows = row_bytes == 0 ? 0 : extent_.bytes / row_bytes + 1;
  }

  std::unique_ptr<chunk_reader> make_reader() override { return std::make_unique<reader>(*this); }
  [[nodiscard]] scan_extent extent() const override { return extent_; }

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

  std::size_t cut(text_chunk& chunk) {
    std::size_t rows = cutter_->cut(chunk);
    while (rows == 0 && current_ + 1 < paths_.size()) {
      earlier_bytes_ += cutter_->bytes_cut();
      cutter_.emplace(paths_[++current_], options_, wanted_);
      rows = cutter_->cut(chunk);
    }
    rows_ += rows;
    extent_.bytes_read = earlier_bytes_ + cutter_->bytes_cut();
    if (rows != 0) {
      __uint128_t const scaled = __uint128_t{rows_} * std::max(extent_.bytes, extent_.bytes_read);
      extent_.rows = static_cast<std::uint64_t>(scaled / extent_.bytes_read);
    }
    return rows;
  }

  std::vector<std::string> const& paths_;
  csv_options const& options_;
  std::span<column_spec const> wanted_;
  std::size_t current_ = 0;
  std::optional<cutter> cutter_;
  std::uint64_t earlier_bytes_ = 0;
  std::uint64_t rows_ = 0;
  scan_extent extent_;
};

}  // namespace detail::csv

/// The result of `csv(...)`. Files are opened for each pass.
class csv_source {
 public:
  csv_source(std::vector<std::string> paths, csv_options options)
      : paths_(std::move(paths)), options_(std::move(options)) {
    if (paths_.empty()) fail({"csv: the list of files is empty"});
    if (std::string_view("\"\r\n ").find(options_.separator) != std::string_view::npos) {
      fail({"csv: .separator cannot be a quote, a space or a line end"});
    }
    if (options_.decimal != 0 && options_.decimal != '.' && options_.decimal != ',') {
      fail({"csv: .decimal must be a point or a comma"});
    }
    if (options_.max_row_bytes > std::size_t{1} << 30U)
      fail({"csv: .max_row_bytes must be at most 1 GiB"});
  }

  [[nodiscard]] std::unique_ptr<scan> open(std::span<column_spec const> wanted) const {
    return std::make_unique<detail::csv::file_scan>(paths_, options_, wanted);
  }

 private:
  std::vector<std::string> paths_;
  csv_options options_;
};

/// A CSV file as a source. docs/csv.md gives the rules.
inline csv_source csv(std::string path, csv_options options = {}) {
  return {{std::move(path)}, std::move(options)};
}

/// Several files, one after another. Each has its own header and separator.
inline csv_source csv(std::vector<std::string> paths, csv_options options = {}) {
  return {std::move(paths), std::move(options)};
}

inline csv_source csv(std::initializer_list<std::string> paths, csv_options options = {}) {
  return {paths, std::move(options)};
}

}  // namespace sinter
