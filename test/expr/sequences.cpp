// Lists, vecs and time points as cells.

#include <support/tables.hpp>

#include <sinter/stream.hpp>

#include <numeric>

namespace {

namespace sn = sinter;
using namespace sinter::literals;
using namespace std::chrono_literals;
using floats = std::vector<float>;
using strings = std::vector<std::string_view>;

constexpr auto prices = sn::column<"prices", sn::list<float>>;
constexpr auto tags = sn::column<"tags", std::optional<sn::list<std::string_view>>>;
constexpr auto point = sn::column<"point", sn::vec<std::int32_t>>;
constexpr auto rate = sn::column<"rate", std::optional<float>>;

struct basket {
  BOOST_HANA_DEFINE_STRUCT(basket, (floats, prices),
                           (std::optional<std::vector<std::string>>, tags),
                           (std::vector<std::int32_t>, point), (std::optional<float>, rate));
};

std::vector<basket> baskets() {
  return {{{1, 2}, {{"b", "a", "b"}}, {1, 10}, 2},
          {{}, std::nullopt, {2, 20}, 3},
          {{NAN, 6}, {{"c", "a"}}, {3, 30}, std::nullopt}};
}

constexpr auto total = [](std::span<float const> all) {
  return std::accumulate(all.begin(), all.end(), 0.0F);
};
constexpr auto length = [](std::string_view tag) { return tag.size(); };

constexpr auto definition = sn::pipeline(
    sn::output<"centred">(sn::fill_missing(prices, 0_k) - sn::mean(prices)),
    sn::output<"taxed">(sn::log1p(prices) * rate), sn::output<"tags">(tags),
    sn::output<"ids">(sn::compute_and_apply_vocabulary(tags)),
    sn::output<"filled">(sn::fill_missing(tags, "?"_k)), sn::output<"square">(point* point),
    sn::output<"big">(point > 2_k), sn::output<"total">(sn::apply<"total">(total, prices)),
    sn::output<"lengths">(sn::apply<"length">(length, tags)),
    sn::keep(sn::size(prices), sn::sum(point)));
struct features : decltype(definition) {};

TEST_CASE("analyzers pool the items, and row work keeps the structure") {
  auto const fitted = sn::fit(features{}, baskets());
  CHECK(fitted.value(sn::mean(prices)) == 3);
  CHECK(fitted.value(sn::size(prices)) == 3);
  CHECK(fitted.value(sn::sum(point)) == 66);

  auto const table = support::transform_both_ways(fitted, baskets());
  CHECK(support::to_vector(sn::get<"centred">(table)[0]) == floats{-2, -1});
  CHECK(sn::get<"centred">(table)[1].empty());
  CHECK(support::to_vector(sn::get<"centred">(table)[2]) == floats{-3, 3});
  CHECK((*sn::get<"taxed">(table)[0])[1] == doctest::Approx(2 * std::log(3)));
  CHECK(!sn::get<"taxed">(table)[2].has_value());
  CHECK(support::to_vector(*sn::get<"tags">(table)[2]) == strings{"c", "a"});
  CHECK(support::to_vector(*sn::get<"ids">(table)[0]) == std::vector{0, 1, 0});
  CHECK(!sn::get<"ids">(table)[1].has_value());
  CHECK(sn::get<"filled">(table)[1].empty());
  CHECK(support::to_vector(sn::get<"square">(table)[2]) == std::vector<std::int64_t>{9, 900});
  CHECK(support::to_vector(sn::get<"big">(table)[0]) == std::vector{false, true});
  CHECK(sn::get<"total">(table)[0] == 3);
  CHECK(sn::get<"lengths">(table)[0]->size() == 3);
  static_assert(std::same_as<decltype(sn::get<"square">(table)[0]), sn::vec<std::int64_t>>);
}

TEST_CASE("lists cross tiles, chunks and threads, and a table of them is a source") {
  std::vector<basket> many(40'000);
  for (std::size_t row = 0; row < many.size(); ++row) {
    auto const number = static_cast<std::int32_t>(row);
    many[row] = {floats(row == 7 ? 20'000 : row % 40, 0.5F), std::nullopt, {number, 1}, 1};
    if (row % 3 != 0) many[row].tags.emplace(row % 4, std::to_string(row % 100));
  }
  auto const fitted = sn::fit(features{}, many, {.threads = 3});
  CHECK(fitted.value(sn::size(prices)) == 1000 * (39 * 40 / 2) + 20'000 - 7);
  auto const table = support::transform_both_ways(fitted, many);
  CHECK((support::bytes_of(fitted.transform(many, {.threads = 1})) == support::bytes_of(table)));

  auto const [count] = sn::analyze(table, sn::size(tags));
  CHECK(count == std::accumulate(many.begin(), many.end(), 0L, [](long sum, basket const& each) {
          return sum + (each.tags ? std::ssize(*each.tags) : 0);
        }));
}

TEST_CASE("a stream's rows own their lists") {
  auto const fitted = sn::fit(features{}, baskets());
  auto const rows = support::to_vector(sn::stream::rows(baskets()) | sn::stream::transform(fitted));
  CHECK(sn::get<"centred">(rows[2]) == floats{-3, 3});
  CHECK(sn::get<"tags">(rows[2]) == std::vector<std::string>{"c", "a"});
  CHECK(!sn::get<"ids">(rows[1]).has_value());
}

TEST_CASE("lists come from ranges of ranges, a matrix, or one row's values") {
  constexpr auto sums = sn::pipeline(sn::output<"sum">(prices + point));
  std::vector<floats> const lists{{1, 2}, {3, 4}};
  std::vector<std::int32_t> const flat{10, 20, 30, 40};
  auto const [fitted, table] =
      sn::fit_transform(sums, sn::columns(prices = lists, point = sn::matrix(flat, 2)));
  CHECK(support::to_vector(sn::get<"sum">(table)[1]) == std::vector{33.0, 44.0});

  sn::workspace memory;
  std::array<std::int16_t, 2> const narrow{5, 6};
  auto const served = fitted(sn::row(prices = lists[0], point = narrow), memory);
  CHECK(support::to_vector(sn::get<"sum">(served)) == std::vector{6.0, 8.0});
  CHECK(fitted.try_serve(sn::row(prices = lists[0], point = flat), memory).error().cause() ==
        "the operands have different numbers of values, or not as many as were fitted");
  CHECK(support::error_of([&] { static_cast<void>(sn::matrix(flat, 3)); }) ==
        "a matrix of 4 values cannot have rows of 3");
}

TEST_CASE("one condition chooses between whole lists") {
  constexpr auto others = sn::column<"others", sn::list<float>>;
  constexpr auto chosen =
      sn::pipeline(sn::output<"x">(sn::where(sn::is_missing(rate), prices, others)));
  std::vector<floats> const first{{1, 2}, {3}};
  std::vector<floats> const second{{}, {4, 5, 6}};
  std::vector<std::optional<float>> const rates{std::nullopt, 1};
  auto const [fitted, table] =
      sn::fit_transform(chosen, sn::columns(prices = first, others = second, rate = rates));
  CHECK(support::to_vector(sn::get<"x">(table)[0]) == first[0]);
  CHECK(support::to_vector(sn::get<"x">(table)[1]) == second[1]);
}

TEST_CASE("a vec keeps one width") {
  std::vector<basket> data = baskets();
  data[2].point.push_back(0);
  CHECK(support::error_of([&] { static_cast<void>(sn::fit(features{}, data)); }) ==
        "row 2, column 'point': it has 3 values where another row has 2; declare the column as a "
        "list to allow that");
}

TEST_CASE("time points are compared, chosen and filled") {
  struct event {
    BOOST_HANA_DEFINE_STRUCT(event, (std::chrono::sys_days, start),
                             (std::optional<std::chrono::sys_seconds>, end));
  };
  constexpr auto start = sn::column<"start", std::chrono::sys_days>;
  constexpr auto end = sn::column<"end", std::optional<std::chrono::sys_seconds>>;
  constexpr std::chrono::sys_days day = 2020y / 2 / 29;
  std::vector<event> const events{{day, day + 1h}, {day, std::nullopt}};

  auto const fitted =
      sn::fit(sn::pipeline(sn::output<"end">(sn::fill_missing(end, start)),
                           sn::output<"later">(end > start), sn::keep(sn::size(end))),
              events);
  auto const table = support::transform_both_ways(fitted, events);
  CHECK((sn::get<"end">(table)[0] == day + 1h && sn::get<"end">(table)[1] == day));
  CHECK(sn::get<"later">(table)[0] == true);
  CHECK(fitted.value(sn::size(end)) == 1);
}

TEST_CASE("lists that lie end to end give what others do, and a failure still names its row") {
  static constexpr auto others = sn::column<"others", std::optional<sn::list<float>>>;
  constexpr auto work =
      sn::pipeline(sn::output<"whole">(sn::cast<std::int16_t>(others)), sn::keep(sn::sum(others)));
  floats flat(30'000);
  std::iota(flat.begin(), flat.end(), 0.0F);
  std::vector<std::optional<sn::list<float>>> rows;
  double total_by_hand = 0;
  for (std::size_t row = 0, first = 0; first + 10 < flat.size(); ++row) {
    first += row % 200 == 199 ? 1 : 0;
    rows.emplace_back();
    if (row % 7 == 0) continue;
    rows.back().emplace(&flat[first], row % 9);
    for (std::size_t i = 0; i < row % 9; ++i) total_by_hand += static_cast<double>(first++);
  }
  auto const source = sn::columns(others = rows);
  auto const [fitted, table] = sn::fit_transform(work, source);
  CHECK(fitted.value(sn::sum(others)) == total_by_hand);
  for (std::size_t row = 0; row < rows.size(); ++row) {
    auto const got = sn::get<"whole">(table)[row];
    REQUIRE(got.has_value() == rows[row].has_value());
    REQUIRE((!got || std::ranges::equal(*got, *rows[row])));
  }

  flat[static_cast<std::size_t>((*rows[100])[0])] = NAN;
  CHECK(support::error_of([&] { static_cast<void>(sn::fit_transform(work, source)); }) ==
        "row 100: cast in cast(others): the value does not fit the integer type");
}

}  // namespace
