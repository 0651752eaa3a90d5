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

/// Some rows of a chunk: a tile, or a slice of one.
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
  training_rows const* training = nullptr;
  fit_settings settings;
  input_observer* observer = nullptr;
  /// For each vec column, its width plus 1 once a row has shown it.
  mutable fixed_array<std::atomic<std::size_t>> widths;
};

/// One thread's working memory for a schedule, and the loop that runs it.
///
/// Rows may grow a thousandfold, so work is cut by bytes too. A step stops once it has made
/// `step_bytes` of text and items, and the steps that need its values then take the tile in slices.
/// Where it stops depends on the data alone, so results do not depend on the number of threads.
class tile_runner {
 public:
  tile_runner(tile_schedule const& schedule, statistics const& fitted, scan_facts const& facts)
      : schedule_(schedule),
        facts_(facts),
        graph_(fitted.graph()),
        arguments_(schedule.input_nodes.size(), tile{}),
        whole_(schedule, graph_.size()) {
    for (int node = 0; node < graph_.size(); ++node) whole_.tiles[node].values = fitted[node].get();
  }

  void run(chunk const& claimed, chunk_reader& reader, tile_consumer& consumer) {
    for (std::size_t offset = 0; offset < claimed.rows; offset += tile_rows) {
      tile_position const at{claimed, offset, std::min(tile_rows, claimed.rows - offset)};
      reader.next_tile(at.rows);
      whole_.memory.clear();
      run_steps(0, schedule_.steps.size(), {whole_, reader, consumer, at});
    }
    finish_streaming();
  }

 private:
  static constexpr std::size_t step_bytes = std::size_t{4} << 20U;
  static constexpr std::size_t values_size = tile_rows * sizeof(std::string_view);
  static constexpr std::size_t scratch_size = values_size + tile_rows;
  static constexpr std::array<bool, tile_rows> all_present = [] {
    std::array<bool, tile_rows> flags{};
    flags.fill(true);
    return flags;
  }();

  /// The values of a tile, or of a slice of one.
  struct frame {
    frame(tile_schedule const& schedule, int nodes)
        : tiles(nodes, tile{}),
          scratch(static_cast<std::size_t>(schedule.scratch_count) * scratch_size) {}

    [[nodiscard]] tile_target target_at(std::byte* start) {
      return {start, reinterpret_cast<bool*>(start + values_size), &memory};
    }
    [[nodiscard]] tile_target target_of(tile_schedule::step const& step) {
      return target_at(scratch.data() + static_cast<std::size_t>(step.scratch) * scratch_size);
    }
    /// Room that no step takes over.
    [[nodiscard]] std::byte* set_aside(std::size_t bytes) {
      return reinterpret_cast<std::byte*>(
          memory.allocate<std::max_align_t>(bytes / sizeof(std::max_align_t) + 1));
    }

    /// The current value of each node.
    growable<tile> tiles;
    buffer scratch;
    workspace memory;
    /// The frame for slices of these rows, once one has been needed.
    box inner;
  };

  /// Some rows on their way through the steps.
  struct pass {
    frame& values;
    chunk_reader& reader;
    tile_consumer& consumer;
    tile_position at;
  };

  [[gnu::noinline]] void run_steps(int first, int end, pass const& rows) {
    for (int index = first; index < end;) {
      std::size_t const done = run_step(schedule_.steps[index], rows);
      index = done == rows.at.rows ? index + 1 : run_in_slices(index, done, rows);
    }
  }

