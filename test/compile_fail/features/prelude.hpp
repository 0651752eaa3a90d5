#pragma once

#include <sinter/io/csv.hpp>
#include <sinter/io/csv_writer.hpp>
#include <sinter/io/npy.hpp>
#include <sinter/sinter.hpp>

#include <boost/hana/define_struct.hpp>

namespace sn = sinter;
using namespace sinter::literals;

inline constexpr auto age = sn::column<"age", float>;
inline constexpr auto gain = sn::column<"gain", std::optional<float>>;
inline constexpr auto job = sn::column<"job", std::string_view>;

inline constexpr auto features =
    sn::pipeline(sn::output<"age">(sn::scale_to_z_score(age)),
                 sn::output<"gain">(sn::log1p(sn::fill_missing(gain, sn::mean(gain))) * 0.5_k),
                 sn::output<"job">(sn::compute_and_apply_vocabulary<{.top_k = 1000}>(job)));

/// Fits and transforms, as a program would go on to do after a mistake in its definition.
template <class Features>
std::size_t use(Features const& definition) {
  auto const fitted = sn::fit(definition, sn::csv("train.csv"));
  fitted.save("features.sinter");
  return fitted.transform(sn::csv("test.csv"), {.threads = 2}).size();
}
