// Statistics and scalers by position, by key and with weights. Expected values are worked by hand.

#include <support/tables.hpp>

namespace {

namespace sn = sinter;
using namespace sinter::literals;
using floats = std::vector<float>;
using doubles = std::vector<double>;
using support::to_vector;

constexpr auto x = sn::column<"x", float>;
constexpr auto w = sn::column<"w", std::int32_t>;
constexpr auto key = sn::column<"key", std::optional<std::string_view>>;
constexpr auto pair = sn::column<"pair", std::optional<sn::vec<float>>>;

struct record {
  BOOST_HANA_DEFINE_STRUCT(record, (float, x), (std::int32_t, w),
                           (std::optional<std::string_view>, key), (std::optional<floats>, pair));
};

std::vector<record> training() {
  return {{1, 1, "b", {{0, 10}}},
          {3, 0, "b", {{2, 30}}},
          {10, 2, "a", {{4, NAN}}},
          {10, 0, "a", std::nullopt},
          {16, 1, std::nullopt, {{6, 20}}}};
}

constexpr sn::statistic_options each{.elementwise = true};

constexpr auto by_position = sn::pipeline(
    sn::output<"z">(sn::scale_to_z_score<each>(pair)),
    sn::output<"unit">(sn::scale_to_0_1<each>(pair)), sn::output<"pooled">(sn::scale_to_0_1(pair)),
    sn::output<"bucket">(sn::bucketize<{.buckets = 2, .elementwise = true}>(pair)),
    sn::output<"filled">(sn::fill_missing(pair, sn::mean<each>(pair))),
    sn::output<"missing">(sn::is_missing(pair)),
    sn::keep(sn::size<each>(pair), sn::sum<each>(pair), sn::mean<each>(pair, sn::weights(w))));
struct positions : decltype(by_position) {};

TEST_CASE("elementwise statistics have one result for each position") {
  auto const fitted = sn::fit(positions{}, training());
  CHECK(to_vector(fitted.value(sn::mean<each>(pair))) == doubles{3, 20});
  CHECK(to_vector(fitted.value(sn::size<each>(pair))) == std::vector<std::int64_t>{4, 3});
  CHECK(to_vector(fitted.value(sn::sum<each>(pair))) == doubles{12, 60});
  CHECK(to_vector(fitted.value(sn::mean<each>(pair, sn::weights(w)))) == doubles{3.5, 15});

  auto const table = support::transform_both_ways(fitted, training());
  CHECK((*sn::get<"z">(table)[0])[0] == doctest::Approx(-3 / std::sqrt(5)));
  CHECK((*sn::get<"z">(table)[0])[1] == doctest::Approx(-std::sqrt(1.5)));
  CHECK(to_vector(*sn::get<"unit">(table)[4]) == floats{1, 0.5});
  CHECK(to_vector(*sn::get<"pooled">(table)[4]) == floats{0.2F, 2.0F / 3});
  CHECK(to_vector(*sn::get<"bucket">(table)[1]) == std::vector{0, 1});
  CHECK(to_vector(*sn::get<"bucket">(table)[2]) == std::vector{1, -1});
  CHECK(to_vector(sn::get<"filled">(table)[2]) == floats{4, 20});
  CHECK(to_vector(sn::get<"filled">(table)[3]) == floats{3, 20});
  CHECK(to_vector(sn::get<"missing">(table)) == std::vector{false, false, false, true, false});

  CHECK(sn::cardinality<"bucket">(fitted) == 2);

  std::vector<record> const wider{{0, 0, "a", {{1, 2, 3}}}};
  CHECK(
      support::error_of([&] {
        static_cast<void>(fitted.transform(wider));
      }).ends_with("the operands have different numbers of values, or not as many as were fitted"));
}

constexpr auto by_key = sn::pipeline(
    sn::output<"z">(sn::scale_to_z_score_per_key(x, key)),
    sn::output<"range">(sn::scale_by_min_max_per_key<{.output_min = -1}>(x, key)),
    sn::output<"bucket">(sn::bucketize_per_key<{.buckets = 4}>(x, key)),
    sn::output<"pooled">(sn::scale_to_0_1_per_key(pair, key)),
    sn::output<"each">(sn::scale_to_z_score_per_key<each>(sn::fill_missing(pair, 0_k), key)),
    sn::keep(sn::count_per_key(key)));
struct keys : decltype(by_key) {};

TEST_CASE("each key has its own statistics, and an unseen key those of all rows") {
  auto const fitted = *sn::try_load_bytes(keys{}, sn::fit(keys{}, training()).to_bytes());
  auto const& counts = fitted.value(sn::count_per_key(key));
  CHECK((counts.size() == 2 && counts.key(0) == "a" && counts["b"] == 2 && counts["c"] == 0));

  std::vector<record> const rows{{3, 0, "b", {{3, 40}}},
                                 {10, 0, "a", {{4, 0}}},
                                 {6, 0, "new", {{15, 30}}},
                                 {6, 0, std::nullopt, std::nullopt}};
  auto const table = support::transform_both_ways(fitted, rows);
  CHECK(sn::cardinality<"bucket">(fitted) == 4);
  using cells = std::vector<std::optional<float>>;
  CHECK(to_vector(sn::get<"z">(table)) == cells{1, 0, 0, std::nullopt});
  CHECK(to_vector(sn::get<"range">(table)) == cells{1, -1, 1.0F / 9, std::nullopt});
  // The boundaries are 1, 3, 3 for b; 10, 10, 10 for a; and 3, 10, 10 for all.
  CHECK(to_vector(sn::get<"bucket">(table)) ==
        std::vector<std::optional<int>>{2, 1, 1, std::nullopt});
  CHECK(to_vector(*sn::get<"pooled">(table)[0]) == floats{0.1F, 4.0F / 3});
  CHECK(to_vector(*sn::get<"each">(table)[0]) == floats{2, 2});
}

constexpr auto edges = sn::constant<std::array{0.0, 2.0, 10.0}>;
constexpr auto shaped = sn::pipeline(
    sn::output<"robust">(sn::scale_robust(x)), sn::output<"clipped">(sn::clip(x, 2_k, 12_k)),
    sn::output<"inner">(sn::clip_to_quantiles<{.lower = 0.125, .upper = 0.5}>(x)),
    sn::output<"even">(sn::bucketize_equal_width<{.buckets = 5}>(x)),
    sn::output<"weighted">(sn::bucketize<{.buckets = 4}>(x, sn::weights(w))),
    sn::output<"between">(sn::apply_buckets_with_interpolation(x, edges)),
    sn::output<"density">(sn::estimated_probability_density(x, edges)),
    sn::output<"share">(sn::estimated_probability_density<{.categorical = true}>(w)),
    sn::keep(sn::histogram<{.bins = 3}>(x), sn::var(x, sn::weights(w)),
             sn::median(x, sn::weights(w))));
struct shapes : decltype(shaped) {};

TEST_CASE("ranks, bins and weights") {
  auto const fitted = sn::fit(shapes{}, training());
  CHECK(fitted.value(sn::median(x)) == 10);
  // The weighted values are 1, 10, 10 and 16.
  CHECK(fitted.value(sn::median(x, sn::weights(w))) == 10);
  CHECK(fitted.value(sn::var(x, sn::weights(w))) == doctest::Approx(28.6875));
  CHECK(fitted.value(sn::quantiles<{.buckets = 4}>(x, sn::weights(w))) == floats{10, 10, 16});

  sn::histogram_result const& given = fitted.value(sn::histogram(x, edges));
  CHECK((given.counts == std::vector<std::int64_t>{1, 3} && given.below == 0 && given.above == 1));
  sn::histogram_result const& even = fitted.value(sn::histogram<{.bins = 3}>(x));
  CHECK((even.counts == std::vector<std::int64_t>{2, 2, 1} && even.edges == doubles{1, 6, 11, 16}));

  auto const table = support::transform_both_ways(fitted, training());
  CHECK(sn::get<"robust">(table)[1] == -1);
  CHECK(to_vector(sn::get<"clipped">(table)) == floats{2, 3, 10, 10, 12});
  CHECK(to_vector(sn::get<"inner">(table)) == floats{2, 3, 10, 10, 10});
  CHECK(to_vector(sn::get<"even">(table)) == std::vector{0, 0, 3, 3, 4});
  CHECK(to_vector(sn::get<"weighted">(table)) == std::vector{0, 0, 1, 1, 3});
  CHECK(to_vector(sn::get<"between">(table)) == floats{0.25F, 0.5625F, 1, 1, 1});
  CHECK(to_vector(sn::get<"density">(table)) == floats{0.1F, 0.075F, 0.075F, 0.075F, 0});
  CHECK(to_vector(sn::get<"share">(table)) == floats{0.4F, 0.4F, 0.2F, 0.4F, 0.4F});

  auto const not_a_number = fitted(record{NAN, 7, "a", std::nullopt});
  CHECK(std::isnan(sn::get<"between">(not_a_number)));
  CHECK(std::isnan(sn::get<"density">(not_a_number)));
  CHECK(std::isnan(sn::get<"clipped">(not_a_number)));
  CHECK(sn::get<"share">(not_a_number) == 0);
}

}  // namespace
