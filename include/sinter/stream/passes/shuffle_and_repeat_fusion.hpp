#pragma once

#include <sinter/stream/passes/edits.hpp>
#include <sinter/stream/stages/repeat.hpp>
#include <sinter/stream/stages/shuffle.hpp>

#include <cstdint>
#include <utility>

namespace sinter::stream {
namespace detail {

/// A shuffle that hands its buffer's memory from one epoch to the next.
template <class Shuffle>
struct lasting_shuffle : Shuffle {
  void reopen(cursor_of<Shuffle>& spent, context from) const {
    auto buffer = std::move(spent.buffer);
    spent = this->open(from);
    spent.buffer = std::move(buffer);
  }
};

}  // namespace detail

namespace ops {

struct shuffle_and_repeat
    : detail::stage_op<"shuffle_and_repeat", 1, "buffer_size", "seed", "reshuffle", "count"> {
  template <class Input, class Reshuffles>
  static auto bind(Input input, std::uint64_t buffer_size, std::uint64_t seed,
                   Reshuffles reshuffles, std::int64_t count) {
    auto once = shuffle::bind(std::move(input), buffer_size, seed, reshuffles);
    return repeat::bind(detail::lasting_shuffle<decltype(once)>{std::move(once)}, count);
  }
};

}  // namespace ops

namespace passes {

/// Makes one stage of a shuffle and the repeat after it, with one buffer for all epochs. Epochs
/// stay apart, and each keeps its order.
struct shuffle_and_repeat_fusion {
  using adds = op_list<ops::shuffle_and_repeat>;

  static constexpr void rewrite(graph_editor& graph) {
    detail::for_each_pair<ops::shuffle, ops::repeat>(graph, [&](detail::stage_pair pair) {
      detail::fusion fused(graph, pair);
      fused.add_parameters_of(pair.first);
      fused.add_parameters_of(pair.second);
      fused.replace_pair_with<ops::shuffle_and_repeat>();
    });
  }
};

}  // namespace passes
}  // namespace sinter::stream
