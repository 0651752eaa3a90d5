#pragma once

#include <sinter/stream/core/read_ahead.hpp>
#include <sinter/stream/passes/edits.hpp>
#include <sinter/stream/stages/batch.hpp>
#include <sinter/stream/stages/map.hpp>

#include <algorithm>
#include <concepts>
#include <utility>

namespace sinter::stream {
namespace detail {

/// A parallel map whose buffer is a ring of batches, so that each worker writes its result where
/// the consumer will read it.
template <class Input, class Step>
struct map_into_batches {
  using element = step_result<Step, yielded<Input>>;
  using cursor = read_ahead<Input, Step, true>;

  /// Larger batches are gathered from blocks of this size, lest a short stream pay for them.
  static constexpr std::size_t largest_block = 65536;

  Input input;
  Step step;
  map_options options;
  std::size_t batch_size;

  cursor open(context from) const {
    read_ahead_size size = size_for(options);
    size.block = std::min(batch_size, largest_block);
    // The workers start on the next batch while the consumer waits for the last of this one.
    size.window = std::max(size.window, 2 * size.block);
    return {input, step, from, size};
  }
  cardinality size() const { return input.size(); }
};

/// Whether threads can fill a vector of these in any order.
template <class T>
concept fillable = std::default_initializable<T> && !std::same_as<T, bool>;

}  // namespace detail

namespace ops {

struct map_and_batch
    : detail::stage_op<"map_and_batch", 1, "function", "size", "parallelism", "drop_remainder"> {
  template <class Input, class Step, class Parallelism>
  static auto bind(Input input, Step step, std::size_t size, Parallelism parallelism,
                   bool drop_remainder) {
    using result = detail::step_result<Step, detail::yielded<Input>>;
    if constexpr (!std::same_as<Parallelism, detail::fixed<1>> && detail::fillable<result>) {
      detail::map_into_batches<Input, Step> mapped{std::move(input), std::move(step),
                                                   detail::as_options(parallelism), size};
      return batch::bind(std::move(mapped), size, drop_remainder);
    } else {
      // Without threads, the batch's own loop pushes each result into place.
      auto mapped = parallel_map::bind(std::move(input), std::move(step), parallelism);
      return batch::bind(std::move(mapped), size, drop_remainder);
    }
  }
};

}  // namespace ops

namespace passes {

/// Makes one stage of a map and the batch after it. Its inputs are the map's input and functions,
/// the batch's size, the map's parallelism (else 1), and the batch's `drop_remainder`.
struct map_and_batch_fusion {
  using sequential = ops::constant<std::int64_t{1}>;
  using adds = op_list<ops::map_and_batch, sequential>;

  static constexpr void rewrite(graph_editor& graph) {
    detail::for_each_pair<ops::map, ops::batch>(graph, [&](detail::stage_pair pair) {
      fuse(graph, pair, {graph.add_node<sequential>(), 0});
    });
    detail::for_each_pair<ops::parallel_map, ops::batch>(graph, [&](detail::stage_pair pair) {
      fuse(graph, pair, detail::after_steps(graph, pair.first));
    });
  }

 private:
  static constexpr void fuse(graph_editor& graph, detail::stage_pair pair, port parallelism) {
    auto const [map, batch] = pair;
    detail::fusion fused(graph, pair);
    fused.add_steps_of(map);
    fused.add_input(detail::input_of(graph, batch, 1));
    fused.add_input(parallelism);
    fused.add_input(detail::input_of(graph, batch, 2));
    fused.replace_pair_with<ops::map_and_batch>();
  }
};

}  // namespace passes
}  // namespace sinter::stream
