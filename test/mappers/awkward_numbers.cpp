// Scalers and buckets on numbers with no spread, with ties, and at the ends of their types.
// Expected values are worked by hand.

#include <support/tables.hpp>

#include <sinter/mappers/gaussian.hpp>
#include <sinter/parts.hpp>

#include <random>

namespace {

namespace sn = sinter;
using namespace sinter::literals;
using doctest::Approx;
using support::to_vector;

template <class T>
constexpr auto x = sn::column<"x", T>;
constexpr auto key = sn::column<"key", std::int32_t>;

template <class T>
struct keyed {
  BOOST_HANA_DEFINE_STRUCT(keyed, (T, x), (std::int32_t, key));
};

template <class T>
constexpr auto scalers = sn::pipeline(
    sn::output<"z">(sn::scale_to_z_score(x<T>)), sn::output<"robust">(sn::scale_robust(x<T>)),
    sn::output<"unit">(sn::scale_to_0_1(x<T>)),
    sn::output<"z_by_key">(sn::scale_to_z_score_per_key(x<T>, key)),
    sn::output<"unit_by_key">(sn::scale_to_0_1_per_key(x<T>, key)),
    sn::output<"even">(sn::bucketize_equal_width<{.buckets = 5}>(x<T>)));

template <class T>
struct scaling : decltype(scalers<T>) {};

/// All with key 0.
template <class T>
std::vector<keyed<T>> rows_of(std::vector<T> const& values) {
  std::vector<keyed<T>> rows;
  rows.reserve(values.size());
  for (T const value : values) rows.push_back({value, 0});
  return rows;
}

/// Fits on `fitted`, and transforms `served` or else the same values.
template <class T>
auto scaled(std::vector<T> const& fitted, std::vector<T> const& served = {}) {
  return support::transform_both_ways(sn::fit(scaling<T>{}, rows_of(fitted)),
                                      rows_of(served.empty() ? fitted : served));
}

constexpr std::int64_t far = 1'700'000'000'000'000'000;

TEST_CASE("spread that is only rounding is none") {
  auto const check = []<class T>(T value, T neighbour) {
    auto const table = scaled<T>({value, value, neighbour, neighbour}, {T(0.31), value, neighbour});
    for (double const got : {double{sn::get<"z">(table)[0]}, double{sn::get<"robust">(table)[0]},
                             double{sn::get<"unit">(table)[0]}})
      CHECK(got == Approx(0.01));
    CHECK(to_vector(sn::get<"even">(table)) == std::vector{2, 2, 2});
  };
  check(0.3, 0.1 + 0.2);
  check(0.3F, std::nextafter(0.3F, 1.0F));
}

TEST_CASE("a small spread on a large offset is kept") {
  auto const check = []<class T>(T low, T high) {
    auto const table = scaled<T>({low, high, low, high});
    CHECK(sn::get<"z_by_key">(table)[1] == Approx(1).epsilon(0.01));
    CHECK(sn::get<"robust">(table)[1] == Approx(0.5).epsilon(0.01));
    CHECK(sn::get<"unit">(table)[1] == 1);
    CHECK(sn::get<"even">(table)[1] == 4);
  };
  check(1e9, 1e9 + 1e-4);
  check(1e15, 1e15 + 1);
  check(41.8781F, 41.8782F);
  check(1e7F, 1e7F + 1);
  check(far, far + 1);
}

TEST_CASE("where the quartiles coincide, robust scaling divides by the deviation from the median") {
  auto const table = scaled<double>({7, 7, 7, 7, 7, 7, 7, 7, 907});
  CHECK(sn::get<"robust">(table)[0] == 0);
  CHECK(sn::get<"robust">(table)[8] == Approx(3));
}

TEST_CASE("values at the ends of their type do not overflow") {
  auto const floats = scaled<float>({-2e38F, -2e38F, 2e38F, 2e38F});
  CHECK(sn::get<"robust">(floats)[3] == 0.5F);
  auto const skewed = scaled<float>({-3e38F, -3e38F, -3e38F, 3e38F});
  CHECK(sn::get<"z">(skewed)[3] == Approx(std::sqrt(3)));
  CHECK(sn::get<"z_by_key">(skewed)[3] == Approx(std::sqrt(3)));

  using limits = std::numeric_limits<std::int64_t>;
  auto const integers = scaled<std::int64_t>({limits::min(), limits::max()});
  CHECK(to_vector(sn::get<"z">(integers)) == std::vector<float>{-1, 1});
  CHECK(to_vector(sn::get<"unit">(integers)) == std::vector<float>{0, 1});
  CHECK(to_vector(sn::get<"even">(integers)) == std::vector{0, 4});

  CHECK(support::error_of([] {
          scaled<double>({-1e200, 1e200});
        }).ends_with("a value is infinite, or too large"));
}

TEST_CASE("a scaler's inverse follows it to the ends of the type and to a borrowed spread") {
  auto const fitted =
      sn::fit(scaling<float>{}, std::vector<keyed<float>>{{-3e38F, 0}, {3e38F, 0}, {0, 1}});
  auto const undo = sn::inverse<"z_by_key">(fitted);
  CHECK(sn::get<"z_by_key">(undo(sn::row(undo.prediction = 1.0, key = 1))) ==
        Approx(std::sqrt(6) * 1e38));
}

TEST_CASE("integers beyond 2^53 are scaled as their differences are") {
  auto const near = scaled<std::int64_t>({1, 30, 100, 41});
  CHECK(to_vector(sn::get<"even">(near)) == std::vector{0, 1, 4, 2});
  for (std::int64_t const origin : {far, -far, std::numeric_limits<std::int64_t>::max() - 100}) {
    auto const table = scaled<std::int64_t>({origin + 1, origin + 30, origin + 100, origin + 41});
    CHECK((support::bytes_of(table) == support::bytes_of(near)));
  }
}

TEST_CASE("equal widths have their edges at the decimals that the data is written in") {
  auto const tenths = scaled<double>({0.1, 0.2, 0.3, 0.4, 0.5, 0.6});
  CHECK(to_vector(sn::get<"even">(tenths)) == std::vector{0, 1, 2, 3, 4, 4});
  auto const check = []<class T>(T unit) {
    for (int first = -12; first <= 40; ++first) {
      std::vector<T> values(6);
      for (int step = 0; T & value : values) value = static_cast<T>(first + 3 * step++) / unit;
      auto const table = sn::fit_transform(scaling<T>{}, rows_of(values)).second;
      REQUIRE(to_vector(sn::get<"even">(table)) == std::vector{0, 1, 2, 3, 4, 4});
    }
  };
  for (float const unit : {10.0F, 100.0F}) {
    check(unit);
    check(double{unit});
  }
}

TEST_CASE("a scaler's output for a value inside the fitted range is of a sensible size") {
  auto const check = []<class T>(std::vector<T> const& centres) {
    std::mt19937 random(11);
    for (int round = 0; round < 100; ++round) {
      // Each key has one value, its neighbours in `T`, or several values.
      std::vector<keyed<T>> rows(2 + random() % 30);
      std::size_t const kinds = 1 + random() % 3;
      std::size_t const first = random();
      for (keyed<T>& row : rows) {
        row.key = static_cast<std::int32_t>(random() % 6);
        std::size_t const kind = row.key == 0 ? random() : static_cast<std::size_t>(row.key);
        row.x = centres[(first + kind % kinds) % centres.size()];
        if constexpr (sn::real<T>) {
          if (random() % 3 == 0) row.x = std::nextafter(row.x, T{0});
        }
      }
      auto const table = sn::fit_transform(scaling<T>{}, rows).second;
      // Samuelson's inequality bounds a z-score. Half the rows lie between the quartiles.
      double const most = std::sqrt(static_cast<double>(rows.size())) + 1e-3;
      std::size_t between = 0;
      for (std::size_t i = 0; i < rows.size(); ++i) {
        CAPTURE(rows[i].x);
        REQUIRE(std::abs(sn::get<"z">(table)[i]) <= most);
        REQUIRE(std::abs(sn::get<"z_by_key">(table)[i]) <= most);
        REQUIRE(std::abs(sn::get<"unit">(table)[i] - 0.5) <= 0.5001);
        REQUIRE(std::abs(sn::get<"unit_by_key">(table)[i] - 0.5) <= 0.5001);
        REQUIRE(!std::isnan(sn::get<"robust">(table)[i]));
        between += std::abs(sn::get<"robust">(table)[i]) <= 1.001 ? 1U : 0U;
      }
      REQUIRE(between + 1 >= rows.size() / 2);
    }
  };
  check(std::vector{0.0F, 0.3F, 250'000.0F, 3e8F, 3e38F, -3e38F, 1e-30F, 1e-42F});
  check(std::vector{0.0, 0.3, 250'000.0, 3e17, 1e150, -1e150, 1e-150, 1e-320});
  check(std::vector<std::int64_t>{0, 1, far, far + 1, far + 300, -5 * far, 5 * far});
}

constexpr auto photo = sn::column<"photo", sn::vec<double>>;
constexpr auto by_shop = sn::pipeline(
    sn::output<"robust">(sn::scale_robust_per_key(x<double>, key)),
    sn::output<"bucket">(sn::bucketize_per_key<{.buckets = 6}>(x<double>, key)),
    sn::output<"photo">(sn::scale_to_z_score_per_key<{.elementwise = true}>(photo, key)));

TEST_CASE("a key with no spread takes that of all rows") {
  // Key 1 is seen once, and key 2 twice with values that differ by rounding.
  std::vector<keyed<double>> const rows{
      {100, 0}, {200, 0}, {250, 1}, {400, 2}, {std::nextafter(400.0, 500.0), 2}, {450, 0}};
  std::vector<keyed<double>> const served{{310, 1}, {460, 2}};
  double const deviation = std::sqrt(95'000.0 / 6);
  auto const fitted = sn::fit(scaling<double>{}, rows);
  auto const table = support::transform_both_ways(fitted, served);
  for (std::size_t i = 0; i < served.size(); ++i) {
    CHECK(sn::get<"z_by_key">(table)[i] == Approx(60 / deviation));
    CHECK(sn::get<"unit_by_key">(table)[i] == Approx(60.0 / 350));
  }

  std::vector<double> values{100, 200, 250, 400, 400, 450};
  std::vector<std::int32_t> keys{0, 0, 1, 2, 2, 0};
  auto const source = sn::columns(x<double> = values, key = keys, photo = sn::matrix(values, 1));
  auto const more = sn::fit(by_shop, source);
  values = {310, 249, 250, 251, 410, 900};
  std::ranges::fill(keys, 1);
  auto const once = more.transform(source);
  CHECK(sn::get<"robust">(once)[0] == Approx(60 / (400 - 212.5)));
  CHECK(sn::get<"photo">(once)[0][0] == Approx(60 / deviation));
  CHECK(to_vector(sn::get<"bucket">(once)) == std::vector{2, 0, 1, 2, 4, 5});
}

constexpr auto ranks =
    sn::pipeline(sn::output<"four">(sn::bucketize<{.buckets = 4}>(x<double>)),
                 sn::output<"two">(sn::bucketize<{.buckets = 2}>(x<double>)),
                 sn::output<"logs">(sn::bucketize<{.buckets = 2}>(sn::log1p(x<double>))),
                 sn::output<"between">(sn::apply_buckets_with_interpolation(
                     x<double>, sn::quantiles<{.buckets = 4}>(x<double>))),
                 sn::output<"robust">(sn::scale_robust(x<double>)),
                 sn::output<"unit">(sn::scale_to_0_1(x<double>)),
                 sn::output<"even">(sn::bucketize_equal_width<{.buckets = 5}>(x<double>)));

auto ranked(std::vector<double> const& fitted, std::vector<double> const& served) {
  return sn::fit(ranks, sn::columns(x<double> = fitted)).transform(sn::columns(x<double> = served));
}

TEST_CASE("a value that fills several buckets gets one, and greater values a higher one") {
  std::vector<double> rain(17);
  rain.insert(rain.end(), {12, 250, 9000});
  auto const table = ranked(rain, {0, 12, 9000});
  CHECK(to_vector(sn::get<"four">(table)) == std::vector{1, 3, 3});
  CHECK(to_vector(sn::get<"two">(table)) == std::vector{0, 1, 1});
  CHECK(to_vector(sn::get<"logs">(table)) == std::vector{0, 1, 1});
  CHECK(to_vector(sn::get<"between">(table)) == std::vector<double>{0, 1, 1});

  rain.resize(100'000);  // too few for the sketch to keep
  auto const rare = ranked(rain, {0, 12});
  CHECK(to_vector(sn::get<"two">(rare)) == std::vector{0, 1});
  CHECK(to_vector(sn::get<"four">(rare)) == std::vector{1, 3});

  auto const capped = ranked({1, 5, 5, 5, 5, 5}, {1, 5});
  CHECK(to_vector(sn::get<"two">(capped)) == std::vector{0, 1});
}

TEST_CASE("doubles may be further apart than the greatest double") {
  auto const table = ranked({-1.6e308, -1.6e308, 1.6e308, 1.6e308}, {-1.6e308, 0, 1.6e308});
  CHECK(to_vector(sn::get<"robust">(table)) == std::vector{-0.5, 0.0, 0.5});
  CHECK(to_vector(sn::get<"unit">(table)) == std::vector{0.0F, 0.5F, 1.0F});
  CHECK(to_vector(sn::get<"even">(table)) == std::vector{0, 2, 4});
  CHECK(sn::get<"between">(table)[1] == 0.25);
}

constexpr auto n = sn::column<"n", std::optional<std::int64_t>>;
constexpr auto w = sn::column<"w", double>;
constexpr auto exact =
    sn::pipeline(sn::output<"z">(sn::scale_to_z_score(n, sn::weights(w))),
                 sn::output<"bucket">(sn::apply_buckets(n, sn::constant<std::array{1.7e18, 1e30}>)),
                 sn::output<"between">(
                     sn::apply_buckets_with_interpolation(n, sn::quantiles<{.buckets = 3}>(n))),
                 sn::output<"density">(sn::estimated_probability_density<{.bins = 2}>(n)),
                 sn::output<"above">(n > 1.7e18_k), sn::output<"equal">(n == 1.7e18_k),
                 sn::output<"clipped">(sn::clip(n, 0.5_k, 9.5_k)),
                 sn::output<"kept">(sn::fill_missing(n, sn::cast<std::int64_t>(sn::median(n)))));

struct weighed {
  BOOST_HANA_DEFINE_STRUCT(weighed, (std::optional<std::int64_t>, n), (double, w));
};

TEST_CASE("buckets and comparisons tell large integers apart, also when fitted in parts") {
  std::vector<weighed> const rows{{far - 1, 1}, {far, 0}, {far + 9, 1}, {far + 4, 0}};
  std::vector const first(rows.begin(), rows.begin() + 2);
  std::vector const second(rows.begin() + 2, rows.end());
  auto const saved = sn::load_state_bytes(exact, sn::accumulate(exact, second).to_bytes());
  auto const halfway = sn::finish_phase(exact, sn::merge(sn::accumulate(exact, first), saved));
  auto const table = sn::fit(halfway, sn::accumulate(halfway, rows)).transform(rows);

  using floats = std::vector<std::optional<float>>;
  using flags = std::vector<std::optional<bool>>;
  CHECK(to_vector(sn::get<"z">(table)) == floats{-1, -0.8F, 1, 0});
  CHECK(to_vector(sn::get<"bucket">(table)) == std::vector<std::optional<int>>{0, 1, 1, 1});
  CHECK(to_vector(sn::get<"between">(table)) == floats{0, 0, 1, 1});
  CHECK(to_vector(sn::get<"density">(table)) == floats(4, 0.1F));
  CHECK(to_vector(sn::get<"above">(table)) == flags{false, false, true, true});
  CHECK(to_vector(sn::get<"equal">(table)) == flags{false, true, false, false});
  CHECK(sn::get<"clipped">(table)[0] == 9.5);
  CHECK(sn::get<"kept">(table)[2] == far + 9);
}

TEST_CASE("an integer that would be handed on as another number is an error") {
  constexpr auto handed_on =
      sn::pipeline(sn::output<"filled">(sn::where(w == 1_k, sn::fill_missing(n, 2.5_k), 0_k)),
                   sn::output<"clipped">(sn::where(w == 2_k, sn::clip(n, 0.5_k, 9e18_k), 0_k)),
                   sn::output<"least">(sn::where(w == 3_k, sn::minimum(n, 9e18_k), 0_k)),
                   sn::output<"chosen">(sn::where(w == 4_k, n, 0.5_k)));
  auto const fitted = sn::fit(handed_on, std::vector<weighed>{});
  for (double const which : {1, 2, 3, 4}) {
    std::vector<weighed> const fine{{far, which}, {{}, which}, {far + 1, 0}};
    auto const table = support::transform_both_ways(fitted, fine);
    CHECK(sn::get<"filled">(table)[1] == (which == 1 ? 2.5 : 0));
    std::vector<weighed> const changed{{far + 1, which}};
    CHECK(support::error_of([&] {
            static_cast<void>(fitted.transform(changed));
          }).find("fill_missing(n, cast<std::int64_t>(median(n)))") != std::string::npos);
    CHECK(!fitted.try_serve(changed[0]).has_value());
  }
}

TEST_CASE("densities and Gaussian scaling see no spread in rounding, and bin decimals as written") {
  constexpr auto shapes =
      sn::pipeline(sn::output<"density">(sn::estimated_probability_density<{.bins = 5}>(x<double>)),
                   sn::output<"gaussian">(sn::scale_to_gaussian(x<double>)));
  std::vector values{0.3, 0.3, 0.3, 0.3, 0.3, 0.1 + 0.2};
  auto const source = sn::columns(x<double> = values);
  auto const constant = sn::fit(shapes, source);
  values = {0.1, 0.2, 0.31, 0.4, 0.5, 0.6};
  auto const table = constant.transform(source);
  CHECK(sn::get<"density">(table)[2] == Approx(5));
  CHECK(sn::get<"gaussian">(table)[2] == Approx(0.01));

  values[2] = 0.3;
  sn::histogram_result const bins =
      sn::fit(shapes, source).value(sn::histogram<{.bins = 5}>(x<double>));
  CHECK(bins.edges == values);
  CHECK(bins.counts == std::vector<std::int64_t>{1, 1, 1, 1, 2});
}

}  // namespace
