#pragma once

#include <sinter/runtime/kept/kept_columns.hpp>

namespace sinter::detail {

/// What the first scan of a file leaves for those that do without it.
struct first_scan {
  growable<column_spec> columns;
  growable<std::size_t> rows_of_chunk;
};

/// A scan that takes kept columns from memory, and keeps what it reads for the first time.
class keeping_scan final : public scan {
 public:
  [[gnu::noinline]] keeping_scan(kept_columns& kept, first_scan& first,
                                 std::span<column_spec const> wanted,
                                 std::span<column_spec const> pipeline_columns, bool is_replay,
                                 bool is_last)
      : kept_(kept), first_(first), pipeline_columns_(pipeline_columns) {
    for (column_spec const& spec : wanted) add_route(spec, kept.find(spec.name), is_last);
    if (is_replay) {
      for (std::size_t const rows : first.rows_of_chunk) {
        replay_extent_.exact = replay_extent_.exact && replay_extent_.rows % chunk_rows == 0;
        replay_extent_.rows += rows;
      }
      return;
    }
    if (!kept.source().is_in_memory) {
      for (kept_column& each : kept.all()) {
        if (!each.is_read) add_route(each.spec, &each, false);
      }
      first.columns = read_;
    }
    inner_ =
        kept.source().open(kept.source().source, {read_.begin(), read_.end()}, pipeline_columns);
  }

  std::unique_ptr<chunk_reader> make_reader() override {
    return make_as<chunk_reader, reader>(*this);
  }
  [[nodiscard]] scan_extent extent() const override {
    return inner_ ? inner_->extent() : replay_extent_;
  }
  void interrupt() noexcept override {
    if (inner_) inner_->interrupt();
  }
  [[nodiscard]] bool trims_text() const override { return inner_ && inner_->trims_text(); }

 private:
  static constexpr std::size_t not_read = ~std::size_t{0};

  /// Where a column comes from. With both members, it is read and kept.
  struct route {
    kept_column* kept;
    std::size_t inner_index;
  };

  class reader final : public chunk_reader {
   public:
    explicit reader(keeping_scan& shared)
        : shared_(shared),
          tiles_(static_cast<std::size_t>(shared.routes_.size())),
          coders_(tiles_.size()),
          scratch_(tile_rows * (sizeof(std::string_view) + 1)) {
      if (shared.inner_) inner_ = shared.inner_->make_reader();
    }

    std::size_t claim() override {
      next_tile_ = shared_.chunks_ * kept_columns::tiles_in_chunk;
      return shared_.claim(inner_.get());
    }

    void next_tile(std::size_t rows) override {
      if (inner_) inner_->next_tile(rows);
      rows_ = rows;
      for (std::size_t i = 0; i < tiles_.size(); ++i) tiles_[i] = kept_tile(i);
      ++next_tile_;
    }

    tile column(std::size_t index, tile_target scratch) override {
      tile const& kept = tiles_[index];
      if (kept.values != nullptr || kept.codes != nullptr) return with_values(kept, rows_, scratch);
      return inner_->column(shared_.routes_[static_cast<int>(index)].inner_index, scratch);
    }

    [[nodiscard]] std::string locate(std::size_t row) const override {
      return inner_ ? inner_->locate(row) : shared_.locate_anew(next_tile_ - 1, row);
    }

   private:
    tile kept_tile(std::size_t index) {
      auto const [column, inner_index] = shared_.routes_[static_cast<int>(index)];
      if (inner_index == not_read) return column->tiles[static_cast<int>(next_tile_)];
      if (column == nullptr || column->is_dropped) return {};
      memory_.clear();
      tile_target const space{scratch_.data() + tile_rows, scratch_.data<bool>(), &memory_};
      return shared_.kept_.keep(*column, next_tile_, inner_->column(inner_index, space), rows_,
                                coders_[index]);
    }

