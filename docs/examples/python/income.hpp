#pragma once

// A pipeline with a param, two phases and a label. The Python module and a C++ server both include
// this one definition.

#include <sinter/serve.hpp>

namespace income {

namespace sn = sinter;

inline constexpr auto gain = sn::column<"capital-gain", std::optional<float>>;
inline constexpr auto hours = sn::column<"hours-per-week", float>;
inline constexpr auto job = sn::column<"occupation", std::optional<std::string_view>>;
inline constexpr auto country = sn::column<"native-country", std::string_view>;
inline constexpr auto rich = sn::column<"rich", float>;
inline constexpr auto full_time = sn::param<"full_time", float>;

inline constexpr auto definition =
    sn::pipeline(sn::output<"gain">(sn::scale_to_z_score(sn::fill_missing(gain, sn::mean(gain)))),
                 sn::output<"unusual">(sn::scale_to_0_1(sn::abs(hours - full_time))),
                 sn::output<"job">(sn::compute_and_apply_vocabulary(job)),
                 sn::output<"country">(sn::target_encode(country, sn::labels(rich))));

struct features : decltype(definition) {};

}  // namespace income
