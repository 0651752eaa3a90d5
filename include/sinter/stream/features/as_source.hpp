#pragma once

#include <sinter/core/source.hpp>
#include <sinter/runtime/memory_source.hpp>
#include <sinter/stream/core/cardinality.hpp>
#include <sinter/stream/core/cursor.hpp>
#include <sinter/stream/core/facts.hpp>
#include <sinter/stream/features/owned_row.hpp>

#include <algorithm>
#include <memory>
#include <span>
#include <utility>
#include <vector>

// A stream of rows as the source of `fit`, `analyze` and `transform`.

namespace sinter::stream::detail {

/// A row in a form that a vector can offer as a source.
template <row_like Row>
decltype(auto) as_struct(Row&& row) {
  if constexpr (hana_struct<Row>) {
    return std::forward<Row>(row);
  } else {
    return detail::owned(row);
  }
}

/// Readers take turns to pull a chunk of rows, and then read it as they would any vector of rows.
template <class Stage>
class stream_scan final : public scan {
 public:
  stream_scan(Stage const& stage, std::uint64_t epoch, std::uint64_t expected,
              std::span<column_spec const> wanted)
      : rows_(stage.open({.epoch = epoch})), expected_(expected), wanted_(wanted) {}

  std::unique_ptr<chunk_reader> make_reader() override { return std::make_unique<reader>(*this); }
  [[nodiscard]] scan_extent extent() const override { return {.rows = expected_}; }

 private:
  using chunk =
      std::vector<std::remove_cvref_t<decltype(detail::as_struct(std::declval<yielded<Stage>>()))>>;

  class reader final : public chunk_reader {
   public:
    explicit reader(stream_scan& shared) : shared_(shared) {}

    std::size_t claim() override {
      chunk_.clear();
      auto const keep = [this](yielded<Stage>&& row) {
        chunk_.push_back(detail::as_struct(std::move(row)));
      };
      // A failure ends the stream too.
      while (chunk_.size() < chunk_rows && std::exchange(shared_.has_more_, false))
        shared_.has_more_ = push_from(shared_.rows_, chunk_rows - chunk_.size(), keep);
      scan_ = sinter::detail::struct_source<chunk>(chunk_).open(shared_.wanted_);
      tiles_ = scan_->make_reader();
      return tiles_->claim();
    }
    void next_tile(std::size_t rows) override { tiles_->next_tile(rows); }
    tile column(std::size_t index, tile_target scratch) override {
      return tiles_->column(index, scratch);
    }

   private:
    stream_scan& shared_;
    chunk chunk_;
    std::unique_ptr<scan> scan_;
    std::unique_ptr<chunk_reader> tiles_;
  };

  cursor_of<Stage> rows_;
  bool has_more_ = true;
  std::uint64_t expected_;
  std::span<column_spec const> wanted_;
};

/// The base of a stream. It is empty unless the elements are rows.
template <class Stream, class Facts>
struct source_face {
 private:
  friend Stream;
  source_face() = default;
};

template <class Stream, class Facts>
  requires row_like<typename Facts::element>
struct source_face<Stream, Facts> {
  static constexpr auto schema = sinter::detail::row_access<typename Facts::element>::schema;
  static constexpr bool one_shot = Facts::has(single_pass);

  /// A scan does not use up an epoch, so every phase of a fit sees the same rows.
  [[nodiscard]] std::unique_ptr<scan> open(std::span<column_spec const> wanted) const {
    auto const& self = static_cast<Stream const&>(*this);
    cardinality const size = self.cardinality();
    if (size == infinite)
      fail({"this stream has no end, so it cannot be a source; put take on it"});
    auto const stage = stage_of(self);
    return std::make_unique<stream_scan<std::remove_const_t<decltype(stage)>>>(
        stage, self.epochs().upcoming(), size.is_finite() ? size.count() : 0, wanted);
  }

 private:
  friend Stream;
  source_face() = default;
};

}  // namespace sinter::stream::detail
