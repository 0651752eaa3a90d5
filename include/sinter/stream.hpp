#pragma once

// Streams: the job of tf.data. Each source and stage also has a header of its own.

#include <sinter/core/standard.hpp>

#include <sinter/expr/constant.hpp>
#include <sinter/graph/dot.hpp>
#include <sinter/graph/node.hpp>
#include <sinter/graph/tree.hpp>
#include <sinter/stream/features/fitted_rows.hpp>
#include <sinter/stream/features/rows.hpp>
#include <sinter/stream/features/transform.hpp>
#include <sinter/stream/sources/files.hpp>
#include <sinter/stream/sources/fixed_length_records.hpp>
#include <sinter/stream/sources/from_generator.hpp>
#include <sinter/stream/sources/from_range.hpp>
#include <sinter/stream/sources/range.hpp>
#include <sinter/stream/sources/text_lines.hpp>
#include <sinter/stream/stages/batch.hpp>
#include <sinter/stream/stages/cache.hpp>
#include <sinter/stream/stages/enumerate.hpp>
#include <sinter/stream/stages/filter.hpp>
#include <sinter/stream/stages/flat_map.hpp>
#include <sinter/stream/stages/group_by_window.hpp>
#include <sinter/stream/stages/ignore_errors.hpp>
#include <sinter/stream/stages/join.hpp>
#include <sinter/stream/stages/map.hpp>
#include <sinter/stream/stages/padded_batch.hpp>
#include <sinter/stream/stages/prefetch.hpp>
#include <sinter/stream/stages/reduce.hpp>
#include <sinter/stream/stages/repeat.hpp>
#include <sinter/stream/stages/sample.hpp>
#include <sinter/stream/stages/scan.hpp>
#include <sinter/stream/stages/shuffle.hpp>
#include <sinter/stream/stages/slice.hpp>
#include <sinter/stream/stages/split.hpp>
#include <sinter/stream/stages/split_by_key.hpp>
#include <sinter/stream/stages/unbatch.hpp>
#include <sinter/stream/stages/unique.hpp>
#include <sinter/stream/stages/window.hpp>
