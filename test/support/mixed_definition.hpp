#pragma once

// A pipeline with a little of everything. runtime/version-1.sinter was fitted with it.

#include <sinter/serve.hpp>

namespace support::mixed {

namespace sn = sinter;
using namespace sinter::literals;

inline constexpr auto price = sn::column<"price", float>;
inline constexpr auto visits = sn::column<"visits", std::optional<std::int32_t>>;
inline constexpr auto city = sn::column<"city", std::optional<std::string_view>>;

inline constexpr auto log_price = sn::log1p(price);
inline constexpr auto filled = sn::fill_missing(visits, sn::mean(visits));
inline constexpr auto definition =
    sn::pipeline(sn::output<"price">(sn::scale_to_z_score(log_price) * 0.3_k + price),
                 sn::output<"bucket">(sn::bucketize<{.buckets = 50}>(log_price)),
                 sn::output<"visits">(sn::scale_to_0_1(filled* filled)),
                 sn::output<"share">(visits / sn::sum(price)),
                 sn::output<"city">(sn::compute_and_apply_vocabulary<{.top_k = 2000}>(city)),
                 sn::output<"common">(
                     sn::apply_vocabulary(city, sn::approximate_vocabulary<{.top_k = 20}>(city))),
                 sn::output<"name">(sn::where(price > sn::mean(price), city, "cheap"_k)));
struct features : decltype(definition) {};

}  // namespace support::mixed
