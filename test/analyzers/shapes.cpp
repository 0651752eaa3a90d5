// Covariance, principal axes and Tukey's distribution. Expected values are from NumPy and SciPy;
// Tukey's by numerical integration and least squares.

#include <support/laws.hpp>

#include <sinter/analyzers/pca.hpp>
#include <sinter/mappers/gaussian.hpp>

namespace {

namespace sn = sinter;
using doubles = std::vector<double>;

constexpr support::nearly_equal close{1e-6};
constexpr auto x = sn::column<"x", double>;
constexpr auto point = sn::column<"point", sn::vec<double>>;

constexpr auto axes = sn::pca<{.output_dim = 2}>(point);
constexpr auto projection = sn::pipeline(
    sn::output<"projected">(sn::project(point - sn::mean<{.elementwise = true}>(point), axes)),
    sn::keep(sn::covariance(point)));

TEST_CASE("covariance and principal axes do not depend on a large mean") {
  for (double const shift : {0.0, 1e9}) {
    doubles values{2, 0, 1, 0, 1, 3, 4, 5, 2, 1, 1, 1, 3, 8, 0};
    for (double& value : values) value += shift;
    auto const [fitted, table] =
        sn::fit_transform(projection, sn::columns(point = sn::matrix(values, 3)));
    CHECK(close(fitted.value(sn::covariance(point)).values,
                doubles{2, 3, -0.6, 3, 9.2, -1.4, -0.6, -1.4, 1.04}));
    CHECK(close(fitted.value(axes).values, doubles{0.33749105, 0.80531849, 0.92793436, -0.37165609,
                                                   -0.15823277, -0.46188081}));
    CHECK(
        close(support::to_vector(sn::get<"projected">(table)[0]), doubles{-2.72050999, 1.2997206}));

    sn::workspace memory;
    auto const served = fitted(sn::row(point = std::span(values).first(3)), memory);
    CHECK(support::identical(sn::get<"projected">(served), sn::get<"projected">(table)[0]));
  }
}

TEST_CASE("a row with NaN is left out of a covariance, and too few positions are an error") {
  doubles const values{1, 2, NAN, 100, 3, 6};
  auto const fit = [&](std::size_t width) {
    return sn::fit(projection, sn::columns(point = sn::matrix(values, width)));
  };
  CHECK(fit(2).value(sn::covariance(point)).values == doubles{1, 2, 2, 4});
  CHECK(support::error_of([&] { fit(1); }) ==
        "pca(point): .output_dim is more than the 1 values in each row");
}

constexpr auto gaussian = sn::pipeline(sn::output<"x">(sn::scale_to_gaussian(x)));

TEST_CASE("Tukey's distribution is fitted to the L-moments") {
  doubles const values{-40, -3, -1.5, -1, -0.5, 0, 0.2, 0.5, 1, 1.5, 2, 4, 9, 90};
  auto const [fitted, table] = sn::fit_transform(gaussian, sn::columns(x = values));
  CHECK(close(fitted.value(sn::tukey_h_params(x)), std::array{0.81997094, 0.91148455}));
  CHECK(close(fitted.value(sn::tukey_scale(x)), 1.64648801));
  CHECK(close(fitted.value(sn::tukey_location(x)), 0.67067566));
  auto const scaled = sn::get<"x">(table);
  CHECK(close(doubles{scaled[0], scaled[8], scaled[13]},
              doubles{-2.38734631, 0.19652637, 2.58448497}));
  CHECK(sn::get<"x">(fitted(sn::row(x = 90.0))) == scaled[13]);
}

TEST_CASE("light tails give the z-score, and a constant column is only shifted") {
  doubles const even{1, 2, 3, 4, 5};
  CHECK(close(sn::get<"x">(sn::fit(gaussian, sn::columns(x = even))(sn::row(x = 5.0))),
              std::sqrt(2.0)));
  doubles const same(9, 14.62);
  auto const fitted = sn::fit(gaussian, sn::columns(x = same));
  CHECK(fitted.value(sn::tukey_scale(x)) == 1);
  CHECK(close(sn::get<"x">(fitted(sn::row(x = 15.62))), 1.0));
}

TEST_CASE("beyond the exact limit, Tukey's statistics stay within 0.002 of the sample's") {
  std::mt19937_64 random(3);
  doubles values(300'000);
  for (double& value : values) {
    double const z = std::normal_distribution<double>{}(random);
    value = 5 + 2 * z * std::exp((z < 0 ? 0.1 : 0.6) * z * z / 2);
  }
  for (bool const sorted : {false, true}) {
    sn::detail::ranked_values<double> all;
    for (double const value : values) all.push_back({value, 1});
    sn::detail::sort_by_value(all);
    for (std::size_t i = 0; sorted && i < all.size(); ++i) values[i] = all[i].value;
    sn::detail::tukey_fit const exact(all);
    CHECK(support::nearly_equal{0.03}(exact.tails, std::array{0.1, 0.6}));

    auto const fitted = sn::fit(gaussian, sn::columns(x = values));
    CHECK(std::abs(fitted.value(sn::tukey_h_params(x))[0] - exact.tails[0]) < 0.002);
    CHECK(std::abs(fitted.value(sn::tukey_h_params(x))[1] - exact.tails[1]) < 0.002);
    CHECK(std::abs(fitted.value(sn::tukey_scale(x)) / exact.scale - 1) < 0.002);
    CHECK(std::abs(fitted.value(sn::tukey_location(x)) - exact.location) < 0.002 * exact.scale);
  }
}

TEST_CASE("any split of a covariance merges to the whole") {
  std::mt19937_64 random(4);
  doubles values(3000);
  for (double& value : values) value = std::lognormal_distribution<double>{}(random);
  std::vector<sn::vec<double>> rows;
  for (std::size_t i = 0; i < values.size(); i += 3) rows.emplace_back(&values[i], 3);
  auto const same = [](auto const& a, auto const& b) { return close(a.values, b.values); };
  support::check_laws_by(same, sn::covariance(point), rows);
  support::check_laws_by(same, axes, rows);
}

}  // namespace
