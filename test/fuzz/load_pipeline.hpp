#pragma once

// A pipeline with each kind of statistic that a saved file can hold.

#include <sinter/sinter.hpp>

#include <boost/hana/define_struct.hpp>

#include <string>
#include <vector>

namespace fuzz {

namespace sn = sinter;

inline constexpr auto price = sn::column<"price", float>;
inline constexpr auto shop = sn::column<"shop", std::int64_t>;
inline constexpr auto city = sn::column<"city", std::string_view>;

inline constexpr auto definition = sn::pipeline(
    sn::output<"z">(sn::scale_to_z_score(price)), sn::output<"unit">(sn::scale_to_0_1(shop)),
    sn::output<"bucket">(sn::bucketize<{.buckets = 5}>(price)),
    sn::output<"shop">(sn::compute_and_apply_vocabulary(shop)),
    sn::output<"city">(
        sn::compute_and_apply_vocabulary<{.num_oov_buckets = 3, .hash = sn::hash::xxh3}>(city)));
struct features : decltype(definition) {};

struct sale {
  BOOST_HANA_DEFINE_STRUCT(sale, (float, price), (std::int64_t, shop), (std::string, city));
};

inline std::vector<sale> sales(int count) {
  std::vector<sale> rows;
  rows.reserve(static_cast<std::size_t>(count));
  for (int i = 0; i < count; ++i)
    rows.push_back(
        {static_cast<float>(i * i), i % 4, std::string(static_cast<std::size_t>(i % 3 * 15), 'x')});
  return rows;
}

inline sn::fitted<features> fit_example() { return sn::fit(features{}, sales(12)); }

inline void serve_examples(sn::fitted<features> const& loaded) {
  static std::vector<sale> const rows = [] {
    std::vector<sale> known = sales(4);
    known.push_back({-1e30F, 99, "unknown"});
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
