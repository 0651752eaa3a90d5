#pragma once

// What a server needs: definitions, loading and the row path. It builds with -fno-exceptions and
// -fno-rtti, and brings in no threads or formats.

#include <sinter/analyzers/approximate_vocabulary.hpp>
#include <sinter/analyzers/histogram.hpp>
#include <sinter/analyzers/moments.hpp>
#include <sinter/analyzers/quantiles.hpp>
#include <sinter/analyzers/size.hpp>
#include <sinter/analyzers/sum.hpp>
#include <sinter/analyzers/tukey.hpp>
#include <sinter/analyzers/vocabulary.hpp>
#include <sinter/expr/apply.hpp>
#include <sinter/expr/arithmetic.hpp>
#include <sinter/expr/cast.hpp>
#include <sinter/expr/check.hpp>
#include <sinter/expr/column.hpp>
#include <sinter/expr/columns_of.hpp>
#include <sinter/expr/combine.hpp>
#include <sinter/expr/constant.hpp>
#include <sinter/expr/group.hpp>
#include <sinter/expr/logic.hpp>
#include <sinter/expr/math.hpp>
#include <sinter/expr/param.hpp>
#include <sinter/expr/pipeline.hpp>
#include <sinter/expr/roles.hpp>
#include <sinter/mappers/buckets.hpp>
#include <sinter/mappers/clip.hpp>
#include <sinter/mappers/density.hpp>
#include <sinter/mappers/fill_missing.hpp>
#include <sinter/mappers/interpolation.hpp>
#include <sinter/mappers/lookup.hpp>
#include <sinter/mappers/per_key.hpp>
#include <sinter/mappers/scale.hpp>
#include <sinter/mappers/target_encode.hpp>
#include <sinter/passes/plan.hpp>
#include <sinter/passes/select.hpp>
#include <sinter/runtime/fitted.hpp>
