#pragma once

#include <sinter/core/buffer.hpp>
#include <sinter/runtime/any_source.hpp>
#include <sinter/runtime/chunk_runner.hpp>
#include <sinter/runtime/tile_schedule.hpp>

#include <array>
#include <atomic>
#include <cstring>
#include <string>

namespace sinter::detail {

/// Some rows of a chunk.
struct tile_position {
  chunk const& within;
  std::size_t offset;
  std::size_t rows;
};

/// Takes the tiles that reach the sinks of a schedule.
class tile_consumer {
 public:
  /// Memory that the sink's values, but not its flags, may be computed into. It has room for whole
  /// blocks.
  virtual tile_target destination(int /*sink*/, tile_position const& /*at*/) { return {}; }
  virtual void deliver(int sink, tile const* inputs, tile_position const& at) = 0;

 protected:
  ~tile_consumer() = default;
};

/// What the threads of one scan have in common.
struct scan_facts {
  bool is_training = false;
  /// For each vec column, its width plus 1 once a row has shown it.
  mutable fixed_array<std::atomic<std::size_t>> widths;
};

/// One thread's working memory for a schedule, and the loop that runs it.
class tile_runner {
 public:
  tile_runner(tile_schedule const& schedule, statistics const& fitted, scan_facts const& facts)
      : schedule_(schedule),
        facts_(facts),
        graph_(fitted.graph()),
        tiles_(graph_.size(), tile{}),
        arguments_(schedule.input_nodes.size(), tile{}),
        scratch_(static_cast<std::size_t>(schedule.scratch_count) * scratch_size) {
    for (int node = 0; node < graph_.size(); ++node) tiles_[node].values = fitted[node].get();
  }

  void run(chunk const& claimed, chunk_reader& reader, tile_consumer& consumer) {
    for (std::size_t offset = 0; offset < claimed.rows; offset += tile_rows) {
      tile_position const at{claimed, offset, std::min(tile_rows, claimed.rows - offset)};
      reader.next_tile(at.rows);
      memory_.clear();
      for (tile_schedule::step const& step : schedule_.steps) run_step(step, reader, consumer, at);
    }
    finish_streaming();
  }

 private:
  static constexpr std::size_t values_size = tile_rows * sizeof(std::string_view);
  static constexpr std::size_t scratch_size = values_size + tile_rows;
  static constexpr std::array<bool, tile_rows> all_present = [] {
    std::array<bool, tile_rows> flags{};
    flags.fill(true);
    return flags;
  }();

  [[nodiscard]] tile_target scratch(int index) {
    std::byte* const start = scratch_.data() + static_cast<std::size_t>(index) * scratch_size;
    return {start, reinterpret_cast<bool*>(start + values_size), &memory_};
  }

  void run_step(tile_schedule::step const& step, chunk_reader& reader, tile_consumer& consumer,
                tile_position const& at) {
    for (int i = 0; i < step.inputs; ++i)
      arguments_[i] = tiles_[schedule_.input_nodes[step.first_input + i]];
    if (step.what == tile_schedule::action::load) {
      tiles_[step.node] = load(step, reader, at);
    } else if (step.what == tile_schedule::action::deliver) {
      consumer.deliver(step.index, arguments_.data(), at);
    } else {
      tile_target const target = target_for(step, consumer, at);
      call_site const site{&memory_, at.within.first_row + at.offset, facts_.is_training};
      row_failure const failure = step.kernel.run(arguments_.data(), at.rows, target, site);
      if (!failure.cause.empty()) {
        fail({locate(reader, at, failure.row), ": ", describe_failure(graph_, step.node, failure)});
      }
      tiles_[step.node] = {target.values, target.present};
    }
  }

  [[nodiscard]] tile_target target_for(tile_schedule::step const& step, tile_consumer& consumer,
                                       tile_position const& at) {
    tile_target const own = scratch(step.scratch);
    if (step.index == tile_schedule::none) return own;
    tile_target const offered = consumer.destination(step.index, at);
    if (offered.values == nullptr) return own;
    return {offered.values, own.present, own.memory,
            offered.is_distant && graph_.sole_consumer(step.node) != no_node};
  }

