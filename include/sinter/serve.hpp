#pragma once

// What a server needs: definitions, loading and the row path. It builds with -fno-exceptions and
// -fno-rtti, and brings in no threads or formats.

#include <sinter/core/standard.hpp>

#include <sinter/analyzers/approximate_vocabulary.hpp>
#include <sinter/analyzers/histogram.hpp>
#include <sinter/analyzers/mode.hpp>
#include <sinter/analyzers/moments.hpp>
#include <sinter/analyzers/quantiles.hpp>
#include <sinter/analyzers/size.hpp>
#include <sinter/analyzers/sum.hpp>
#include <sinter/analyzers/token_file.hpp>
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
#include <sinter/expr/print_row.hpp>
#include <sinter/expr/roles.hpp>
#include <sinter/inverse.hpp>
#include <sinter/mappers/buckets.hpp>
#include <sinter/mappers/calendar.hpp>
#include <sinter/mappers/cardinality.hpp>
#include <sinter/mappers/clip.hpp>
#include <sinter/mappers/cross.hpp>
#include <sinter/mappers/density.hpp>
#include <sinter/mappers/fill_missing.hpp>
#include <sinter/mappers/hash_strings.hpp>
#include <sinter/mappers/interpolation.hpp>
#include <sinter/mappers/lists.hpp>
#include <sinter/mappers/lookup.hpp>
#include <sinter/mappers/ngrams.hpp>
#include <sinter/mappers/one_hot.hpp>
#include <sinter/mappers/per_key.hpp>
#include <sinter/mappers/scale.hpp>
#include <sinter/mappers/strings.hpp>
#include <sinter/mappers/target_encode.hpp>
#include <sinter/mappers/tfidf.hpp>
#include <sinter/mappers/token_of.hpp>
#include <sinter/passes/plan.hpp>
#include <sinter/passes/select.hpp>
#include <sinter/runtime/fitted.hpp>
#include <sinter/runtime/stack.hpp>
