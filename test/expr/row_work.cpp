#include <support/tables.hpp>

#include <limits>
#include <numbers>
#include <random>

namespace {

namespace sn = sinter;
using namespace sinter::literals;
using support::to_vector;

constexpr auto f = sn::column<"f", float>;
constexpr auto d = sn::column<"d", double>;
constexpr auto n = sn::column<"n", std::int32_t>;
constexpr auto big = sn::column<"big", std::uint64_t>;
constexpr auto gap = sn::column<"gap", std::optional<float>>;
constexpr auto word = sn::column<"word", std::optional<std::string_view>>;

struct record {
  BOOST_HANA_DEFINE_STRUCT(record, (float, f), (double, d), (std::int32_t, n), (std::uint64_t, big),
                           (std::optional<float>, gap), (std::optional<std::string>, word));
};

template <class T, class X>
constexpr bool gives(X /*x*/) {
  return std::is_same_v<sn::value_t<X>, sn::element_of<T>> &&
         X::value::optional == sn::is_optional<T>;
}

struct squared : sn::row_function<double(double)> {
  static constexpr std::string_view name = "squared";
  static double eval(double x) { return x * x; }
};

TEST_CASE("a product in a user's row function is rounded before it meets a sum") {
  // The square is 1 + 2^-29 + 2^-60, and a fused multiply-add would keep the last term.
  std::vector<record> rows(1);
  rows[0].d = 1 + 0x1p-30;
  constexpr auto features =
      sn::pipeline(sn::output<"y">(sn::call<squared, std::remove_const_t<decltype(d)>>{} - 1_k));
  auto const table = support::transform_both_ways(sn::fit(features, rows), rows);
  CHECK(sn::get<"y">(table)[0] == 0x1p-29);
}

TEST_CASE("a user's function gives the same bits in whole blocks, in the rest, and for a row") {
  std::mt19937 random(7);
  std::vector<record> rows(150);
  for (record& row : rows)
    row = {.f = static_cast<float>(random()) / 7,
           .d = 1 / (1.0 + static_cast<double>(random())),
           .n = 3,
           .big = 0,
           .gap = {},
           .word = {}};
  // The padding holds zeros, which it could not divide by.
  constexpr auto mixed = [](float a, double b, std::int32_t c) { return a * b + b * b + (10 % c); };
  auto const fitted =
      sn::fit(sn::pipeline(sn::output<"y">(sn::apply<"mixed">(mixed, f, d, n))), rows);
  auto const table = support::transform_both_ways(fitted, rows);
  CHECK(sn::get<"y">(table)[9] == doctest::Approx(mixed(rows[9].f, rows[9].d, 3)));
}

TEST_CASE("a literal is the constant that the compiler would read") {
  static_assert((0.1_k).known == 0.1 && (14.62_k).known == 14.62 && (1e23_k).known == 1e23 &&
                (.5e-3_k).known == .5e-3);
  static_assert((3.141592653589793238462643383279502884197_k).known == std::numbers::pi);
  static_assert((1.7976931348623157e308_k).known == std::numeric_limits<double>::max());
  static_assert((2.2250738585072014e-308_k).known == std::numeric_limits<double>::min());
  static_assert((9007199254740993.0_k).known == 9007199254740993.0 && (1'000_k).known == 1000);
  static_assert(std::is_same_v<decltype(-2_k) const, decltype(sn::constant<-2>)>);
  static_assert(!std::is_same_v<decltype(f + 1.0_k), decltype(f + 2.0_k)> &&
                std::is_empty_v<decltype(f + 1.0_k)>);
  CHECK(("UNK"_k).known == "UNK");
}

TEST_CASE("result types") {
  static_assert(gives<float>(f * 0.5_k) && gives<float>(f - sn::mean(d)) && gives<double>(f + d));
  static_assert(gives<double>(n - sn::mean(f)) && gives<double>(n + f) && gives<double>(n / n) &&
                gives<double>(sn::sqrt(n)));
  static_assert(gives<std::int64_t>(n * n) && gives<std::int64_t>(sn::abs(n)) &&
                gives<bool>(n < big));
  static_assert(gives<std::int32_t>(sn::where(f > d, n, 0_k)) &&
                gives<std::int64_t>(sn::minimum(n, 5'000'000'000_k)));
  static_assert(gives<std::optional<float>>(gap + f) &&
                gives<float>(sn::fill_missing(gap, sn::mean(gap))));
  CHECK(gives<std::optional<bool>>(word == "a"_k));
}

TEST_CASE("operators, by hand") {
  constexpr auto features = sn::pipeline(
      sn::output<"real">(-(f * 2_k + 1_k) / d), sn::output<"whole">(n * n - n),
      sn::output<"ratio">(n / 2_k), sn::output<"rest">(n % 3_k),
      sn::output<"exact">(n > 16777216.5_k), sn::output<"signs">(n < big),
      sn::output<"logic">((f >= 2_k && !(d != 4_k)) || n <= -7_k), sn::output<"carried">(gap + f),
      sn::output<"chosen">(sn::where(f < 2_k, gap, f)),
      sn::output<"undecided">(sn::where(gap > 0_k, 1_k, 0_k)),
      sn::output<"text">(sn::where(word < "b"_k, "early"_k, word)),
      sn::output<"cut">(sn::cast<std::int8_t>(f * -1.9_k)),
      sn::output<"least">(sn::minimum(sn::sqrt(gap), f)), sn::output<"most">(sn::maximum(n, 0_k)),
      sn::output<"everywhere">(sn::max(f) * 2_k));
  std::vector<record> const rows{
      {1, 2, -7, 0, {}, "a"}, {2, 4, 16777217, ~0ULL, {}, {}}, {3, 8, 5, 5, -1, "c"}};
  auto const table = support::transform_both_ways(sn::fit(features, rows), rows);

  CHECK(to_vector(sn::get<"real">(table)) == std::vector{-1.5, -1.25, -0.875});
  CHECK(to_vector(sn::get<"whole">(table)) == std::vector<std::int64_t>{56, 281474993487872, 20});
  CHECK(to_vector(sn::get<"ratio">(table)) == std::vector{-3.5, 8388608.5, 2.5});
  CHECK(to_vector(sn::get<"rest">(table)) == std::vector<std::int64_t>{2, 2, 2});
  CHECK(to_vector(sn::get<"exact">(table)) == std::vector{false, true, false});
  CHECK(to_vector(sn::get<"signs">(table)) == std::vector{true, true, false});
  CHECK(to_vector(sn::get<"logic">(table)) == std::vector{true, true, false});
  CHECK(!sn::get<"carried">(table)[1].has_value());
  CHECK(to_vector(sn::get<"chosen">(table)) == std::vector<std::optional<float>>{{}, 2, 3});
  CHECK(to_vector(sn::get<"undecided">(table)) ==
        std::vector<std::optional<std::int64_t>>{{}, {}, 0});
  CHECK(to_vector(sn::get<"text">(table)) ==
        std::vector<std::optional<std::string_view>>{"early", {}, "c"});
  CHECK(to_vector(sn::get<"cut">(table)) == std::vector<std::int8_t>{-1, -3, -5});
  CHECK(std::isnan(sn::get<"least">(table)[2].value_or(0)));
  CHECK(to_vector(sn::get<"most">(table)) == std::vector{0, 16777217, 5});
  CHECK(to_vector(sn::get<"everywhere">(table)) == std::vector{6.0, 6.0, 6.0});
}

TEST_CASE("comparisons of one column with a narrow and a wide constant keep their own types") {
  constexpr auto features = sn::pipeline(
      sn::output<"wide">(n > 4'294'967'296_k), sn::output<"narrow">(n > 3_k),
      sn::output<"wide first">(-4'294'967'290_k < n), sn::output<"narrow first">(6_k < n));
  std::vector<record> const rows{{1, 2, 5, 0, {}, "a"}};
  auto const table = support::transform_both_ways(sn::fit(features, rows), rows);

  CHECK(!sn::get<"wide">(table)[0]);
  CHECK(sn::get<"narrow">(table)[0]);
  CHECK(sn::get<"wide first">(table)[0]);
  CHECK(!sn::get<"narrow first">(table)[0]);
}

TEST_CASE("overflow and impossible casts are errors that name the row") {
  constexpr auto features = sn::pipeline(sn::output<"cast">(sn::cast<std::int32_t>(d) + 1_k),
                                         sn::output<"sum">(big + n), sn::output<"rest">(5_k % n),
                                         sn::output<"unread">(sn::cast<std::uint8_t>(gap - 1_k)));
  std::vector<record> rows(100, {0, -2147483648.9, 1, 0, {}, {}});
  auto const fitted = sn::fit(features, rows);
  auto const error_with = [&](record const& bad) {
    rows[70] = bad;
    std::string const in_batch =
        support::error_of([&] { static_cast<void>(fitted.transform(rows)); });
    CHECK(in_batch == "row 70: " + support::error_of([&] { static_cast<void>(fitted(bad)); }));
    CHECK(!fitted.try_serve(bad).has_value());
    return in_batch.substr(8);
  };
  CHECK(sn::get<"cast">(*fitted.try_serve(rows[0])) == -2147483647);
  CHECK(error_with({0, 2147483648.0, 1, 0, {}, {}}) ==
        "cast in add(cast(d), 1): the value does not fit the integer type");
  CHECK(error_with({0, std::nan(""), 1, 0, {}, {}}) ==
        "cast in add(cast(d), 1): the value does not fit the integer type");
  CHECK(error_with({0, 0, 1, 0x7FFFFFFFFFFFFFFF, {}, {}}) ==
        "add in add(big, n): the result does not fit an int64");
  CHECK(error_with({0, 0, 0, 0, {}, {}}) ==
        "remainder in remainder(5, n): the divisor is zero, or does not fit an int64");
}

constexpr auto all_maths(auto x) {
  return sn::pipeline(sn::output<"abs">(sn::abs(x)), sn::output<"sqrt">(sn::sqrt(x)),
                      sn::output<"floor">(sn::floor(x)), sn::output<"ceil">(sn::ceil(x)),
                      sn::output<"round">(sn::round(x)), sn::output<"exp">(sn::exp(x)),
                      sn::output<"expm1">(sn::expm1(x)), sn::output<"log">(sn::log(x)),
                      sn::output<"log1p">(sn::log1p(x)), sn::output<"log2">(sn::log2(x)),
                      sn::output<"log10">(sn::log10(x)), sn::output<"tanh">(sn::tanh(x)),
                      sn::output<"sin">(sn::sin(x)), sn::output<"cos">(sn::cos(x)),
                      sn::output<"tan">(sn::tan(x)), sn::output<"pow">(sn::pow(x, 3_k)),
                      sn::output<"fused">(x * x + x * 0.1_k));
}

template <class T>
void check_maths(auto column) {
  using limits = std::numeric_limits<T>;
  std::vector<T> inputs{0,
                        T{-0.0},
                        1,
                        -1,
                        T{0.5},
                        T{-0.5},
                        T{2.5},
                        T{88.5},
                        -95,
                        T{709.75},
                        -720,
                        limits::max(),
                        limits::lowest(),
                        limits::min(),
                        limits::denorm_min(),
                        limits::infinity(),
                        -limits::infinity(),
                        limits::quiet_NaN()};
  std::mt19937_64 random(3);
  std::normal_distribution<T> normal;
  for (int i = 0; i < 3000; ++i) inputs.push_back(std::ldexp(normal(random), i % 60 - 30));
  for (int i = -800; i < 800; ++i) inputs.push_back(static_cast<T>(i) + normal(random));
  // Angles whose sine or cosine is nearly 0.
  for (long double quarters = 1; quarters < 1e6L; quarters = std::ceil(quarters * 1.1L))
    inputs.push_back(static_cast<T>(quarters * std::numbers::pi_v<long double> / 2));
  std::vector<record> rows;
  rows.reserve(inputs.size());
  for (T const x : inputs) rows.push_back({static_cast<float>(x), x, 0, 0, {}, {}});
  auto const table = support::transform_both_ways(sn::fit(all_maths(column), rows), rows);

  auto const compare = [&](std::string const& name, std::span<T const> got,
                           long double (*exact)(long double)) {
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      auto const wanted = static_cast<T>(exact(inputs[i]));
      T const tolerance = 4 * std::max(limits::epsilon() * std::abs(wanted), limits::denorm_min());
      if (support::identical(got[i], wanted) ||
          (std::isfinite(wanted) && std::abs(got[i] - wanted) <= tolerance))
        continue;
      FAIL_CHECK(name, "(", inputs[i], ") is ", got[i], ", not ", wanted);
    }
  };
  compare("abs", sn::get<"abs">(table), ::fabsl);
  compare("sqrt", sn::get<"sqrt">(table), ::sqrtl);
  compare("floor", sn::get<"floor">(table), ::floorl);
  compare("ceil", sn::get<"ceil">(table), ::ceill);
  compare("round", sn::get<"round">(table), ::nearbyintl);
  compare("exp", sn::get<"exp">(table), ::expl);
  compare("expm1", sn::get<"expm1">(table), ::expm1l);
  compare("log", sn::get<"log">(table), ::logl);
  compare("log1p", sn::get<"log1p">(table), ::log1pl);
  compare("log2", sn::get<"log2">(table), ::log2l);
  compare("log10", sn::get<"log10">(table), ::log10l);
  compare("tanh", sn::get<"tanh">(table), ::tanhl);
  compare("sin", sn::get<"sin">(table), ::sinl);
  compare("cos", sn::get<"cos">(table), ::cosl);
  compare("tan", sn::get<"tan">(table), ::tanl);
  compare("pow", sn::get<"pow">(table), [](long double x) { return x * x * x; });

  // Each operation is rounded by itself: a product is never contracted into the sum.
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    T const volatile square = inputs[i] * inputs[i];
    T const volatile tenth = inputs[i] * static_cast<T>(0.1);
    REQUIRE(support::identical<T>(sn::get<"fused">(table)[i], square + tenth));
  }
}

TEST_CASE("maths is within 4 units in the last place of the C library's, over the whole range") {
  check_maths<float>(f);
  check_maths<double>(d);
}

TEST_CASE("whole logarithms are exact, and zero keeps its sign") {
  constexpr auto features = sn::pipeline(
      sn::output<"ten">(sn::log10(d)), sn::output<"float ten">(sn::log10(sn::cast<float>(d))),
      sn::output<"two">(sn::log2(f)), sn::output<"tanh">(sn::tanh(f)),
      sn::output<"expm1">(sn::expm1(f)), sn::output<"sin">(sn::sin(f)));
  auto const fitted = sn::fit(features, std::vector<record>());
  double power_of_ten = 1;
  for (int power = 0; power <= 22; ++power, power_of_ten *= 10) {
    auto const got = fitted(sn::row(f = std::ldexp(1.0F, -5 * power), d = power_of_ten));
    CHECK(sn::get<"ten">(got) == power);
    CHECK(sn::get<"float ten">(got) == static_cast<float>(power));
    CHECK(sn::get<"two">(got) == static_cast<float>(-5 * power));
  }
  auto const of_zero = fitted(sn::row(f = -0.0F, d = 1.0));
  for (float const each :
       {sn::get<"tanh">(of_zero), sn::get<"expm1">(of_zero), sn::get<"sin">(of_zero)})
    CHECK((each == 0 && std::signbit(each)));
}

TEST_CASE("a power of floats has the C library's signs and special cases") {
  float const infinity = std::numeric_limits<float>::infinity();
  std::vector<float> values{0,      1,     2,          3,           0.5F,     10,
                            1e-45F, 3e38F, 1.0000001F, 0x1p24F - 1, infinity, NAN};
  std::mt19937 random(5);
  for (int i = 0; i < 20; ++i) values.push_back(std::lognormal_distribution<float>(0, 2)(random));
  std::vector<record> rows;
  for (float const base : values) {
    for (float const exponent : values) {
      for (float const sign : {1.0F, -1.0F}) {
        rows.push_back({sign * base, exponent, 0, 0, {}, {}});
        rows.push_back({sign * base, -exponent, 0, 0, {}, {}});
      }
    }
  }
  constexpr auto power = sn::pipeline(sn::output<"pow">(sn::pow(f, sn::cast<float>(d))));
  auto const table = support::transform_both_ways(sn::fit(power, rows), rows);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    auto const wanted = static_cast<float>(::powl(rows[i].f, rows[i].d));
    float const got = sn::get<"pow">(table)[i];
    bool const is_exact =
        !std::isfinite(wanted) || (wanted == std::round(wanted) && std::abs(wanted) < 1e4);
    if (support::identical(got, wanted) || (!is_exact && std::nextafter(got, wanted) == wanted))
      continue;
    FAIL_CHECK("pow(", rows[i].f, ", ", rows[i].d, ") is ", got, ", not ", wanted);
  }
}

TEST_CASE("a remainder by a constant, and the least and greatest of floats") {
  constexpr auto features = sn::pipeline(sn::output<"up">(n % 7_k), sn::output<"down">(n % -7_k),
                                         sn::output<"least">(sn::minimum(f, 1_k)),
                                         sn::output<"most">(sn::maximum(1_k, f)));
  std::vector<record> const rows{
      {0, 0, -9, 0, {}, {}}, {2, 0, 9, 0, {}, {}}, {NAN, 0, 14, 0, {}, {}}};
  auto const table = support::transform_both_ways(sn::fit(features, rows), rows);
  CHECK(to_vector(sn::get<"up">(table)) == std::vector<std::int64_t>{5, 2, 0});
  CHECK(to_vector(sn::get<"down">(table)) == std::vector<std::int64_t>{-2, -5, 0});
  CHECK(to_vector(sn::get<"least">(table).first(2)) == std::vector<float>{0, 1});
  CHECK(to_vector(sn::get<"most">(table).first(2)) == std::vector<float>{1, 2});
  CHECK((std::isnan(sn::get<"least">(table)[2]) && std::isnan(sn::get<"most">(table)[2])));
}

}  // namespace
