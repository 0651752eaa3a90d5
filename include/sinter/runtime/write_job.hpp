#pragma once

#include <sinter/runtime/output_pieces.hpp>
#include <sinter/runtime/transform.hpp>
#include <sinter/runtime/writer.hpp>

#include <memory>
#include <vector>

namespace sinter {
namespace mistakes {

template <class Given>
struct not_a_target {
  static_assert(accepts_type<Given>,
                "sinter: this cannot be written to; pass a format such as to_csv(path) or "
                "to_npy<float>(path)");
};

}  // namespace mistakes

namespace detail {

using chunk_writers = std::vector<std::unique_ptr<chunk_writer>>;

inline chunk_writers writers_for(chunk_runner const& runner, table_writer& output) {
  chunk_writers writers(runner.slots());
  for (auto& writer : writers) writer = output.make_writer();
  return writers;
}

/// One scan that transforms each chunk into a small table, and hands that to a writer. A chunk with
/// more than `piece_bytes` of text and items goes in several pieces.
class write_job final : public schedule_job {
 public:
  write_job(statistics const& fitted, tile_kernels const& kernels, any_source source,
            std::span<column_spec const> schema, table_writer& output, run_options const& options,
            int phases)
      : schedule_job(fitted, kernels, output_sinks(fitted.graph()), source, options,
                     {.phase = phases, .phases = phases}, false,
                     any_ragged(schema) ? delivery::together : delivery::early),
        is_ragged_(any_ragged(schema)),
        writers_(writers_for(runner(), output)) {
    for (std::size_t slot = 0; slot < runner().slots(); ++slot) staging_.emplace_back(schema);
  }

  void run() { runner().run(*this); }

 private:
  /// The rows of a chunk that the writer has not had yet.
  struct piece {
    explicit piece(std::span<column_spec const> schema) : table(schema), delivered(schema.size()) {}

    table_data table;
    std::uint64_t first_row = 0;
    std::size_t bytes = 0;
    /// The current tile of each output.
    fixed_array<tile> delivered;

    [[nodiscard]] output_chunk all() const { return {table, 0, table.rows(), first_row}; }
  };

  void process(chunk const& claimed, chunk_reader& reader) override {
    piece& staged = staging_[claimed.slot];
    staged.table.clear();
    staged.first_row = claimed.first_row;
    staged.bytes = 0;
    for (std::size_t i = 0; i < staged.table.schema().size(); ++i)
      staged.table.column(static_cast<int>(i)).reserve(claimed.rows, 0);
    schedule_job::process(claimed, reader);
    if (!is_ragged_) staged.table.set_rows(claimed.rows);
    writers_[claimed.slot]->encode(staged.all());
  }

  tile_target destination(int sink, tile_position const& at) override {
    table_data& table = staging_[at.within.slot].table;
    if (table.schema()[static_cast<std::size_t>(sink)].type > element_type::float64) return {};
    return {.values = table.column(sink).value_at(at.offset)};
  }

  void deliver(int sink, tile const* inputs, tile_position const& at) override {
    piece& staged = staging_[at.within.slot];
    if (!is_ragged_) return staged.table.column(sink).write(at.offset, inputs[0], at.rows);
    auto const index = static_cast<std::size_t>(sink);
    staged.delivered[index] = inputs[0];
    if (index + 1 == staged.delivered.size()) stage_in_pieces(staged, at);
  }

  void stage_in_pieces(piece& staged, tile_position const& at) {
    std::span<column_spec const> const schema = staged.table.schema();
    auto const bytes_of = [&](std::size_t begin, std::size_t end) {
      std::size_t bytes = 0;
      for (std::size_t i = 0; i < schema.size(); ++i)
        bytes += ragged_bytes(schema[i].type, staged.delivered[i].values, begin, end);
      return bytes;
    };
    std::size_t const total = bytes_of(0, at.rows);

    for (std::size_t first = 0, end = 0; first < at.rows; first = end) {
      if (staged.bytes >= piece_bytes) hand_on(staged, at.within);
      if (first == 0 && staged.bytes + total < piece_bytes) {
        staged.bytes += total;
        end = at.rows;
      }
      for (; end < at.rows && staged.bytes < piece_bytes; ++end)
        staged.bytes += bytes_of(end, end + 1);
      for (std::size_t i = 0; i < schema.size(); ++i) {
        tile const& whole = staged.delivered[i];
        tile const part{
            static_cast<std::byte const*>(whole.values) + first * size_of(schema[i].type),
            whole.present + first};
        staged.table.column(static_cast<int>(i)).write(staged.table.rows(), part, end - first);
      }
      staged.table.set_rows(staged.table.rows() + end - first);
    }
  }

