#pragma once

#include <sinter/graph/rewrite.hpp>
#include <sinter/stream/passes/filter_fusion.hpp>
#include <sinter/stream/passes/map_and_batch_fusion.hpp>
#include <sinter/stream/passes/map_and_filter_fusion.hpp>
#include <sinter/stream/passes/map_fusion.hpp>
#include <sinter/stream/passes/noop_elimination.hpp>
#include <sinter/stream/passes/shuffle_and_repeat_fusion.hpp>

namespace sinter::stream::passes {

/// What runs before a stream is iterated. No-ops go first, as they keep neighbours apart. Chains of
/// one kind collapse next, so that the mixed fusions take whole chains.
inline constexpr pass_list<noop_elimination, shuffle_and_repeat_fusion, map_fusion, filter_fusion,
                           map_and_filter_fusion, map_and_batch_fusion>
    all{};

/// `plan(stream, passes::none)` runs the stream as it was written.
inline constexpr pass_list<> none{};

}  // namespace sinter::stream::passes
