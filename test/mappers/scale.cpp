#include <support/tables.hpp>

namespace {

namespace sn = sinter;
using namespace sinter::literals;
using support::to_vector;

constexpr auto x = sn::column<"x", std::optional<float>>;
constexpr auto n = sn::column<"n", std::int64_t>;

struct record {
  BOOST_HANA_DEFINE_STRUCT(record, (std::optional<float>, x), (std::int64_t, n));
};

constexpr auto features = sn::pipeline(
    sn::output<"z">(sn::scale_to_z_score(x)), sn::output<"unit">(sn::scale_to_0_1(x)),
    sn::output<"wide">(sn::scale_by_min_max<{.output_min = -10, .output_max = 10}>(x)),
    sn::output<"n_z">(sn::scale_to_z_score(n)), sn::output<"n_unit">(sn::scale_to_0_1(n)),
    sn::output<"filled">(sn::fill_missing(x, sn::mean(x))),
    sn::output<"zeroed">(sn::fill_missing(x, 0_k)));
using floats = std::vector<std::optional<float>>;

TEST_CASE(
    "scalers carry missing values, NaN among them, and centre integers before rounding them") {
  constexpr std::int64_t large = 1'000'000'000'000;
  std::vector<record> const rows{
      {1, large}, {{}, large + 2}, {2, large}, {std::nanf(""), large + 2}};
  auto const fitted = sn::fit(features, rows);
  auto const table = support::transform_both_ways(fitted, rows);
  static_assert(std::is_same_v<decltype(sn::get<"n_z">(table)), std::span<float const>>);

  CHECK(to_vector(sn::get<"z">(table) | std::views::take(3)) == floats{-1, {}, 1});
  CHECK(to_vector(sn::get<"unit">(table) | std::views::take(3)) == floats{0, {}, 1});
  CHECK(to_vector(sn::get<"wide">(table) | std::views::take(3)) == floats{-10, {}, 10});
  CHECK((!sn::get<"z">(table)[3] && !sn::get<"wide">(table)[3]));
  CHECK(to_vector(sn::get<"n_z">(table)) == std::vector<float>{-1, 1, -1, 1});
  CHECK(to_vector(sn::get<"n_unit">(table)) == std::vector<float>{0, 1, 0, 1});
  CHECK(to_vector(sn::get<"filled">(table)) == std::vector<float>{1, 1.5, 2, 1.5});
  CHECK(to_vector(sn::get<"zeroed">(table)) == std::vector<float>{1, 0, 2, 0});
  CHECK((sn::get<"wide">(fitted(record{3, 0})) == 30));  // no clipping
}

TEST_CASE("a constant column is only shifted") {
  auto const fitted = sn::fit(features, std::vector<record>(3, {4, 7}));
  auto const out = fitted(record{6.5, 7});
  CHECK((sn::get<"z">(out) == 2.5 && sn::get<"unit">(out) == 2.5 && sn::get<"wide">(out) == -7.5));
  CHECK((sn::get<"n_z">(out) == 0 && sn::get<"n_unit">(out) == 0));
}

TEST_CASE("a float column loses nothing to the rounding of its mean") {
  // The mean, 2^24 + 1, is no float.
  auto const fitted = sn::fit(features, std::vector<record>{{0x1p24F, 0}, {0x1p24F + 2, 0}});
  CHECK((sn::get<"z">(fitted(record{0x1p24F, 0})) == -1));
}

TEST_CASE("an infinite range is an error") {
  std::vector<float> const values{0, std::numeric_limits<float>::infinity()};
  CHECK(support::error_of([&] {
          static_cast<void>(sn::fit(sn::select<"unit">(features), sn::columns(x = values)));
        }) == "min_max_terms(min(x), max(x)): the range of the values is infinite");
}

TEST_CASE("the ends of any range give the ends of the output exactly") {
  constexpr auto d = sn::column<"d", double>;
  constexpr auto scaled =
      sn::pipeline(sn::output<"d">(sn::scale_by_min_max<{.output_min = -1, .output_max = 0}>(d)));
  for (double const range : {5e-324, 1e-310, 3.0, 49.0, 98.0, 0.1, 1.7e308}) {
    std::vector const ends{0.0, range};
    auto const table = sn::fit_transform(scaled, sn::columns(d = ends)).second;
    CHECK(to_vector(sn::get<"d">(table)) == std::vector<float>{-1, 0});
  }
}

}  // namespace
