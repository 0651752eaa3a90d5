#pragma once

#include <sinter/core/fixed_array.hpp>
#include <sinter/core/source.hpp>
#include <sinter/stream/core/cardinality.hpp>
#include <sinter/stream/core/cursor.hpp>
#include <sinter/stream/core/facts.hpp>
#include <sinter/stream/core/upstream.hpp>
#include <sinter/stream/features/owned_row.hpp>
#include <sinter/stream/features/row_columns.hpp>

#include <algorithm>
#include <memory>
#include <span>
#include <string>
#include <utility>

// A stream of rows as the source of `fit`, `analyze` and `transform`.

namespace sinter::stream::detail {

/// Readers take turns to pull a chunk of rows.
template <class Stage>
class stream_scan final : public scan {
 public:
  stream_scan(Stage const& stage, std::uint64_t epoch, std::uint64_t expected,
              std::span<column_spec const> wanted)
      : stage_(stage), rows_(stage.open({.epoch = epoch})), expected_(expected), wanted_(wanted) {}

  std::unique_ptr<chunk_reader> make_reader() override { return std::make_unique<reader>(*this); }
  [[nodiscard]] scan_extent extent() const override { return {.rows = expected_}; }

  [[nodiscard]] bool trims_text() const override {
    bool trims = false;
    detail::for_each_stage(stage_, [&]([[maybe_unused]] auto const& stage) {
      if constexpr (requires { stage.trims_text(); }) trims = trims || stage.trims_text();
    });
    return trims;
  }

 private:
  using row = yielded<Stage>;

  class reader final : public chunk_reader {
   public:
    explicit reader(stream_scan& shared) : shared_(shared), columns_(shared.wanted_) {}

    std::size_t claim() override {
      std::size_t count = 0;
      auto const keep = [&count, store = columns_.start(),
                         places = places_.begin()](row const& each) {
        if constexpr (placed<row>) places[count] = each.place;
        store(each, count++);
      };
      for (std::size_t goal = 0; count == goal && count < chunk_rows && !columns_.is_full();) {
        goal = std::min(count + columns_.rows_between_looks(count), chunk_rows);
        // A failure ends the stream too.
        while (count < goal && std::exchange(shared_.has_more_, false))
          shared_.has_more_ = push_from(shared_.rows_, goal - count, keep);
      }
      first_ = rows_ = 0;
      return count;
    }
    void next_tile(std::size_t rows) override { first_ += std::exchange(rows_, rows); }
    tile column(std::size_t index, tile_target /*scratch*/) override {
      return columns_.column(index, first_);
    }
    [[nodiscard]] std::string locate([[maybe_unused]] std::size_t index) const override {
      if constexpr (placed<row>) return places_[first_ + index].describe();
      return {};
    }

   private:
    stream_scan& shared_;
    row_columns<row> columns_;
    sinter::detail::fixed_array<row_place> places_{placed<row> ? chunk_rows : 0};
    std::size_t first_ = 0;
    std::size_t rows_ = 0;
  };

  Stage stage_;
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
  [[gnu::visibility("hidden")]] static constexpr auto schema =
      sinter::detail::row_access<typename Facts::element>::schema;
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
