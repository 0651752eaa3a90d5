#include <support/tables.hpp>

#include <limits>
#include <numeric>
#include <random>

namespace {

namespace sn = sinter;
using namespace sinter::literals;

constexpr auto x = sn::column<"x", std::optional<double>>;
constexpr double infinity = std::numeric_limits<double>::infinity();

auto summary_of(std::vector<std::optional<double>> const& values) {
  return sn::analyze(sn::columns(x = values), sn::size(x), sn::sum(x), sn::min(x), sn::max(x),
                     sn::mean(x), sn::var(x));
}

TEST_CASE("missing values and NaN are skipped, and the variance is the population's") {
  CHECK(summary_of({std::nan(""), 2, {}, 4, 4, 4, 5, 5, 7, std::nan(""), 9}) ==
        std::tuple(8, 40.0, 2.0, 9.0, 5.0, 4.0));
}

TEST_CASE("a large mean does not swamp the spread, and a constant has none") {
  std::vector<std::optional<double>> values(100'001, 14.62);
  CHECK(std::get<4>(summary_of(values)) == 14.62);
  CHECK(std::get<5>(summary_of(values)) == 0);

  values.pop_back();
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = i % 2 == 0 ? 1e9 - 1 : 1e9 + 1;
  CHECK(std::get<4>(summary_of(values)) == doctest::Approx(1e9).epsilon(1e-15));
  CHECK(std::get<5>(summary_of(values)) == doctest::Approx(1).epsilon(1e-12));
}

TEST_CASE("the items of lists are pooled, whether or not they lie end to end") {
  constexpr auto lists = sn::column<"lists", std::optional<sn::list<double>>>;
  std::vector<double> items(2000);
  std::iota(items.begin(), items.end(), 0);
  for (std::size_t const odd_row : {0U, 1U, 64U, 65U, 700U, 999U}) {
    std::vector<std::optional<sn::list<double>>> rows(1000);
    for (std::size_t row = 0; row < 1000; ++row) rows[row].emplace(&items[2 * row], 2);
    auto const total = [&] {
      return std::get<0>(sn::analyze(sn::columns(lists = rows), sn::sum(lists)));
    };
    CHECK(total() == 1999 * 1000);
    rows[odd_row].emplace(&items[2 * odd_row], 1);
    CHECK(total() == 1999 * 1000 - items[2 * odd_row + 1]);
    rows[odd_row].reset();
    CHECK(total() == 1999 * 1000 - items[2 * odd_row + 1] - items[2 * odd_row]);
  }
}

TEST_CASE("statistics of nothing, and of infinity") {
  std::vector<std::optional<double>> values{{}, std::nan("")};
  auto const source = sn::columns(x = values);
  CHECK(sn::analyze(source, sn::size(x), sn::sum(x)) == std::tuple(0, 0.0));
  CHECK(support::error_of([&] { summary_of(values); }) == "min(x): there are no values to fit");
  CHECK(support::error_of([&] { summary_of({}); }) == "min(x): there are no values to fit");
  CHECK(support::error_of([&] { summary_of({1, infinity}); }) ==
        "mean(x): a value is infinite, or too large");
  CHECK(support::error_of([&] { summary_of({-1e200, 1e200}); }) ==
        "var(x): a value is infinite, or too large");

  values[0] = -infinity;
  values[1] = infinity;
  CHECK(sn::analyze(source, sn::min(x), sn::max(x), sn::size(x)) ==
        std::tuple(-infinity, infinity, 2));
}

TEST_CASE("integers stay exact, and only a total that does not fit overflows") {
  static constexpr auto n = sn::column<"n", std::int64_t>;
  constexpr auto most = std::numeric_limits<std::int64_t>::max();
  std::vector<std::int64_t> values{most, most - 1, -most - 1};
  auto const analyse = [&] {
    return sn::analyze(sn::columns(n = values), sn::min(n), sn::max(n), sn::sum(n),
                       sn::sum(n > 0_k));
  };
  CHECK(analyse() == std::tuple(-most - 1, most, most - 2, 2));
  values[2] = 0;
  CHECK(support::error_of(analyse) == "sum(n): the total overflows int64");
}

template <class T>
void check_against_two_passes() {
  constexpr auto column = sn::column<"v", T>;
  std::mt19937_64 random(sizeof(T));
  for (std::size_t const size : {1U, 7U, 33U, 8191U, 8193U, 50'000U}) {
    std::vector<T> values(size);
    for (std::size_t i = 0; i < size; ++i)
      values[i] = static_cast<T>(static_cast<std::int32_t>(random()) %
                                 (std::is_same_v<T, bool> ? 2 : 100'000));
    long double const mean =
        std::accumulate(values.begin(), values.end(), 0.0L) / static_cast<long double>(size);
    long double squares = 0;
    for (T const value : values) squares += (value - mean) * (value - mean);

    auto const got = sn::analyze(sn::columns(column = values), sn::mean(column), sn::var(column),
                                 sn::min(column), sn::max(column), sn::sum(column));
    CAPTURE(size);
    CHECK(std::get<0>(got) == doctest::Approx(static_cast<double>(mean)).epsilon(1e-11));
    CHECK(std::get<1>(got) ==
          doctest::Approx(static_cast<double>(squares) / static_cast<double>(size)).epsilon(1e-11));
    CHECK(std::get<2>(got) == *std::min_element(values.cbegin(), values.cend()));
    CHECK(std::get<3>(got) == *std::max_element(values.cbegin(), values.cend()));
    CHECK(static_cast<long double>(std::get<4>(got)) ==
          std::accumulate(values.begin(), values.end(), 0.0L));
  }
}

TEST_CASE("each element type agrees with a two-pass sum in long double") {
  check_against_two_passes<float>();
  check_against_two_passes<std::int8_t>();
  check_against_two_passes<std::uint16_t>();
  check_against_two_passes<std::uint32_t>();
  check_against_two_passes<bool>();
}

TEST_CASE("NaN is skipped by a sum or a range that has its column to itself") {
  constexpr auto v = sn::column<"v", float>;
  std::vector<float> values(1000);
  std::iota(values.begin(), values.end(), 0.0F);
  values[0] = values[500] = values[999] = NAN;
  CHECK(sn::analyze(sn::columns(v = values), sn::min(v), sn::sum(v)) ==
        std::tuple(1, 998 * 999 / 2 - 500));
}

TEST_CASE("a weight of 0 or NaN leaves its value out, and a negative one is an error") {
  static constexpr auto w = sn::column<"w", double>;
  std::vector<std::optional<double>> values(100, infinity);
  std::vector<double> weights(100, 0);
  for (std::size_t i = 1; i < 100; i += 5) {
    values[i] = i < 50 ? 1 : 5;
    weights[i] = i < 50 ? 3 : 1;
    weights[i + 1] = weights[i + 2] = 1;
    values[i + 1] = std::nullopt;
    values[i + 2] = weights[i + 3] = std::nan("");
  }
  auto const source = sn::columns(x = values, w = weights);
  auto const analyse = [&] {
    return sn::analyze(source, sn::mean(x, sn::weights(w)), sn::var(x, sn::weights(w)),
                       sn::median(x, sn::weights(w)));
  };
  CHECK(analyse() == std::tuple(2, 3, 1));
  for (double const bad : {-1.0, infinity}) {
    weights[71] = bad;
    CHECK(support::error_of(analyse) ==
          "row 71: weight in weight(w): a weight is negative or infinite");
  }
}

}  // namespace