  /// Returns for how many of the rows the step is done: all, unless they take too much memory.
  [[gnu::noinline]] std::size_t run_step(tile_schedule::step const& step, pass const& rows) {
    auto const& [values, reader, consumer, at] = rows;
    for (int i = 0; i < step.inputs; ++i)
      arguments_[i] = values.tiles[schedule_.input_nodes[step.first_input + i]];
    if (step.what == tile_schedule::action::load) {
      if (&values == &whole_)
        values.tiles[step.node] = load(step, values.target_of(step), reader, at);
    } else if (step.what == tile_schedule::action::deliver) {
      consumer.deliver(step.index, arguments_.data(), at);
    } else {
      tile_target const target = target_for(step, rows);
      call_site const site{&values.memory, at.within.first_row + at.offset, facts_.training,
                           facts_.settings, facts_.observer};
      values.memory.allow(step_bytes);
      row_failure const failure = step.kernel.run(arguments_.data(), at.rows, target, site);
      values.tiles[step.node] = {target.values, target.present};
      if (failure.cause == allowance_spent) return failure.row;
      if (!failure.cause.empty()) {
        fail({locate(reader, at, failure.row), ": ", describe_failure(graph_, step.node, failure)});
      }
    }
    return at.rows;
  }

  [[nodiscard]] tile_target target_for(tile_schedule::step const& step, pass const& rows) {
    tile_target const own = rows.values.target_of(step);
    // A slice need not start on a block, as a destination must.
    if (step.index == tile_schedule::none || &rows.values != &whole_) return own;
    tile_target const offered = rows.consumer.destination(step.index, rows.at);
    if (offered.values == nullptr) return own;
    return {offered.values, own.present, own.memory,
            offered.is_distant && graph_.sole_consumer(step.node) != no_node};
  }

  /// Step `first` is done for only `done` of the rows. This finishes it and the run of steps that
  /// need its values, and returns the end of that run.
  [[gnu::cold]] int run_in_slices(int first, std::size_t done, pass const& rows) {
    int const end = schedule_.end_of_run(first);
    frame& outer = rows.values;
    for (int index = first; index < end && &outer == &whole_; ++index) {
      tile_schedule::step const& step = schedule_.steps[index];
      if (step.what != tile_schedule::action::load) continue;
      tile_target const space = outer.target_at(outer.set_aside(scratch_size));
      outer.tiles[step.node] = load(step, space, rows.reader, rows.at);
    }
    if (outer.inner.empty()) outer.inner = box::make<frame>(schedule_, graph_.size());

    pass slice{outer.inner.as<frame>(), rows.reader, rows.consumer, rows.at};
    for (std::size_t offset = 0; offset < rows.at.rows; offset += done) {
      bool const is_begun = offset == 0;
      slice.at.offset = rows.at.offset + offset;
      slice.at.rows = is_begun ? done : std::min(2 * done, rows.at.rows - offset);
      copy_inputs(is_begun ? first + 1 : first, end, outer, offset, slice);
      if (!is_begun) slice.at.rows = done = run_step(schedule_.steps[first], slice);
      run_steps(first + 1, end, slice);
    }
    return end;
  }

  /// Starts a slice with its part of each value that these steps use but do not compute.
  [[gnu::cold]] void copy_inputs(int first, int end, frame const& outer, std::size_t offset,
                                 pass const& slice) const {
    frame& inner = slice.values;
    inner.memory.clear();
    for (tile& each : inner.tiles) each = {};
    for (int index = first; index < end; ++index) {
      tile_schedule::step const& step = schedule_.steps[index];
      for (int i = 0; i < step.inputs; ++i) {
        int const node = schedule_.input_nodes[step.first_input + i];
        int const producer = schedule_.step_of(node);
        if (producer == tile_schedule::none) inner.tiles[node] = outer.tiles[node];
        if (producer == tile_schedule::none || inner.tiles[node].values != nullptr) continue;
        tile_schedule::step const& maker = schedule_.steps[producer];
        bool const is_loaded = maker.what == tile_schedule::action::load;
        if (!is_loaded && producer >= first) continue;
        std::size_t const size =
            is_loaded ? size_of(schedule_.columns[maker.index].type) : maker.kernel.value_bytes;
        inner.tiles[node] = copy_rows(outer.tiles[node], size, offset, slice.at.rows, inner);
      }
    }
  }