  /// The column as kernels need it: in whole blocks, and with flags if it is declared optional.
  [[nodiscard]] tile load(tile_schedule::step const& step, chunk_reader& reader,
                          tile_position const& at) {
    column_spec const& spec = schedule_.columns[step.index];
    tile_target space = scratch(step.scratch);
    space.takes_codes = step.codes_suffice && at.rows % block_rows == 0;
    space.takes_sizes = step.sizes_suffice;
    space.skips_missing = step.only_combined;
    tile column = reader.column(static_cast<std::size_t>(step.index), space);

    if (column.present == nullptr) {
      column.present = all_present.data();
    } else if (!spec.optional) {
      if (void const* const gap = std::memchr(column.present, 0, at.rows)) {
        auto const row = static_cast<std::size_t>(static_cast<bool const*>(gap) - column.present);
        fail_for_missing(locate(reader, at, row), spec.name);
      }
    }
    if (is_vec(spec.type)) check_width(step.index, column, reader, at);
    if (at.rows % block_rows == 0) return column;
    pad(space.values, column.values, at.rows, size_of(spec.type));
    if (!spec.optional) return {space.values, all_present.data()};
    pad(space.present, column.present, at.rows, 1);
    return {space.values, space.present};
  }

  void check_width(int index, tile const& column, chunk_reader const& reader,
                   tile_position const& at) const {
    auto const* const cells = static_cast<untyped_items const*>(column.values);
    std::atomic<std::size_t>& shared = facts_.widths[static_cast<std::size_t>(index)];
    std::size_t known = shared;
    for (std::size_t row = 0; row < at.rows; ++row) {
      std::size_t const width = cells[row].count;
      if (!column.present[row] || width + 1 == known) continue;
      if (known == 0 && shared.compare_exchange_strong(known, width + 1)) known = width + 1;
      if (width + 1 == known) continue;
      fail({locate(reader, at, row), ", column '", schedule_.columns[index].name, "': it has ",
            std::to_string(width), " values where another row has ", std::to_string(known - 1),
            "; declare the column as a list to allow that"});
    }
  }

  static void pad(void* target, void const* source, std::size_t rows, std::size_t size) {
    std::memmove(target, source, rows * size);
    std::memset(static_cast<std::byte*>(target) + rows * size, 0,
                (padded_to_blocks(rows) - rows) * size);
  }

  [[gnu::cold]] static std::string locate(chunk_reader const& reader, tile_position const& at,
                                          std::size_t row) {
    return place_of(reader, row, at.within.first_row + at.offset + row);
  }

  tile_schedule const& schedule_;
  scan_facts const& facts_;
  graph_view graph_;
  /// The current value of each node.
  growable<tile> tiles_;
  growable<tile> arguments_;
  buffer scratch_;
  workspace memory_;
};

/// A job that runs a schedule over every chunk of a source.
class schedule_job : public chunk_job, public tile_consumer {
 public:
  [[gnu::noinline]] schedule_job(statistics const& fitted, tile_kernels const& kernels,
                                 growable<tile_sink> const& sinks, any_source source,
                                 run_options const& options, progress const& position,
                                 bool may_bundle = false)
      : fitted_(fitted),
        schedule_(fitted.graph(), kernels, sinks),
        pipeline_columns_(source_specs(fitted.graph())),
        scan_(source.open(source.source, {schedule_.columns.begin(), schedule_.columns.end()},
                          {pipeline_columns_.begin(), pipeline_columns_.end()})),
        runner_(*scan_, options, position, may_bundle && source.is_in_memory),
        workers_(runner_.workers()) {
    facts_.widths =
        fixed_array<std::atomic<std::size_t>>(static_cast<std::size_t>(schedule_.columns.size()));
  }

  [[nodiscard]] chunk_runner& runner() { return runner_; }

  /// The rows are those that were fitted, in the same order.
  void mark_as_training() { facts_.is_training = true; }

  void process(chunk const& claimed, chunk_reader& reader) override {
    box& mine = workers_[claimed.worker];
    if (mine.empty()) mine = box::make<tile_runner>(schedule_, fitted_, facts_);
    mine.as<tile_runner>().run(claimed, reader, *this);
  }

 protected:
  [[nodiscard]] graph_view const& graph() const { return fitted_.graph(); }

  [[nodiscard]] scan_extent extent() const { return scan_->extent(); }

 private:
  statistics const& fitted_;
  tile_schedule schedule_;
  growable<column_spec> pipeline_columns_;
  scan_facts facts_;
  std::unique_ptr<scan> scan_;
  chunk_runner runner_;
  /// A `tile_runner` for each thread that has come.
  fixed_array<box> workers_;
};

}  // namespace sinter::detail
