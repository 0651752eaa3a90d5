#include <support/tables.hpp>

#include <deque>
#include <numeric>

namespace {

namespace sn = sinter;
using namespace sinter::literals;
using support::error_of;
using support::to_vector;

constexpr auto n = sn::column<"n", std::int64_t>;
constexpr auto name = sn::column<"name", std::optional<std::string_view>>;
constexpr auto features = sn::pipeline(sn::output<"n">(n + sn::max(n)), sn::output<"name">(name));
using names = std::vector<std::optional<std::string_view>>;

struct person {
  BOOST_HANA_DEFINE_STRUCT(person, (std::vector<int>, unrelated), (std::string, name),
                           (long long, n));
};

TEST_CASE("columns take any random-access range whose values fit exactly") {
  std::deque<std::uint8_t> const small{1, 200};
  std::array const literals{"Ada", ""};
  auto const table = sn::fit_transform(features, sn::columns(name = literals, n = small)).second;
  CHECK(to_vector(sn::get<"n">(table)) == std::vector<std::int64_t>{201, 400});
  CHECK(to_vector(sn::get<"name">(table)) == names{"Ada", ""});
  static_assert(std::ranges::random_access_range<decltype(sn::get<"name">(table))>);
}

TEST_CASE("a table owns its strings, and is a source, even for itself") {
  std::vector<person> people{{{}, std::string(50, 'a'), 1}, {{}, "b", 2}};
  auto [fitted, table] = sn::fit_transform(features, people);
  CHECK(sn::get<"n">(fitted(people[1])) == 4);
  people = {};

  fitted.transform(table, table);
  CHECK(to_vector(sn::get<"n">(table)) == std::vector<std::int64_t>{5, 6});
  CHECK(to_vector(sn::get<"name">(table)) == names{std::string(50, 'a'), "b"});
  CHECK(std::get<0>(sn::analyze(table, sn::sum(n))) == 11);

  fitted.transform(people, table);
  CHECK(sn::get<"name">(table).empty());
  sn::table<decltype(features)> const never_filled;
  CHECK((sn::get<"n">(never_filled).empty() && fitted.transform(never_filled).empty()));
}

TEST_CASE("columns that share one buffer survive a move, and refills of any size") {
  constexpr auto sums =
      sn::pipeline(sn::output<"a">(n), sn::output<"b">(n + 1_k), sn::output<"c">(n + 2_k));
  std::vector<std::int64_t> values(400'000);
  std::iota(values.begin(), values.end(), 0);
  auto const fitted = sn::fit(sums, sn::columns());
  sn::table<decltype(sums)> table;
  for (std::size_t const rows : {200'000U, 10U, 240'001U, 400'000U}) {
    auto refilled = std::move(table);
    fitted.transform(sn::columns(n = std::span(values).first(rows)), refilled, {.threads = 2});
    table = std::move(refilled);
    REQUIRE(table.size() == rows);
    std::size_t right = 0;
    for (std::size_t row = 0; row < rows; ++row) {
      right += sn::get<"a">(table)[row] == values[row] &&
                       sn::get<"b">(table)[row] == values[row] + 1 &&
                       sn::get<"c">(table)[row] == values[row] + 2
                   ? 1U
                   : 0U;
    }
    CHECK(right == rows);
  }
}

TEST_CASE("bad columns are errors that name the column") {
  std::vector<std::optional<std::int64_t>> numbers(20'000, 1);
  std::vector<std::string> texts(19'999);
  CHECK(error_of([&] { sn::columns(n = numbers, name = texts); }) ==
        "columns differ in length: 'n' has 20000 rows and 'name' has 19999");

  numbers[17'000].reset();
  CHECK(error_of([&] { static_cast<void>(sn::fit(features, sn::columns(n = numbers))); }) ==
        "row 17000, column 'n': the value is missing; declare the column as std::optional to allow "
        "that");
}

/// Loses a row each time it is opened.
struct shrinking_source {
  mutable std::span<std::int64_t const> values;

  [[nodiscard]] std::unique_ptr<sn::scan> open(std::span<sn::column_spec const> wanted) const {
    values = values.subspan(1);
    return sn::columns(n = values).open(wanted);
  }
};

TEST_CASE("a source that changes size between passes is an error") {
  std::vector<std::int64_t> const values{1, 2, 3, 4};
  CHECK(error_of([&] {
          static_cast<void>(sn::analyze(shrinking_source{values}, sn::max(n + sn::max(n))));
        }) == "the source changed between passes: it had 3 rows, and then 2");
}

TEST_CASE("a fitted pipeline can be a member, and be moved") {
  struct service {
    sn::fitted<decltype(features)> fitted;
  };
  std::vector<person> const people{{{}, "a", 7}};
  service first{sn::fit(features, people)};
  service const second = std::move(first);
  CHECK(second.fitted.value(sn::max(n)) == 7);
}

}  // namespace
