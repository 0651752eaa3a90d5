#pragma once

#include <sinter/stream/passes/edits.hpp>
#include <sinter/stream/stages/map.hpp>
#include <sinter/stream/stages/prefetch.hpp>
#include <sinter/stream/stages/repeat.hpp>
#include <sinter/stream/stages/slice.hpp>

namespace sinter::stream::passes {

/// Removes stages that a constant shows to do nothing: `take` of a negative count, `skip(0)`,
/// `repeat(1)`, `prefetch(0)`, `shard(1, 0)` and `map(std::identity{})`.
struct noop_elimination {
  static constexpr void rewrite(graph_editor& graph) {
    for (int const stage : graph.find_all(op_kind::function)) {
      if (!does_nothing(graph, stage) || graph.nodes[stage].controls != 0) continue;
      graph.redirect_fanouts(stage, detail::input_of(graph, stage, 0).node);
      detail::delete_stage(graph, stage);
    }
  }

 private:
  static constexpr bool does_nothing(graph_view const& graph, int stage) {
    if (graph.nodes[stage].regular < 2 || graph.member_total(stage) != 0) return false;
    if (graph.is<ops::identity>(detail::input_of(graph, stage, 1).node)) {
      return graph.is<ops::map>(stage) || graph.is<ops::parallel_map>(stage);
    }
    std::optional<std::int64_t> const count = detail::constant_input(graph, stage, 1);
    if (!count) return false;
    if (graph.is<ops::take>(stage)) return *count < 0;
    if (graph.is<ops::skip>(stage) || graph.is<ops::prefetch>(stage)) return *count == 0;
    if (graph.is<ops::repeat>(stage) || graph.is<ops::shard>(stage)) return *count == 1;
    return false;
  }
};

}  // namespace sinter::stream::passes