    keeping_scan& shared_;
    std::unique_ptr<chunk_reader> inner_;
    fixed_array<tile> tiles_;
    fixed_array<box> coders_;
    buffer scratch_;
    workspace memory_;
    std::size_t next_tile_ = 0;
    std::size_t rows_ = 0;
  };

  void add_route(column_spec const& spec, kept_column* kept, bool is_last) {
    if (kept != nullptr && kept->is_read) return routes_.push_back({kept, not_read});
    if (kept != nullptr) kept->is_read = true;
    routes_.push_back({is_last ? nullptr : kept, static_cast<std::size_t>(read_.size())});
    read_.push_back(spec);
  }

  std::size_t claim(chunk_reader* inner) {
    growable<std::size_t>& known = first_.rows_of_chunk;
    auto const index = static_cast<int>(chunks_++);
    if (inner == nullptr) return index < known.size() ? known[index] : 0;
    std::size_t const rows = inner->claim();
    if (rows != 0 && !kept_.source().is_in_memory) known.push_back(rows);
    kept_.expect(rows_read_, std::max(rows_read_, inner_->extent().rows));
    rows_read_ += rows;
    return rows;
  }

  /// Line numbers are not kept, since only an error needs one.
  [[nodiscard, gnu::cold]] std::string locate_anew(std::size_t wanted_tile, std::size_t row) const {
    any_source const& source = kept_.source();
    auto const again = source.open(source.source, {first_.columns.begin(), first_.columns.end()},
                                   pipeline_columns_);
    auto const rows = again->make_reader();
    for (std::size_t chunk = 0; std::size_t const size = rows->claim(); ++chunk) {
      for (std::size_t first = 0; first < size; first += tile_rows) {
        stop_point();
        rows->next_tile(std::min(tile_rows, size - first));
        bool const is_wanted =
            chunk * kept_columns::tiles_in_chunk + first / tile_rows == wanted_tile;
        if (is_wanted && first + row < size) return rows->locate(row);
      }
    }
    return {};
  }

  kept_columns& kept_;
  first_scan& first_;
  std::span<column_spec const> pipeline_columns_;
  growable<route> routes_;
  growable<column_spec> read_;
  /// Null if the source is not needed.
  std::unique_ptr<scan> inner_;
  scan_extent replay_extent_{.exact = true};
  std::size_t chunks_ = 0;
  std::uint64_t rows_read_ = 0;
};

/// Stands in for a source, and gives the same rows in the same chunks with less work.
class kept_source {
 public:
  kept_source(any_source source, growable<column_spec> const& specs, code_function code,
              std::size_t budget)
      : kept_(source, specs, code, budget) {}

  [[nodiscard]] any_source erased() {
    any_source same = kept_.source();
    same.source = this;
    same.open = &open_erased;
    return same;
  }

  /// The next pass is the last, so nothing that it reads is worth keeping.
  void expect_last_pass() {
    is_last_ = true;
    kept_.free_if_all_dropped();
  }

 private:
  static std::unique_ptr<scan> open_erased(void const* erased, std::span<column_spec const> wanted,
                                           std::span<column_spec const> all) {
    return const_cast<kept_source*>(static_cast<kept_source const*>(erased))->open(wanted, all);
  }

  std::unique_ptr<scan> open(std::span<column_spec const> wanted,
                             std::span<column_spec const> all) {
    any_source const& source = kept_.source();
    std::size_t known = 0;
    for (column_spec const& spec : wanted) known += kept_.find(spec.name) != nullptr ? 1U : 0U;
    bool const is_replay = !source.is_in_memory && std::exchange(is_opened_, true);
    // Another scan of a file need not have the same chunks, so it is never mixed with kept tiles.
    bool const is_useless = source.is_in_memory ? known == 0 : is_replay && known != wanted.size();
    if (is_useless) return source.open(source.source, wanted, all);
    return make_as<scan, keeping_scan>(kept_, first_, wanted, all, is_replay, is_last_);
  }

  kept_columns kept_;
  first_scan first_;
  bool is_opened_ = false;
  bool is_last_ = false;
};

}  // namespace sinter::detail
