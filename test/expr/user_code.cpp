#include <support/tables.hpp>

#include <map>

namespace {

namespace sn = sinter;
using namespace sinter::literals;
using support::to_vector;

constexpr auto x = sn::column<"x", std::optional<double>>;
constexpr auto weight = sn::column<"weight", float>;
constexpr auto email = sn::column<"email", std::string_view>;

struct record {
  BOOST_HANA_DEFINE_STRUCT(record, (std::optional<double>, x), (float, weight),
                           (std::string, email));
};

std::vector<record> sample() {
  return {{1, 1, "a@x.org"}, {{}, 5, "nobody"}, {4, 2, "b@y.org"}, {9, std::nanf(""), "c@x.org"}};
}

struct weighted_mean {
  static constexpr std::string_view name = "weighted_mean";
  static constexpr int version = 1;
  using State = std::pair<double, double>;

  static void add(State& state, std::span<double const> values, std::span<float const> weights) {
    for (std::size_t i = 0; i < values.size(); ++i)
      merge(state, {values[i] * weights[i], weights[i]});
  }
  static void merge(State& into, State const& from) {
    into = {into.first + from.first, into.second + from.second};
  }
  static double extract(State const& state) {
    if (state.second == 0) throw sn::undefined_statistic("the weights add up to 0");
    return state.first / state.second;
  }
};

struct longest {
  static constexpr std::string_view name = "longest";
  static constexpr int version = 1;
  using State = std::string;

  static void add(State& state, std::span<std::string_view const> texts) {
    for (std::string_view const text : texts) merge(state, std::string(text));
  }
  static void merge(State& into, State const& from) {
    into = from.size() > into.size() ? from : into;
  }
  static std::string extract(State const& state) { return state; }
};

constexpr auto domain = [](std::string_view address) -> std::optional<std::string_view> {
  std::size_t const at = address.find('@');
  return at == std::string_view::npos ? std::nullopt : std::optional(address.substr(at + 1));
};

TEST_CASE("apply skips missing rows, unless the function asks for them") {
  constexpr auto strict = [](double value, float factor) {
    REQUIRE(value != 0);
    return value * factor;
  };
  constexpr auto features =
      sn::pipeline(sn::output<"strict">(sn::apply<"scale">(strict, x, 0.5_k)),
                   sn::output<"sees">(
                       sn::apply<"absent">([](std::optional<double> value) { return !value; }, x)),
                   sn::output<"generic">(
                       sn::apply<"plus", 2>([](auto a, auto b) { return a + b; }, x, sn::max(x))),
                   sn::output<"domain">(sn::apply<"domain">(domain, email)),
                   sn::output<"share">(sn::apply<"share">(
                       [](std::string_view text, auto const& all) {
                         return all.counts()[0] + (text == "nobody" ? 10 : 0);
                       },
                       email, sn::vocabulary(sn::apply<"domain">(domain, email)))));
  auto const rows = sample();
  auto const table = support::transform_both_ways(sn::fit(features, rows), rows);
  CHECK(to_vector(sn::get<"strict">(table)) == std::vector<std::optional<double>>{0.5, {}, 2, 4.5});
  CHECK(to_vector(sn::get<"sees">(table)) == std::vector{false, true, false, false});
  CHECK(to_vector(sn::get<"generic">(table)) == std::vector<std::optional<double>>{10, {}, 13, 18});
  CHECK(to_vector(sn::get<"domain">(table)) ==
        std::vector<std::optional<std::string_view>>{"x.org", {}, "y.org", "x.org"});
  CHECK(to_vector(sn::get<"share">(table)) == std::vector<std::int64_t>{2, 12, 2, 2});
}

TEST_CASE("a combiner sees only rows in which every input is usable") {
  auto rows = sample();
  auto const [mean, text] =
      sn::analyze(rows, sn::combine<weighted_mean>(x, weight), sn::combine<longest>(email));
  CHECK(mean == 3);  // (1 * 1 + 4 * 2) / 3
  CHECK(text == "a@x.org");

  rows.clear();
  CHECK(support::error_of([&] {
          static_cast<void>(sn::analyze(rows, sn::combine<weighted_mean>(x, weight)));
        }) == "weighted_mean(x, weight): the weights add up to 0");
}

TEST_CASE("params and users' statistics are saved with the fit") {
  static constexpr auto shift = sn::param<"shift", double>;
  static constexpr auto fallback = sn::param<"fallback", std::string>;
  static constexpr auto edges = sn::param<"edges", std::vector<double>>;
  constexpr auto features = sn::pipeline(
      sn::output<"centred">(x - sn::mean(x + shift)),
      sn::output<"bucket">(sn::apply_buckets(x, edges)),
      sn::output<"domain">(sn::fill_missing(sn::apply<"domain">(domain, email), fallback)),
      sn::output<"is_longest">(email == sn::combine<longest>(email)));
  auto const rows = sample();
  support::scratch_folder const folder;
  sn::fit(features, rows,
          sn::params(fallback = std::string(40, '?'), shift = 1.0F / 4, edges = {2, 5}),
          {.threads = 1})
      .save(folder.path("saved"));

  auto const loaded = sn::load(features, folder.path("saved"));
  auto const table = support::transform_both_ways(loaded, rows);
  CHECK(loaded.value(shift) == 0.25);
  CHECK(sn::get<"centred">(table)[0].value_or(0) == doctest::Approx(1 - 14.0 / 3 - 0.25));
  CHECK(to_vector(sn::get<"bucket">(table)) == std::vector<std::optional<int>>{0, {}, 1, 2});
  CHECK(sn::get<"domain">(table)[1] == std::string(40, '?'));
  CHECK(to_vector(sn::get<"is_longest">(table)) == std::vector{true, false, false, false});

  CHECK(support::error_of([&] {
          static_cast<void>(
              sn::fit(features, rows, sn::params(fallback = "", shift = 0, edges = {5, 2})));
        }) == "thresholds(edges): the boundaries must ascend and hold no NaN");
  CHECK(std::get<0>(sn::analyze(rows, sn::params(shift = 1), sn::max(x + shift))) == 10);
}

}  // namespace