  /// In whole blocks, and without codes.
  [[gnu::cold]] static tile copy_rows(tile const& from, std::size_t size, std::size_t offset,
                                      std::size_t rows, frame& to) {
    std::byte* const values = to.set_aside(padded_to_blocks(rows) * size);
    bool* const present = to.memory.allocate<bool>(padded_to_blocks(rows));
    pad(present, from.present + offset, rows, 1);
    if (from.codes == nullptr) {
      pad(values, static_cast<std::byte const*>(from.values) + offset * size, rows, size);
    } else {
      auto* const views = reinterpret_cast<std::string_view*>(values);
      for (std::size_t row = 0; row < rows; ++row)
        views[row] = from.codes->distinct[from.codes->of_row[offset + row]];
      pad(views, views, rows, size);
    }
    return {values, present};
  }

  /// The column as kernels need it: in whole blocks, and with flags if it is declared optional.
  [[nodiscard]] tile load(tile_schedule::step const& step, tile_target space, chunk_reader& reader,
                          tile_position const& at) {
    column_spec const& spec = schedule_.columns[step.index];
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
    if (at.rows % block_rows != 0) {
      pad(space.values, column.values, at.rows, size_of(spec.type));
      if (spec.optional) pad(space.present, column.present, at.rows, 1);
      column = {space.values, spec.optional ? space.present : all_present.data()};
    }
    // Combiners pass over NaN themselves.
    if (!spec.optional || step.only_combined) return column;
    if (spec.type == element_type::float32)
      return without_nan<float>(column, at.rows, space.present);
    if (spec.type == element_type::float64)
      return without_nan<double>(column, at.rows, space.present);
    return column;
  }

  /// NaN in an optional column is missing, whatever the source: many formats cannot tell the two
  /// apart.
  template <class T>
  static tile without_nan(tile const& column, std::size_t rows, bool* present) {
    for (std::size_t first = 0; first < rows; first += block_rows) {
      T const* const values = static_cast<T const*>(column.values) + first;
      flag block[block_rows];
      std::memcpy(block, column.present + first, block_rows);
      for (std::size_t i = 0; i < block_rows; ++i) block[i] &= flag{!is_nan(values[i])};
      std::memcpy(present + first, block, block_rows);
    }
    return {column.values, present};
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
    return place_of(reader, at.offset % tile_rows + row, at.within.first_row + at.offset + row);
  }

  tile_schedule const& schedule_;
  scan_facts const& facts_;
  graph_view graph_;
  growable<tile> arguments_;
  frame whole_;
};

/// A job that runs a schedule over every chunk of a source.
class schedule_job : public chunk_job, public tile_consumer {
 public:
  [[gnu::noinline]] schedule_job(statistics const& fitted, tile_kernels const& kernels,
                                 growable<tile_sink> const& sinks, any_source source,
                                 run_options const& options, progress const& position,
                                 bool may_bundle = false, delivery when = delivery::early)
      : fitted_(fitted),
        schedule_(fitted.graph(), kernels, sinks, when),
        pipeline_columns_(source_specs(fitted.graph())),
        scan_(source.open(source.source, {schedule_.columns.begin(), schedule_.columns.end()},
                          {pipeline_columns_.begin(), pipeline_columns_.end()})),
        runner_(*scan_, options, position, may_bundle && source.is_in_memory),
        workers_(runner_.workers()) {
    facts_.settings = fitted.settings();
    facts_.widths =
        fixed_array<std::atomic<std::size_t>>(static_cast<std::size_t>(schedule_.columns.size()));
  }

  [[nodiscard]] chunk_runner& runner() { return runner_; }
  [[nodiscard]] bool trims_text() const { return scan_->trims_text(); }

  /// Null for new rows.
  void set_training(training_rows const* training) { facts_.training = training; }
  void set_observer(input_observer* observer) { facts_.observer = observer; }

  void process(chunk const& claimed, chunk_reader& reader) override {
    box& mine = workers_[claimed.worker];
    if (mine.empty()) mine = box::make<tile_runner>(schedule_, fitted_, facts_);
    mine.as<tile_runner>().run(claimed, reader, *this);
  }

 protected:
  [[nodiscard]] graph_view const& graph() const { return fitted_.graph(); }

  [[nodiscard]] scan_facts& facts() { return facts_; }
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
