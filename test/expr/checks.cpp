#include <support/tables.hpp>

namespace {

namespace sn = sinter;
using namespace sinter::literals;
using namespace std::string_view_literals;
using support::error_of;

constexpr auto x = sn::column<"x", double>;
constexpr auto y = sn::column<"y", std::optional<double>>;
constexpr auto label = sn::column<"label", std::int32_t>;

std::size_t label_calls = 0;
constexpr auto count_label = [](std::int32_t value) {
  ++label_calls;
  return value;
};

constexpr auto x_is_small = sn::check<"x is small">(x < 100_k);
constexpr auto y_is_positive = sn::check<"y is positive">(y > 0_k);
constexpr auto features =
    sn::pipeline(sn::output<"doubled">(sn::after(x, x_is_small, y_is_positive) * 2_k),
                 sn::output<"centred">(
                     x - sn::mean(sn::after(label, sn::check<"label is a flag">(label <= 1_k)))),
                 sn::output<"label">(sn::apply<"count_label">(count_label, label) + y));

struct data {
  std::vector<double> xs{1, 2, 3};
  std::vector<std::optional<double>> ys{1, {}, 1};
  std::vector<std::int32_t> labels{0, 1, 1};

  [[nodiscard]] auto source() const { return sn::columns(x = xs, y = ys, label = labels); }
};

TEST_CASE("inputs_of ignores control edges unless asked") {
  static_assert(sn::inputs_of<"doubled">(features) == std::array{"x"sv});
  static_assert(sn::inputs_of<"doubled", sn::controls::included>(features) ==
                std::array{"x"sv, "y"sv});
  static_assert(sn::inputs_of<"centred">(features) == std::array{"x"sv},
                "the mean is a constant once fitted");
  static_assert(sn::inputs_of<"label", "centred">(sn::plan(features)) ==
                std::array{"label"sv, "x"sv, "y"sv});
  static_assert(sn::inputs_of(features).size() == 3);
  static_assert(sn::inputs_of<"one">(sn::pipeline(sn::output<"one">(1_k))).empty());
  CHECK(sn::fit_inputs_of(features) == std::array{"label"sv});
}

TEST_CASE("fit, transform and the row path obey checks, which name themselves and the row") {
  data bad;
  bad.ys[2] = -1;
  auto const fitted = sn::fit(features, bad.source());  // no statistic comes after y's check
  CHECK(error_of([&] { static_cast<void>(fitted.transform(bad.source())); }) ==
        "row 2: check 'y is positive' failed");
  CHECK(fitted.transform(data{}.source()).size() == 3);

  CHECK(fitted.try_serve(sn::row(x = 100.0, y = 1.0, label = 7)).error().culprit() == "x is small");
  CHECK(error_of([&] { static_cast<void>(fitted(sn::row(x = 1.0, y = 0.0, label = 7))); }) ==
        "check 'y is positive' failed");

  bad.labels[1] = 2;
  CHECK(error_of([&] { static_cast<void>(sn::fit(features, bad.source())); }) ==
        "row 1: check 'label is a flag' failed");
}

TEST_CASE("a check guards the work behind it, and delays it to the phase that the check needs") {
  constexpr auto index = sn::after(label, sn::check<"in range">(label >= 0_k));
  constexpr auto guarded =
      sn::apply<"guarded">([](std::int32_t value) { return REQUIRE(value >= 0), value; }, index);
  data bad;
  bad.labels[2] = -1;
  CHECK(error_of([&] { static_cast<void>(sn::analyze(bad.source(), sn::sum(guarded))); }) ==
        "row 2: check 'in range' failed");
  static_assert(
      sn::phase_count(sn::sum(sn::after(x, sn::check<"typical">(x < sn::mean(x) * 10_k)))) == 2);
}

TEST_CASE("select serves some outputs from the same file, and does nothing for the rest") {
  data rows;
  support::scratch_folder const folder;
  sn::fit(features, rows.source()).save(folder.path("saved"));

  constexpr auto some = sn::select<"centred", "doubled">(features);
  static_assert(!sn::view(some).has_node("y") && !sn::view(some).has_node("y is positive"));
  static_assert(sn::view(some).has_node("x is small") &&
                sn::table<decltype(some)>::schema.size() == 2);
  auto const served = sn::load(some, folder.path("saved"));

  label_calls = 0;
  support::counting_source const source{rows.source()};
  auto const table = served.transform(source);
  CHECK(source.scans == std::vector<std::string>{"x"});
  CHECK(label_calls == 0);
  CHECK(sn::get<"centred">(table)[2] == doctest::Approx(3 - 2.0 / 3));
  CHECK(sn::get<"doubled">(served(sn::row(x = 4.0))) == 8);
  CHECK(served.try_serve(sn::row(x = 400.0)).error().culprit() == "x is small");

  // With y among the inputs, its check stays.
  static_assert(sn::view(sn::select<"doubled", "label">(features)).has_node("y is positive"));
}

}  // namespace
