#pragma once

#include <sinter/core/stop_point.hpp>
#include <sinter/io/arrow/columns.hpp>

#include <functional>
#include <memory>
#include <system_error>
#include <vector>

namespace sinter::detail::arrow_io {

/// A struct array, shared by the chunks that cover it.
using batch = std::shared_ptr<owned<ArrowArray> const>;

inline void check_schema(owned<ArrowSchema> const& schema) {
  if (schema.empty()) fail({"the Arrow schema is null or has been released"});
  if (std::string_view(schema->format) != "+s") {
    fail({"the Arrow data is one column of ", type_of(*schema).name,
          "; pass a table, a record batch or a struct array"});
  }
}

inline batch checked_batch(owned<ArrowArray> array, ArrowSchema const& schema) {
  if (array.empty()) fail({"the Arrow array is null or has been released"});
  if (array->n_children != schema.n_children || array->n_buffers < 1 || array->length < 0 ||
      array->offset < 0) {
    fail({"an Arrow batch does not match its schema"});
  }
  return std::make_shared<owned<ArrowArray> const>(std::move(array));
}

/// The consumer's end of a stream.
class batch_stream {
 public:
  explicit batch_stream(ArrowArrayStream* given) : stream_(given) {
    if (stream_.empty()) fail({"the Arrow stream is null or has been released"});
    check(stream_->get_schema(stream_.get(), schema_.get()));
    check_schema(schema_);
  }

  [[nodiscard]] owned<ArrowSchema>& schema() { return schema_; }

  /// Null at the end.
  batch next() {
    if (stream_.empty()) return nullptr;
    owned<ArrowArray> array;
    check(stream_->get_next(stream_.get(), array.get()));
    if (!array.empty()) return checked_batch(std::move(array), *schema_);
    stream_ = {};
    return nullptr;
  }

 private:
  void check(int code) {
    if (code == 0) return;
    char const* const detail = stream_->get_last_error(stream_.get());
    fail({"the Arrow stream failed: ",
          detail != nullptr ? detail : std::generic_category().message(code)});
  }

  owned<ArrowArrayStream> stream_;
  owned<ArrowSchema> schema_;
};

/// Cuts batches of any sizes into chunks of `chunk_rows` rows, so that results do not depend on how
/// the producer cut them.
class batch_scan final : public scan {
 public:
  /// `next_batch` gives null at the end, as often as it is asked.
  batch_scan(ArrowSchema const& schema, std::span<column_spec const> wanted,
             arrow_options const& options, std::function<batch()> next_batch, scan_extent extent)
      : wanted_(wanted),
        columns_(match_columns(schema, wanted, "the Arrow data")),
        options_(options),
        next_batch_(std::move(next_batch)),
        extent_(extent) {}

  std::unique_ptr<chunk_reader> make_reader() override { return std::make_unique<reader>(*this); }
  [[nodiscard]] scan_extent extent() const override { return extent_; }

 private:
  class reader final : public chunk_reader {
   public:
    explicit reader(batch_scan& shared) : shared_(shared), maker_(shared.options_) {}

    std::size_t claim() override {
      first_row_ = shared_.next_row_;
      offset_ = rows_ = passed_rows_ = 0;
      passed_slices_ = 0;
      return shared_.cut(slices_, held_);
    }

    void next_tile(std::size_t rows) override {
      offset_ += std::exchange(rows_, rows);
      maker_.clear();
      tile_slices_.clear();
      while (passed_rows_ + slices_[passed_slices_].rows <= offset_)
        passed_rows_ += slices_[passed_slices_++].rows;
      for_each_within({slices_.begin() + passed_slices_, slices_.end()}, offset_ - passed_rows_,
                      rows_, [&](array_slice const& slice) { tile_slices_.push_back(slice); });
    }

    tile column(std::size_t index, tile_target scratch) override {
      return maker_.make(tile_slices_, shared_.columns_[index], shared_.wanted_[index], scratch,
                         *this);
    }

    [[nodiscard]] std::string locate(std::size_t row) const override {
      return join({"row ", std::to_string(first_row_ + offset_ + row)});
    }

   private:
    batch_scan& shared_;
    tile_maker maker_;
    std::vector<batch> held_;
    growable<array_slice> slices_;
    growable<array_slice> tile_slices_;
    std::uint64_t first_row_ = 0;
    std::size_t offset_ = 0;
    std::size_t rows_ = 0;
    /// The slices that lie wholly before the tile, and their rows.
    int passed_slices_ = 0;
    std::size_t passed_rows_ = 0;
  };

  std::size_t cut(growable<array_slice>& slices, std::vector<batch>& held) {
    slices.clear();
    held.clear();
    std::size_t rows = 0;
    while (rows < chunk_rows) {
      if (rest_.rows == 0) {
        stop_point();
        current_ = next_batch_();
        if (!current_) break;
        rest_ = whole(**current_);
        continue;
      }
      std::size_t const taken = std::min(rest_.rows, chunk_rows - rows);
      slices.push_back({rest_.array, rest_.first, taken});
      held.push_back(current_);
      rest_ = {rest_.array, rest_.first + taken, rest_.rows - taken};
      rows += taken;
    }
    next_row_ += rows;
    return rows;
  }

  std::span<column_spec const> wanted_;
  std::vector<matched_column> columns_;
  arrow_options options_;
  std::function<batch()> next_batch_;
  scan_extent extent_;
  batch current_;
  /// The rows of the current batch that are in no chunk yet.
  array_slice rest_{};
  std::uint64_t next_row_ = 0;
};

}  // namespace sinter::detail::arrow_io
