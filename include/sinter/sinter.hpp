#pragma once

// Definitions, fitting, transforming, serving, and the graph toolkit. Each format has its own
// header.

#include <sinter/core/standard.hpp>

#include <sinter/graph/count.hpp>
#include <sinter/graph/dot.hpp>
#include <sinter/graph/node.hpp>
#include <sinter/graph/tree.hpp>
#include <sinter/runtime/analyze.hpp>
#include <sinter/runtime/fit_transform.hpp>
#include <sinter/runtime/refit.hpp>
#include <sinter/runtime/write_job.hpp>
#include <sinter/serve.hpp>
#include <sinter/summary.hpp>
