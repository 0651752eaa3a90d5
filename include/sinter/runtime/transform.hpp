#pragma once

#include <sinter/graph/count.hpp>
#include <sinter/runtime/fitted.hpp>
#include <sinter/runtime/source_check.hpp>
#include <sinter/runtime/table.hpp>
#include <sinter/runtime/tile_runner.hpp>

#include <vector>

namespace sinter::detail {

/// One scan that fills a table. If the source knows its size, threads write numbers straight into
/// their rows. Anything else is staged for each chunk, and appended in the source's order.
class transform_job final : public schedule_job {
 public:
  transform_job(statistics const& fitted, tile_kernels const& kernels, any_source source,
                table_data& table, run_options const& options, int phases)
      : schedule_job(fitted, kernels, output_sinks(fitted.graph()), source, options,
                     {.phase = phases, .phases = phases}),
        table_(table),
        columns_(static_cast<int>(table.schema().size())),
        sized_(extent().exact) {
    for (std::size_t slot = 0; slot < runner().slots(); ++slot)
      staging_.emplace_back(table.schema());
    if (sized_) make_room(extent().rows, options);
  }

  void run() { table_.set_rows(runner().run(*this)); }

 private:
  static growable<tile_sink> output_sinks(graph_view const& graph) {
    growable<tile_sink> sinks;
    for (int const node : output_nodes(graph)) sinks.push_back({node, {0, 1}});
    return sinks;
  }

  /// Fresh memory is touched first, a column to a thread. Threads that write neighbouring chunks
  /// would both fault on each huge page, and both clear it.
  void make_room(std::size_t rows, run_options const& options) {
    constexpr std::size_t cache_bytes = std::size_t{32} << 20U;
    std::size_t bytes = 0;
    for (column_spec const& spec : table_.schema()) bytes += rows * size_of(spec.type);
    outgrows_cache_ = bytes > cache_bytes;
    capacity_ = rows;

    std::size_t const columns = table_.schema().size();
    bool const ahead = runner().workers() > 1 && columns >= runner().workers();
    for_each_index(options, ahead && outgrows_cache_ ? runner().workers() : 1, columns,
                   [&](std::size_t i) {
                     column_data& column = table_.column(static_cast<int>(i));
                     if (column.reserve(rows, 0) && ahead && outgrows_cache_) column.touch(rows);
                   });
  }

  [[nodiscard]] bool is_staged(int column) const {
    return !sized_ || table_.column(column).is_ragged();
  }

  struct place {
    column_data& column;
    std::size_t row;
  };

  place place_for(int column, tile_position const& at) {
    if (!is_staged(column)) return {table_.column(column), at.within.first_row + at.offset};
    table_data& staged = staging_[at.within.slot];
    if (at.offset == 0) {
      staged.clear();
      staged.column(column).reserve(at.within.rows, 0);
    }
    return {staged.column(column), at.offset};
  }

  void process(chunk const& claimed, chunk_reader& reader) override {
    bool const fits =
        claimed.first_row % chunk_rows == 0 && claimed.first_row + claimed.rows <= capacity_;
    if (sized_ && !fits) fail({"the source's chunks do not match the exact size that it stated"});
    schedule_job::process(claimed, reader);
  }

  tile_target destination(int sink, tile_position const& at) override {
    place const target = place_for(sink, at);
    if (target.column.is_ragged()) return {};
    return {.values = target.column.value_at(target.row), .is_distant = outgrows_cache_};
  }

  void deliver(int sink, tile const* inputs, tile_position const& at) override {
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
    for (int i = 0; i < columns_; ++i) {
      if (!is_staged(i)) continue;
      if (grows) table_.column(i).reserve(capacity_, processed.first_row);
      table_.column(i).append(processed.first_row, staging_[processed.slot].column(i),
                              processed.rows, growth);
    }
  }

  table_data& table_;
  int columns_;
  bool sized_;
  bool outgrows_cache_ = false;
  std::size_t capacity_ = 0;
  std::vector<table_data> staging_;
};

inline void transform_into(statistics const& fitted, tile_kernels const& kernels, any_source source,
                           table_data& table, run_options const& options,
                           bool is_training = false) {
  table.clear();
  transform_job job(fitted, kernels, source, table, options, count_phases(fitted.graph()));
  if (is_training) job.mark_as_training();
  job.run();
}

template <class Features, class Source>
struct batch_path {
  using plan = plan_for<Features>;
  using mistake = source_mistake<Source, columns_by<plan, columns_to_transform>, 1>;

  static void run(statistics const& fitted, Source const& source, basic_table<Features>& table,
                  run_options const& options) {
    if constexpr (std::is_same_v<Source, basic_table<Features>>) {
      if (&source == &table) {
        // Only a finished result may replace the table that is being read.
        basic_table<Features> fresh;
        run(fitted, source, fresh, options);
        table = std::move(fresh);
        return;
      }
    }
    auto const& scanned = as_scannable(source);
    transform_into(fitted, tile_kernels_of<plan>::value, any_source::of(scanned), table.data(),
                   options);
  }
};

}  // namespace sinter::detail
