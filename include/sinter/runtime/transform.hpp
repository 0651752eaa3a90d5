#pragma once

#include <sinter/graph/count.hpp>
#include <sinter/runtime/batch_origin.hpp>
#include <sinter/runtime/column_groups.hpp>
#include <sinter/runtime/fitted.hpp>
#include <sinter/runtime/source_check.hpp>
#include <sinter/runtime/table.hpp>
#include <sinter/runtime/tile_runner.hpp>

namespace sinter::detail {

inline growable<tile_sink> output_sinks(graph_view const& graph) {
  growable<tile_sink> sinks;
  for (int const node : output_nodes(graph)) sinks.push_back({node, {0, 1}});
  return sinks;
}

/// One scan that fills some columns of a table. If the source knows its size, threads write numbers
/// and vecs straight into their rows. Anything else is staged for each chunk, and appended in the
/// source's order.
class transform_job final : public schedule_job {
 public:
  /// `columns` has the table's column for each sink.
  transform_job(statistics const& fitted, tile_kernels const& kernels,
                growable<tile_sink> const& sinks, growable<int> const& columns, any_source source,
                table_data& table, run_options const& options, int phases)
      : schedule_job(fitted, kernels, sinks, source, options, {.phase = phases, .phases = phases},
                     !stages_any(table, columns)),
        table_(table),
        columns_(columns),
        sized_(extent().exact),
        staging_(runner().slots() * static_cast<std::size_t>(columns.size())),
        widths_(columns.size(), no_width) {
    if (sized_) make_room(extent().rows, options);
  }

 private:
  static constexpr std::size_t no_width = ~std::size_t{0};

  column_data& column_of(int sink) { return table_.column(columns_[sink]); }

  /// Threads that write neighbouring chunks of fresh memory would both fault on each huge page, and
  /// both clear it. So if they will share the columns, those are touched first, in pieces.
  void make_room(std::size_t rows, run_options const& options) {
    constexpr std::size_t cache_bytes = std::size_t{32} << 20U;
    std::size_t bytes = 0;
    for (column_spec const& spec : table_.schema()) bytes += rows * size_of(spec.type);
    capacity_ = rows;

    std::size_t const workers = runner().workers();
    if (buffer const* const pool = table_.pool_columns(rows)) {
      for_each_index(options, workers, workers, [&](std::size_t i) {
        pool->touch(pool->capacity() * i / workers, pool->capacity() * (i + 1) / workers);
      });
    }

    bool is_fresh = false;
    for (int const column : columns_) is_fresh = table_.column(column).reserve(rows, 0) || is_fresh;
    auto const count = static_cast<std::size_t>(columns_.size());
    bool const touches = is_fresh && count == table_.schema().size() && workers > 1;
    is_distant_ = bytes > cache_bytes && (touches || !is_fresh);
    if (!touches || bytes < cache_bytes / 4) return;
    std::size_t const pieces = count >= workers ? 1 : workers;
    for_each_index(options, workers, count * pieces, [&](std::size_t i) {
      std::size_t const piece = i % pieces;
      column_of(static_cast<int>(i / pieces))
          .touch(rows * piece / pieces, rows * (piece + 1) / pieces);
    });
  }

  /// Each slot keeps the memory of such columns, so there should be few slots.
  static bool stages_any(table_data& table, growable<int> const& columns) {
    for (int const column : columns) {
      if (table.column(column).is_written_in_order()) return true;
    }
    return false;
  }

  [[nodiscard]] bool is_staged(int sink) {
    return !sized_ || column_of(sink).is_written_in_order();
  }

  /// The first tile to come shows the width.
  void write_dense(int sink, tile const& vecs, tile_position const& at) {
    column_data& column = column_of(sink);
    std::size_t width = 0;
    {
      std::lock_guard const lock(widths_mutex_);
      if (widths_[sink] == no_width) {
        std::size_t const shown = static_cast<untyped_items const*>(vecs.values)[0].count;
        column.reserve_dense(capacity_, shown);
        widths_[sink] = shown;
      }
      width = widths_[sink];
    }
    if (column.write_dense(at.within.first_row + at.offset, vecs, at.rows, width)) return;
    fail({"output '", table_.schema()[static_cast<std::size_t>(columns_[sink])].name,
          "' is a vec, but its rows differ in width; make it a list"});
  }

  struct place {
    column_data& column;
    std::size_t row;
  };

  box& staged_for(int sink, chunk const& work) {
    return staging_[work.slot * static_cast<std::size_t>(columns_.size()) +
                    static_cast<std::size_t>(sink)];
  }

  place place_for(int sink, tile_position const& at) {
    if (!is_staged(sink)) return {column_of(sink), at.within.first_row + at.offset};
    box& staged = staged_for(sink, at.within);
    if (staged.empty())
      staged = box::make<column_data>(table_.schema()[static_cast<std::size_t>(columns_[sink])]);
    auto& column = staged.as<column_data>();
    if (at.offset == 0) column.reserve(at.within.rows, 0);
    return {column, at.offset};
  }

