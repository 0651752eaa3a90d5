#pragma once

#include <support/tables.hpp>

#include <limits>
#include <optional>
#include <random>
#include <string>
#include <vector>

// A wide pipeline, and rows that are hard on it, for testing that every way in gives the same.

namespace support::awkward {

namespace sn = sinter;
using namespace sn::literals;

struct record {
  BOOST_HANA_DEFINE_STRUCT(record, (std::optional<float>, gaps), (float, ties), (float, extreme),
                           (float, constant), (std::optional<std::int64_t>, count),
                           (std::string, shop), (std::optional<std::string>, note),
                           (std::chrono::sys_seconds, time), (bool, label));
};

inline constexpr auto gaps = sn::column<"gaps", std::optional<float>>;
inline constexpr auto ties = sn::column<"ties", float>;
inline constexpr auto extreme = sn::column<"extreme", float>;
inline constexpr auto constant = sn::column<"constant", float>;
inline constexpr auto count = sn::column<"count", std::optional<std::int64_t>>;
inline constexpr auto shop = sn::column<"shop", std::string_view>;
inline constexpr auto note = sn::column<"note", std::optional<std::string_view>>;
inline constexpr auto time = sn::column<"time", std::chrono::sys_seconds>;
inline constexpr auto label = sn::column<"label", bool>;

inline constexpr auto words = sn::split(sn::lower(sn::fill_missing(note, ""_k)));

inline constexpr auto definition = sn::pipeline(
    sn::output<"gaps">(gaps), sn::output<"is_gap">(sn::is_missing(gaps)),
    sn::output<"gap_bucket">(sn::fill_missing(sn::bucketize<{.buckets = 3}>(gaps), 9_k)),
    sn::output<"positive">(sn::where(gaps > 0_k, 1_k, 2_k)),
    sn::output<"filled">(sn::scale_to_z_score(sn::fill_missing(gaps, sn::median(gaps)))),
    sn::output<"ties">(sn::bucketize<{.buckets = 8}>(sn::log1p(ties))),
    sn::output<"extreme">(sn::scale_robust(extreme)),
    sn::output<"constant">(sn::scale_to_0_1(constant)),
    sn::output<"by_shop">(sn::scale_to_z_score_per_key(ties, shop)),
    sn::output<"rest">(sn::where(count != 0_k, 100_k % count, 0_k)),
    sn::output<"shop">(sn::compute_and_apply_vocabulary<{
                           .top_k = 20, .num_oov_buckets = 5, .hash = sn::hash::xxh3}>(shop)),
    sn::output<"hashed">(sn::hash_strings<{.buckets = 1000, .hash = sn::hash::xxh3}>(shop)),
    sn::output<"crossed">(sn::compute_and_apply_vocabulary(sn::cross(shop, sn::weekday(time)))),
    sn::output<"is_first">(shop == "shop 0"_k),
    sn::output<"share">(sn::estimated_probability_density<{.categorical = true}>(shop)),
    sn::output<"target">(sn::target_encode(shop, sn::labels(label))),
    sn::output<"words">(sn::to_dense<{.width = 3, .truncate = true}>(
        sn::compute_and_apply_vocabulary(words), -1_k)));

struct features : decltype(definition) {};

/// The columns as they are, for writing them in each format.
inline constexpr auto unchanged =
    sn::pipeline(sn::each(sn::group(gaps, ties, extreme, constant, count, shop, note, time, label),
                          [](auto x) { return x; }));

/// Shops come in turn, with a rare one now and then.
inline std::vector<record> rows(std::size_t size, unsigned seed, bool pads = true) {
  constexpr float most = std::numeric_limits<float>::max();
  constexpr float extremes[] = {most, -most, 0.0F, -0.0F, 1e-42F, 1e30F, 1, -1};
  constexpr char const* notes[] = {"École d'été", "МОСКВА\u00A0москва", "a, \"b\"\nc", "", "NA",
                                   "007"};
  std::mt19937 random(seed);
  std::vector<record> all(size);
  for (std::size_t row = 0; record & each : all) {
    auto const chance = random() % 10;
    if (chance > 1) each.gaps = chance == 2 ? NAN : static_cast<float>(random() % 2000) / 7 - 100;
    each.ties = random() % 5 == 0 ? static_cast<float>(random() % 4) : 0;
    each.extreme = extremes[random() % std::size(extremes)];
    each.constant = 0.3F;
    if (random() % 4 != 0) each.count = static_cast<std::int64_t>(random() % 5) - 2;
    each.shop = "shop " + std::to_string(random() % 50 == 0 ? random() % 3000 : row % 5);
    if (pads && random() % 8 == 0)
      each.shop = random() % 2 == 0 ? each.shop + ' ' : '\t' + each.shop;
    if (random() % 5 != 0) each.note = notes[random() % std::size(notes)];
    each.time = std::chrono::sys_seconds(std::chrono::hours(row++ * 7) - std::chrono::days(99));
    each.label = random() % 2 == 0;
  }
  return all;
}

inline auto as_table(std::vector<record> const& data) {
  return sn::fit(unchanged, data).transform(data);
}

}  // namespace support::awkward
