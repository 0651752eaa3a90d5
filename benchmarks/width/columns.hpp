#pragma once

// The columns that peers/width_data.py makes.

#include <sinter/serve.hpp>

#include <chrono>
#include <optional>

namespace bench::width {

namespace sn = sinter;
using namespace sinter::literals;

using time_point = std::chrono::sys_time<std::chrono::milliseconds>;

inline constexpr auto x = sn::column<"x", float>;
inline constexpr auto y = sn::column<"y", float>;
inline constexpr auto precise = sn::column<"precise", double>;
inline constexpr auto sparse = sn::column<"sparse", std::optional<float>>;
inline constexpr auto weight = sn::column<"weight", double>;
inline constexpr auto whole = sn::column<"whole", std::int64_t>;
inline constexpr auto label = sn::column<"label", std::int32_t>;
inline constexpr auto moment = sn::column<"moment", time_point>;
inline constexpr auto key = sn::column<"key", std::string_view>;
inline constexpr auto word = sn::column<"word", std::string_view>;
inline constexpr auto sparse_word = sn::column<"sparse_word", std::optional<std::string_view>>;
inline constexpr auto text = sn::column<"text", std::string_view>;
inline constexpr auto words = sn::column<"words", sn::list<std::string_view>>;
inline constexpr auto ids = sn::column<"ids", sn::list<std::int32_t>>;
inline constexpr auto readings = sn::column<"readings", sn::list<float>>;
inline constexpr auto point = sn::column<"point", sn::vec<float>>;

}  // namespace bench::width
