#pragma once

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

/// One scan that transforms each chunk into a small table, and hands that to a writer.
class write_job final : public schedule_job {
 public:
  write_job(statistics const& fitted, tile_kernels const& kernels, any_source source,
            std::span<column_spec const> schema, table_writer& output, run_options const& options,
            int phases)
      : schedule_job(fitted, kernels, output_sinks(fitted.graph()), source, options,
                     {.phase = phases, .phases = phases}),
        writers_(writers_for(runner(), output)) {
    for (std::size_t slot = 0; slot < runner().slots(); ++slot) staging_.emplace_back(schema);
  }

  void run() { runner().run(*this); }

 private:
  [[nodiscard]] output_chunk staged(chunk const& work) const {
    return {staging_[work.slot], 0, work.rows, work.first_row};
  }

  void process(chunk const& claimed, chunk_reader& reader) override {
    table_data& table = staging_[claimed.slot];
    table.clear();
    for (std::size_t i = 0; i < table.schema().size(); ++i)
      table.column(static_cast<int>(i)).reserve(claimed.rows, 0);
    schedule_job::process(claimed, reader);
    table.set_rows(claimed.rows);
    writers_[claimed.slot]->encode(staged(claimed));
  }

  tile_target destination(int sink, tile_position const& at) override {
    table_data& table = staging_[at.within.slot];
    if (table.schema()[static_cast<std::size_t>(sink)].type > element_type::float64) return {};
    return {.values = table.column(sink).value_at(at.offset)};
  }

  void deliver(int sink, tile const* inputs, tile_position const& at) override {
    staging_[at.within.slot].column(sink).write(at.offset, inputs[0], at.rows);
  }

  void commit(chunk const& processed) override {
    writers_[processed.slot]->append(staged(processed));
  }

  chunk_writers writers_;
  std::vector<table_data> staging_;
};

/// Hands the chunks of a finished table to a writer, without copying them.
class table_write_job final : public chunk_job {
 public:
  table_write_job(table_data const& table, table_writer& output, run_options const& options)
      : table_(table),
        rows_(table.open({})),
        runner_(*rows_, options, {}),
        writers_(writers_for(runner_, output)) {}

  void run() { runner_.run(*this); }

 private:
  [[nodiscard]] output_chunk part(chunk const& work) const {
    return {table_, work.first_row, work.first_row + work.rows, work.first_row};
  }
  void process(chunk const& claimed, chunk_reader& /*reader*/) override {
    writers_[claimed.slot]->encode(part(claimed));
  }
  void commit(chunk const& processed) override {
    writers_[processed.slot]->append(part(processed));
  }

  table_data const& table_;
  std::unique_ptr<scan> rows_;
  chunk_runner runner_;
  chunk_writers writers_;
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
template <class Features, class Source, class Target>
struct writer_path {
  using plan = plan_for<Features>;
  using mistake = first_mistake<typename batch_path<Features, Source>::mistake,
                                target_mistake<Target, Features>>;

  static void run(statistics const& fitted, Source const& source, Target const& target,
                  run_options const& options) {
    std::span<column_spec const> const schema = basic_table<Features>::schema;
    auto const& scanned = as_scannable(source);
    std::unique_ptr<table_writer> const output = target.open_writer(schema);
    write_job(fitted, tile_kernels_of<plan>::value, any_source::of<column_types_of<plan>>(scanned),
              schema, *output, options, count_phases(fitted.graph()))
        .run();
    output->finish();
  }
};

inline void write_table(table_data const& table, table_writer& output, run_options const& options) {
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
