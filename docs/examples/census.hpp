#pragma once

// The census pipeline: UCI Adult's five numbers and eight categories, as in tf.Transform's example.

#include <sinter/io/csv.hpp>
#include <sinter/serve.hpp>

namespace census {

namespace sn = sinter;

inline constexpr auto numbers =
    sn::group<float, "age", "education-num", "capital-gain", "capital-loss", "hours-per-week">();
inline constexpr auto categories =
    sn::group<std::string_view, "workclass", "education", "marital-status", "occupation",
              "relationship", "race", "sex", "native-country">();

inline constexpr auto definition =
    sn::pipeline(sn::each(numbers, [](auto x) { return sn::scale_to_z_score(x); }),
                 sn::each(categories, [](auto x) { return sn::compute_and_apply_vocabulary(x); }));

/// A short name for the pipeline's long type.
struct features : decltype(definition) {};

/// The published files have no header, and `adult.test` starts with a line that is no data.
inline sn::csv_source read(std::string const& path, std::size_t skip = 0) {
  return sn::csv(
      path, {.names = {"age", "workclass", "fnlwgt", "education", "education-num", "marital-status",
                       "occupation", "relationship", "race", "sex", "capital-gain", "capital-loss",
                       "hours-per-week", "native-country", "label"},
             .skip = skip});
}

}  // namespace census