  void hand_on(piece& staged, chunk const& within) {
    writers_[within.slot]->encode(staged.all());
    runner().await_turn(within);
    commit(within);
    staged.first_row += staged.table.rows();
    staged.bytes = 0;
    staged.table.clear();
  }

  void commit(chunk const& processed) override {
    writers_[processed.slot]->append(staging_[processed.slot].all());
  }

  bool is_ragged_;
  chunk_writers writers_;
  std::vector<piece> staging_;
};

/// Hands the chunks of a finished table to a writer, without copying them. A large one goes in
/// pieces, since the writer holds each in its encoded form.
class table_write_job final : public chunk_job {
 public:
  table_write_job(table_data const& table, table_writer& output, run_options const& options)
      : table_(table),
        rows_(table.open({})),
        runner_(*rows_, options, {}),
        writers_(writers_for(runner_, output)),
        last_begin_(runner_.slots()) {}

  void run() { runner_.run(*this); }

 private:
  [[nodiscard]] output_chunk part(std::size_t begin, std::size_t end) const {
    return {table_, begin, end, begin};
  }

  void process(chunk const& claimed, chunk_reader& /*reader*/) override {
    chunk_writer& writer = *writers_[claimed.slot];
    std::size_t const chunk_end = claimed.first_row + claimed.rows;
    for (std::size_t begin = claimed.first_row;;) {
      std::size_t const end = end_of_piece(table_, begin, chunk_end);
      writer.encode(part(begin, end));
      last_begin_[claimed.slot] = begin;
      if (end == chunk_end) return;
      runner_.await_turn(claimed);
      writer.append(part(std::exchange(begin, end), end));
    }
  }
  void commit(chunk const& processed) override {
    writers_[processed.slot]->append(
        part(last_begin_[processed.slot], processed.first_row + processed.rows));
  }

  table_data const& table_;
  std::unique_ptr<scan> rows_;
  chunk_runner runner_;
  chunk_writers writers_;
  /// For each slot, where the piece that waits in its writer starts.
  fixed_array<std::size_t> last_begin_;
};

template <class Target, class Outputs>
constexpr auto find_target_mistake() {
  if constexpr (reported<Target>) {
    return found<invalid>{};
  } else if constexpr (!writable<Target>) {
    return found<mistake<mistakes::not_a_target<Target>>>{};
  } else if constexpr (requires { typename Target::template mistake<Outputs>; }) {
    return found<typename Target::template mistake<Outputs>>{};
  } else {
    return no_mistake{};
  }
}

template <class Target, class Features>
using target_mistake =
    typename decltype(find_target_mistake<Target, outputs_in<plan_for<Features>>>())::type;

/// `fitted.transform(source, target)`.
template <features_like Features, class Source, class Target>
struct writer_path<Features, Source, Target> {
  using plan = plan_for<Features>;
  using mistake = first_mistake<typename batch_path<Features, Source>::mistake,
                                target_mistake<Target, Features>>;

  static void run(statistics const& fitted, Source const& source, Target const& target,
                  run_options const& options) {
    std::span<column_spec const> const schema = basic_table<Features>::schema;
    using path = batch_path<Features, Source>;
    auto const& scanned = as_scannable(path::given::from(source));
    any_source const erased = any_source::of<column_types_of<plan>>(scanned);
    tile_kernels const& kernels = tile_kernels_of<plan>::value;
    std::unique_ptr<table_writer> const output = target.open_writer(schema);
    if (!output->keeps_names() && !fitted.file_order().empty()) fail({reordered_outputs});
    batch_origin const origin(path::origin, fitted, kernels, erased, options);
    write_job job(fitted, kernels, erased, schema, *output, options, count_phases(fitted.graph()));
    job.set_training(origin.training());
    job.run();
    output->finish();
  }
};

inline void write_table(table_data const& table, table_writer& output, run_options const& options) {
  if (!output.keeps_names()) table.require_file_order();
  table_write_job(table, output, options).run();
  output.finish();
}

}  // namespace detail

/// Writes a table to a target such as `to_csv(path)`.
template <class Features, class Target>
auto write(basic_table<Features> const& table, Target const& target,
           run_options const& options = {}) -> detail::target_mistake<Target, Features> {
  if constexpr (std::is_void_v<detail::target_mistake<Target, Features>>) {
    detail::write_table(table.data(), *target.open_writer(table.data().schema()), options);
  } else {
    return {};
  }
}

}  // namespace sinter
