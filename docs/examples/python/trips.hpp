#pragma once

// A pipeline whose columns are text, times and vecs.

#include <sinter/mappers/calendar.hpp>
#include <sinter/mappers/strings.hpp>
#include <sinter/serve.hpp>

#include <chrono>

namespace trips {

namespace sn = sinter;

inline constexpr auto note = sn::column<"note", std::string_view>;
inline constexpr auto start = sn::column<"start", std::chrono::sys_time<std::chrono::microseconds>>;
inline constexpr auto stops = sn::column<"stops", sn::vec<float>>;

inline constexpr auto definition =
    sn::pipeline(sn::output<"words">(sn::split(sn::lower(note))),
                 sn::output<"hour">(sn::hour(start)), sn::output<"stops">(sn::scale_to_0_1(stops)));

struct features : decltype(definition) {};

}  // namespace trips
