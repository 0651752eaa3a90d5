#pragma once

#include <sinter/core/source.hpp>
#include <sinter/runtime/memory_source.hpp>
#include <sinter/stream/core/cardinality.hpp>
#include <sinter/stream/core/facts.hpp>
#include <sinter/stream/features/owned_row.hpp>

#include <algorithm>
#include <iterator>
#include <memory>
#include <span>
#include <utility>
#include <vector>

// A stream of rows as the source of `fit`, `analyze` and `transform`.

namespace sinter::stream::detail {

/// A row in a form that a vector can offer as a source.
template <row_like Row>
auto as_struct(Row&& row) {
  if constexpr (hana_struct<Row>) {
    return std::forward<Row>(row);
  } else {
    return detail::owned(row);
  }
}

/// Readers take turns to pull a chunk of rows, and then read it as they would any vector of rows.
template <class Iterator>
class stream_scan final : public scan {
 public:
  stream_scan(Iterator rows, std::uint64_t expected, std::span<column_spec const> wanted)
      : rows_(std::move(rows)), expected_(expected), wanted_(wanted) {}

  std::unique_ptr<chunk_reader> make_reader() override { return std::make_unique<reader>(*this); }
  [[nodiscard]] scan_extent extent() const override { return {.rows = expected_}; }

 private:
  using chunk =
      std::vector<decltype(detail::as_struct(std::declval<std::iter_value_t<Iterator>>()))>;

  class reader final : public chunk_reader {
   public:
    explicit reader(stream_scan& shared) : shared_(shared) {}

    std::size_t claim() override {
      chunk_.clear();
      for (Iterator& at = shared_.rows_; chunk_.size() < chunk_rows && at != std::default_sentinel;
           ++at) {
        chunk_.push_back(detail::as_struct(std::move(*at)));
      }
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

  Iterator rows_;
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
    auto rows = self.begin(self.epochs().upcoming());
    return std::make_unique<stream_scan<decltype(rows)>>(
        std::move(rows), size.is_finite() ? size.count() : 0, wanted);
  }

 private:
  friend Stream;
  source_face() = default;
};

}  // namespace sinter::stream::detail
