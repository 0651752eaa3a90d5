#pragma once

#include <sinter/runtime/accumulators.hpp>
#include <sinter/runtime/part_matcher.hpp>
#include <sinter/runtime/row_hashes.hpp>
#include <sinter/runtime/side_scan.hpp>

#include <vector>

// Before a transform, a scan of the keys and labels tells whether the rows are those that were
// fitted. It ends at the first chunk that shows that they are not.

namespace sinter::detail {

template <class Op, op_kind Kind>
concept is_remembering = Op::info.kind == Kind && remembers_rows<typename Op::combiner>;

/// The code for the accumulate and the extract of a combiner that remembers its rows.
struct recogniser_kernel {
  void (*add_hashes)(tile const* inputs, std::span<std::uint64_t> hashes) = nullptr;
  std::vector<fitted_part> const& (*parts_in)(box const& statistic) = nullptr;

  template <class Op>
  static constexpr recogniser_kernel of() {
    if constexpr (is_remembering<Op, op_kind::accumulate>) {
      return {.add_hashes = hasher_of(Op{})};
    } else if constexpr (is_remembering<Op, op_kind::extract>) {
      return {.parts_in = &parts_of<typename Op::stored>};
    } else {
      return {};
    }
  }

 private:
  template <class Combiner, class... Inputs>
  static constexpr auto hasher_of(ops::accumulate<Combiner, Inputs...> /*op*/) {
    return &add_row_hashes<Inputs...>;
  }

  template <class Statistic>
  static std::vector<fitted_part> const& parts_of(box const& statistic) {
    return statistic.as<Statistic const>().parts.all();
  }
};

template <class = void>
class recognise_job final : public schedule_job {
 public:
  /// `hashers` has one kernel for each sink.
  recognise_job(statistics const& fitted, tile_kernels const& kernels,
                growable<tile_sink> const& sinks, growable<recogniser_kernel> hashers,
                part_matcher<>& matcher, any_source source, run_options const& options)
      : schedule_job(fitted, kernels, sinks, source, options, {}),
        hashers_(std::move(hashers)),
        matcher_(matcher),
        hashes_(runner().slots()) {}

 private:
  void process(chunk const& claimed, chunk_reader& reader) override {
    hashes_[claimed.slot].assign(claimed.rows, 0);
    schedule_job::process(claimed, reader);
  }
  void deliver(int sink, tile const* inputs, tile_position const& at) override {
    hashers_[sink].add_hashes(inputs,
                              std::span(hashes_[at.within.slot]).subspan(at.offset, at.rows));
  }
  void commit(chunk const& processed) override {
    for (std::uint64_t const row : hashes_[processed.slot]) {
      if (!matcher_.add(row)) throw seen_enough{};
    }
  }

  growable<recogniser_kernel> hashers_;
  part_matcher<>& matcher_;
  std::vector<std::vector<std::uint64_t>> hashes_;
};

/// Where each fitted part starts in the source, or nothing if its rows are new. So are those of a
/// source whose labels cannot be read.
template <class = void>
[[gnu::noinline]] growable<std::uint64_t> find_fitted_parts(statistics const& fitted,
                                                            tile_kernels const& kernels,
                                                            recogniser_kernel const* by_op,
                                                            any_source source,
                                                            run_options const& options) {
  graph_view const& graph = fitted.graph();
  growable<tile_sink> sinks;
  growable<recogniser_kernel> hashers;
  std::vector<fitted_part> parts;
  for (int const node : graph.find_all(op_kind::extract)) {
    auto* const parts_in = by_op[graph.nodes[node].op].parts_in;
    if (parts_in == nullptr) continue;
    std::vector<fitted_part> const& own = parts_in(fitted[node]);
    if (own.empty() || (!parts.empty() && own.size() != parts.size())) return {};
    parts.resize(own.size());
    for (std::size_t i = 0; i < own.size(); ++i)
      parts[i] = {parts[i].head + own[i].head, own[i].rows, parts[i].hash + own[i].hash};

    accumulator const filled = accumulator_behind(graph, node);
    sinks.push_back({filled.output.node, filled.inputs});
    hashers.push_back(by_op[filled.op]);
  }

  if (source.is_in_memory && parts.size() == 1 && source.rows_in_memory() != parts[0].rows)
    return {};
  part_matcher<> matcher(std::move(parts));
  bool const is_read = try_side_scan(options, [&](run_options const& quiet) {
    recognise_job<> job(fitted, kernels, sinks, hashers, matcher, source, quiet);
    job.runner().run(job);
  });
  return is_read ? matcher.part_starts() : growable<std::uint64_t>();
}

/// The numbers that `stream::fitted_rows` has given the rows.
template <class = void>
growable<std::uint64_t> read_row_numbers(any_source source) {
  column_spec const column{label_of<fitted_row_column>.text, element_type::uint64, false};
  std::unique_ptr<scan> const rows = source.open(source.source, {&column, 1}, {&column, 1});
  std::unique_ptr<chunk_reader> const reader = rows->make_reader();
  growable<std::uint64_t> numbers;
  buffer const scratch(tile_rows * (sizeof(std::uint64_t) + 1));
  tile_target const space{scratch.data() + tile_rows, scratch.data<bool>()};
  while (std::size_t const claimed = reader->claim()) {
    for (std::size_t first = 0; first < claimed; first += tile_rows) {
      std::size_t const count = std::min(tile_rows, claimed - first);
      reader->next_tile(count);
      auto const* const values = static_cast<std::uint64_t const*>(reader->column(0, space).values);
      numbers.append(values, static_cast<int>(count));
    }
  }
  return numbers;
}

template <class Plan>
growable<std::uint64_t> recognise_rows(statistics const& fitted, any_source source,
                                       bool is_numbered, run_options const& options) {
  if (is_numbered) return read_row_numbers(source);
  return find_fitted_parts(fitted, tile_kernels_of<Plan>::value,
                           kernel_table<recogniser_kernel, Plan>::kernels, source, options);
}

}  // namespace sinter::detail
