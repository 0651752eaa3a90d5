#pragma once

// A pipeline with each kind of statistic that a saved file can hold.

#include <sinter/analyzers/pca.hpp>
#include <sinter/mappers/gaussian.hpp>
#include <sinter/sinter.hpp>

#include <boost/hana/define_struct.hpp>

#include <string>
#include <vector>

namespace fuzz {

namespace sn = sinter;

inline constexpr auto price = sn::column<"price", float>;
inline constexpr auto shop = sn::column<"shop", std::int64_t>;
inline constexpr auto city = sn::column<"city", std::string_view>;
inline constexpr auto point = sn::column<"point", sn::vec<float>>;
inline constexpr auto words = sn::split(city);

inline constexpr auto definition = sn::pipeline(
    sn::output<"z">(sn::scale_to_z_score(price)), sn::output<"unit">(sn::scale_to_0_1(shop)),
    sn::output<"bucket">(sn::bucketize<{.buckets = 5}>(price)),
    sn::output<"shop">(sn::one_hot(sn::compute_and_apply_vocabulary(shop))),
    sn::output<"city">(
        sn::compute_and_apply_vocabulary<{.num_oov_buckets = 3, .hash = sn::hash::xxh3}>(city)),
    sn::output<"each">(sn::bucketize<{.buckets = 2, .elementwise = true}>(point)),
    sn::output<"keyed">(sn::bucketize_per_key<{.buckets = 3}>(price, city)),
    sn::output<"both">(sn::scale_to_z_score_per_key<{.elementwise = true}>(point, shop)),
    sn::output<"robust">(sn::scale_robust(price)),
    sn::output<"density">(sn::estimated_probability_density(price)),
    sn::output<"share">(sn::estimated_probability_density<{.categorical = true}>(shop)),
    sn::output<"target">(sn::target_encode(city, sn::labels(price))),
    sn::output<"gaussian">(sn::scale_to_gaussian(price)),
    sn::output<"projected">(sn::project(point, sn::pca(point))),
    sn::output<"weights">(sn::tfidf(words).weights));
struct features : decltype(definition) {};

struct sale {
  BOOST_HANA_DEFINE_STRUCT(sale, (float, price), (std::int64_t, shop), (std::string, city),
                           (std::vector<float>, point));
};

inline std::vector<sale> sales(int count) {
  std::vector<sale> rows;
  rows.reserve(static_cast<std::size_t>(count));
  for (int i = 0; i < count; ++i)
    rows.push_back({static_cast<float>(i * i),
                    i % 4,
                    std::string(static_cast<std::size_t>(i % 3 * 15), 'x') + " y",
                    {static_cast<float>(i), static_cast<float>(i % 5)}});
  return rows;
}

inline sn::fitted<features> fit_example() { return sn::fit(features{}, sales(12)); }

inline void serve_examples(sn::fitted<features> const& loaded) {
  static std::vector<sale> const rows = [] {
    std::vector<sale> known = sales(4);
    known.push_back({-1e30F, 99, "unknown", {1e30F, 0}});
    return known;
  }();
  sn::workspace memory;
  for (sale const& row : rows) static_cast<void>(loaded.try_serve(row, memory));
  try {
    static_cast<void>(loaded.transform(rows));
  } catch (sn::error const&) {  // NOLINT(bugprone-empty-catch): odd statistics may fail a row
  }
}

}  // namespace fuzz