  void process(chunk const& claimed, chunk_reader& reader) override {
    // Unless the size is known, `commit` may be changing the capacity.
    if (sized_ &&
        (claimed.first_row % chunk_rows != 0 || claimed.first_row + claimed.rows > capacity_))
      fail({"the source's chunks do not match the exact size that it stated"});
    schedule_job::process(claimed, reader);
  }

  tile_target destination(int sink, tile_position const& at) override {
    place const target = place_for(sink, at);
    if (target.column.is_ragged()) return {};
    return {.values = target.column.value_at(target.row), .is_distant = is_distant_};
  }

  void deliver(int sink, tile const* inputs, tile_position const& at) override {
    if (sized_ && column_of(sink).is_dense()) return write_dense(sink, inputs[0], at);
    place const target = place_for(sink, at);
    target.column.write(target.row, inputs[0], at.rows);
  }

  void commit(chunk const& processed) override {
    std::size_t const end = processed.first_row + processed.rows;
    double const growth = static_cast<double>(processed.extent.rows) / static_cast<double>(end);
    bool const grows = !sized_ && end > capacity_;
    // Memory that is never written costs nothing, so it pays to trust the estimate and add to it.
    if (grows)
      capacity_ = std::max(end + end / 2, processed.extent.rows + processed.extent.rows / 4);
    for (int sink = 0; sink < columns_.size(); ++sink) {
      if (!is_staged(sink)) continue;
      if (grows) column_of(sink).reserve(capacity_, processed.first_row);
      auto const& staged = staged_for(sink, processed).as<column_data>();
      column_of(sink).append(processed.first_row, staged, processed.rows, growth);
    }
  }

  table_data& table_;
  growable<int> columns_;
  bool sized_;
  /// The output is large, and not in the cache.
  bool is_distant_ = false;
  std::size_t capacity_ = 0;
  /// For each slot, a `column_data` for each staged sink.
  fixed_array<box> staging_;
  /// For each sink that is dense.
  growable<std::size_t> widths_;
  std::mutex widths_mutex_;
};

[[gnu::noinline]] inline void transform_into(
    statistics const& fitted, tile_kernels const& kernels, any_source source, table_data& table,
    run_options const& options, batch_origin::kind known = batch_origin::kind::unknown) {
  table.clear();
  table.set_reordered(!fitted.file_order().empty());
  batch_origin const origin(known, fitted, kernels, source, options);
  growable<tile_sink> const sinks = output_sinks(fitted.graph());
  int const phases = count_phases(fitted.graph());
  fixed_array<growable<int>> const groups = sink_groups(fitted.graph(), sinks, source, options);
  job_list jobs(groups.size());
  for (std::size_t job = 0; job < jobs.size(); ++job) {
    growable<tile_sink> own_sinks;
    for (int const sink : groups[job]) own_sinks.push_back(sinks[sink]);
    jobs[job] = make_as<schedule_job, transform_job>(fitted, kernels, own_sinks, groups[job],
                                                     source, table, options, phases);
    jobs[job]->set_training(origin.training());
  }
  table.set_rows(run_together(jobs, options));
}

template <features_like Features, class Source>
struct batch_path<Features, Source> {
  using options_type = run_options;
  using plan = plan_for<Features>;
  using given = unwrapped<Source>;
  static constexpr batch_origin::kind origin = origin_of<plan, Source>();
  /// Rows are recognised by reading them twice, in the order in which they were fitted.
  static constexpr bool is_unrecognisable =
      origin == batch_origin::kind::unknown && (stream_like<Source> || read_once<Source>);
  using mistake =
      first_mistake<source_mistake<typename given::type, columns_by<plan, columns_to_transform>, 1>,
                    std::conditional_t<is_unrecognisable, origin_mistake<plan>, void>>;

  static void run(statistics const& fitted, Source const& source, basic_table<Features>& table,
                  run_options const& options) {
    if constexpr (std::is_same_v<typename given::type, basic_table<Features>>) {
      if (&given::from(source) == &table) {
        // Only a finished result may replace the table that is being read.
        basic_table<Features> fresh;
        run(fitted, source, fresh, options);
        table = std::move(fresh);
        return;
      }
    }
    auto const& scanned = as_scannable(given::from(source));
    transform_into(fitted, tile_kernels_of<plan>::value,
                   any_source::of<column_types_of<plan>>(scanned), table.data(), options, origin);
  }

  /// For `stream::fitted_rows`: where each fitted part starts in a source that must consist of
  /// such.
  static growable<std::uint64_t> fitted_part_starts(statistics const& fitted,
                                                    Source const& source) {
    if constexpr (differs_in_training<plan>) {
      growable<std::uint64_t> starts =
          recognise_rows<plan>(fitted, any_source::of(source), false, {});
      if (!starts.empty()) return starts;
      fail(
          {"fitted_rows: these are not the keys and labels that the pipeline was fitted on, in the "
           "same order; give it the stream that was fitted, before any shuffle. A pipeline from a "
           "version 1 file has to be fitted again"});
    }
    return {};
  }
};

}  // namespace sinter::detail
