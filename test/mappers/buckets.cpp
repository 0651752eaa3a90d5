#include <support/tables.hpp>

#include <algorithm>
#include <random>

namespace {

namespace sn = sinter;
using support::to_vector;

constexpr auto x = sn::column<"x", float>;
constexpr auto n = sn::column<"n", std::optional<std::int64_t>>;

struct record {
  BOOST_HANA_DEFINE_STRUCT(record, (float, x), (std::optional<std::int64_t>, n));
};

TEST_CASE("a value on a boundary goes up, and NaN has no bucket") {
  constexpr auto features = sn::pipeline(
      sn::output<"x">(sn::apply_buckets(x, sn::constant<std::array{0.1, 5.0, 8.0}>)),
      sn::output<"n">(sn::apply_buckets(n, sn::constant<std::array{16777217.0F, 16777218.0F}>)),
      sn::output<"same">(sn::bucketize<{.buckets = 4}>(n)));
  float const infinity = std::numeric_limits<float>::infinity();
  std::vector<record> const rows{{0.1F, 16777217},
                                 {5, 16777217},
                                 {-infinity, {}},
                                 {infinity, 16777217},
                                 {std::nanf(""), 16777217}};
  auto const table = support::transform_both_ways(sn::fit(features, rows), rows);
  CHECK(to_vector(sn::get<"x">(table)) == std::vector{1, 2, 0, 3, -1});
  CHECK(to_vector(sn::get<"n">(table)) == std::vector<std::optional<int>>{1, 1, {}, 1, 1});
  CHECK(to_vector(sn::get<"same">(table)) == std::vector<std::optional<int>>{1, 1, {}, 1, 1});
}

TEST_CASE("the search equals std::upper_bound for any number of boundaries") {
  static constexpr auto edges = sn::param<"edges", std::vector<float>>;
  constexpr auto features = sn::pipeline(sn::output<"x">(sn::apply_buckets(x, edges)));
  std::mt19937 random(4);
  std::vector<record> rows;
  for (int value = -1; value <= 40; ++value) rows.push_back({static_cast<float>(value), {}});

  for (std::vector<float> sorted; sorted.size() < 140;) {
    auto const table =
        support::transform_both_ways(sn::fit(features, rows, sn::params(edges = sorted)), rows);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      REQUIRE(sn::get<"x">(table)[i] ==
              std::upper_bound(sorted.begin(), sorted.end(), rows[i].x) - sorted.begin());
    }
    sorted.push_back(static_cast<float>(random() % 40));
    std::sort(sorted.begin(), sorted.end());
  }
}

/// Stands for a build whose maths library rounds differently.
int last_bits = 0;

TEST_CASE("a computed value that ties with a boundary keeps its bucket in another build") {
  constexpr auto logarithm = [](float value) {
    return std::log(value) * (1 + static_cast<float>(last_bits) * 0x1p-23F);
  };
  constexpr auto computed = sn::apply<"log">(logarithm, x);
  constexpr auto features = sn::pipeline(
      sn::output<"log">(sn::bucketize<{.buckets = 5}>(computed)),
      sn::output<"scaled">(sn::bucketize<{.buckets = 5}>(sn::scale_to_z_score(computed))),
      sn::output<"raw">(sn::bucketize<{.buckets = 5}>(x)));
  std::vector<record> const rows{{10, {}}, {20, {}}, {40, {}}, {80, {}}, {160, {}}};
  last_bits = 0;
  auto const fitted = sn::fit(features, rows);
  for (int const bits : {0, -2, 2}) {
    last_bits = bits;
    auto const table = fitted.transform(rows);
    CHECK(to_vector(sn::get<"log">(table)) == std::vector{0, 1, 2, 3, 4});
    CHECK(to_vector(sn::get<"scaled">(table)) == std::vector{0, 1, 2, 3, 4});
  }
  CHECK(sn::get<"log">(fitted(record{39.99F, {}})) == 1);
  CHECK(sn::get<"raw">(fitted(record{std::nextafter(40.0F, 0.0F), {}})) ==
        1);  // exact values get no slack
}

}  // namespace
