#include <support/tables.hpp>

#include <sinter/cache.hpp>
#include <sinter/io/csv.hpp>
#include <sinter/io/csv_writer.hpp>
#include <sinter/stream.hpp>

#include <algorithm>
#include <cmath>
#include <random>
#include <string>
#include <vector>

namespace {

namespace sn = sinter;
namespace st = sinter::stream;
using support::to_vector;
using floats = std::vector<float>;

struct sale {
  BOOST_HANA_DEFINE_STRUCT(sale, (std::string, key), (float, y));
};
using sales = std::vector<sale>;

constexpr auto key = sn::column<"key", std::string_view>;
constexpr auto y = sn::column<"y", float>;
constexpr auto features = sn::pipeline(sn::output<"code">(sn::target_encode(key, sn::labels(y))));

template <class Table>
floats codes_in(Table const& table) {
  return to_vector(sn::get<"code">(table));
}

floats served(sn::fitted<decltype(features)> const& fitted, sales const& rows) {
  floats codes;
  for (sale const& each : rows) codes.push_back(sn::get<"code">(fitted(each)));
  return codes;
}

template <class Key, class Label>
sales made(std::size_t count, Key key_of, Label label_of) {
  sales rows;
  for (std::size_t row = 0; row < count; ++row)
    rows.push_back({std::to_string(key_of(row)), static_cast<float>(label_of(row))});
  return rows;
}

sales noise(std::size_t count, std::size_t keys, unsigned seed) {
  std::mt19937 random(seed);
  return made(count, [&](auto) { return random() % keys; }, [&](auto) { return random() % 2; });
}

double correlation(floats const& codes, sales const& rows) {
  double sums[5]{};
  for (std::size_t row = 0; row < rows.size(); ++row) {
    double const a = codes[row];
    double const b = rows[row].y;
    for (int i = 0; double const term : {a, b, a * a, b * b, a * b}) sums[i++] += term;
  }
  auto const n = static_cast<double>(rows.size());
  return (n * sums[4] - sums[0] * sums[1]) /
         std::sqrt((n * sums[2] - sums[0] * sums[0]) * (n * sums[3] - sums[1] * sums[1]));
}

std::string as_csv(sales const& rows) {
  std::string text = "key,y\n";
  for (sale const& each : rows) text += each.key + ',' + std::to_string(each.y) + '\n';
  return text;
}

TEST_CASE("a new row gets the smoothed mean of its key, and a fitted row that of the other rows") {
  constexpr auto tags = sn::column<"tags", sn::list<std::int32_t>>;
  constexpr auto encoded = sn::pipeline(
      sn::output<"key">(sn::target_encode<{.folds = 4, .smoothing = 1}>(key, sn::labels(y))),
      sn::output<"tags">(sn::target_encode<{.folds = 4, .smoothing = 1}>(tags, sn::labels(y))));
  std::vector<std::string> const keys{"7", "7", "7", "8"};
  std::vector<std::int32_t> const ids{7, 7, 7, 8};
  floats const labels{3, 6, 12, 3};
  auto const source = sn::columns(key = keys, y = labels, tags = sn::matrix(ids, 1));
  auto const [fitted, table] = sn::fit_transform(encoded, source);

  // Each row is a fold of its own. Without the first, the labels' mean is 7: (18 + 7) / 3.
  floats const expected{25.0F / 3, 7, 13.0F / 3, 7};
  CHECK(to_vector(sn::get<"key">(table)) == expected);
  CHECK(sn::get<"tags">(table)[0][0] == expected[0]);
  CHECK(support::bytes_of(fitted.transform(source)) == support::bytes_of(table));

  std::vector<std::string> const asked{"7", "8", "9", "9"};
  auto const later = fitted.transform(sn::columns(key = asked, tags = sn::matrix(ids, 1)));
  CHECK(to_vector(sn::get<"key">(later)) == floats{6.75F, 4.5F, 6, 6});
  static_assert(sn::inputs_of<"key">(encoded) == std::array<std::string_view, 1>{"key"});
}

TEST_CASE("no period in the rows lines up with the folds") {
  for (std::size_t const shops : {2U, 5U, 10U, 25U}) {
    CAPTURE(shops);
    auto const shop_of = [&](std::size_t row) { return row % shops; };
    sales const rows =
        made(200 * shops, shop_of, [&](auto row) { return 100 + 100 * shop_of(row); });
    auto const [fitted, table] = sn::fit_transform(features, rows);
    floats const trained = codes_in(table);
    floats const live = served(fitted, rows);
    float worst = 0;
    for (std::size_t row = 0; row < rows.size(); ++row)
      worst = std::max(worst, std::abs(trained[row] - live[row]));
    CHECK(worst < 0.02F * 100 * static_cast<float>(shops));
  }
}

TEST_CASE("with labels that are noise, no training feature correlates with its label") {
  constexpr std::size_t count = 20'000;
  std::mt19937 random(1);
  auto const coin = [&](auto) { return random() % 2; };
  auto const any_of = [&](std::size_t keys) {
    return [&random, keys](auto) { return random() % keys; };
  };
  sales const cases[] = {noise(count, 10'000, 2),
                         noise(count, 1000, 3),
                         made(count, any_of(2000), [](auto row) { return row % 5 == 0; }),
                         made(count, any_of(2000), [](auto row) { return row < count / 2; }),
                         made(
                             count, [](auto row) { return row / 5; }, coin),
                         made(
                             count, [](auto row) { return row % 1000; }, coin),
                         made(count, [](auto row) { return row; }, coin)};
  for (sales const& rows : cases) {
    CAPTURE(&rows - cases);
    auto const [fitted, table] = sn::fit_transform(features, rows, {.threads = 3});
    CHECK(std::abs(correlation(codes_in(table), rows)) < 0.04);
    CHECK(correlation(served(fitted, rows), rows) > 0.15);
    CHECK(codes_in(fitted.transform(rows)) == codes_in(table));
  }
}

TEST_CASE(
    "the fitted rows are known again from a file, by a loaded copy, and on the way to a file") {
  support::scratch_folder const folder;
  sales const rows = noise(40'000, 20'000, 4);
  auto const [fitted, table] = sn::fit_transform(features, rows);
  auto const loaded = *sn::try_load_bytes(features, fitted.to_bytes());
  auto const file = sn::csv(folder.write("rows.csv", as_csv(rows)));
  CHECK(codes_in(loaded.transform(file)) == codes_in(table));

  loaded.transform(file, sn::to_csv(folder.path("streamed.csv")));
  sn::write(table, sn::to_csv(folder.path("table.csv")));
  CHECK((support::read_file(folder.path("streamed.csv")) ==
         support::read_file(folder.path("table.csv"))));
  CHECK(codes_in(fitted.transform(sn::new_rows(file))) == served(fitted, rows));
}

TEST_CASE("any other source is new rows") {
  support::scratch_folder const folder;
  sales const rows = noise(20'000, 5000, 5);
  auto const fitted = sn::fit(features, rows);
  std::vector<sales> others(5, rows);
  others[0].back().y = 1 - rows.back().y;
  others[1].pop_back();
  others[2].insert(others[2].end(), rows.begin(), rows.end());
  std::swap(others[3][100], others[3][19'000]);
  others[4][0].key = "another";
  for (sales const& other : others) {
    CHECK(codes_in(fitted.transform(other)) == served(fitted, other));
    auto const file = sn::csv(folder.write("other.csv", as_csv(other)));
    CHECK(codes_in(fitted.transform(file)) == served(fitted, other));
  }

  sales const few{{"1", 0}, {"2", 0}};
  for (std::string const text : {"key\n1\n2\n", "key,y\n1,\n2,unknown\n"})
    CHECK(codes_in(fitted.transform(sn::csv(folder.write("few.csv", text)))) ==
          served(fitted, few));
}

TEST_CASE("rows that were fitted in parts are known again, in any order of whole parts") {
  support::scratch_folder const folder;
  sales const rows = noise(20'000, 8000, 6);
  // The first part is also the start of the second.
  std::vector<sales> const parts{{rows.begin(), rows.begin() + 3},
                                 {rows.begin(), rows.begin() + 17'000},
                                 {rows.begin() + 17'000, rows.end()}};
  std::vector<std::string> paths;
  sn::state<decltype(features)> whole;
  for (sales const& part : parts) {
    paths.push_back(folder.write(std::to_string(paths.size()) + ".csv", as_csv(part)));
    whole = sn::merge(std::move(whole),
                      sn::load_state_bytes(features, sn::accumulate(features, part).to_bytes()));
  }
  auto const fitted = sn::fit(features, whole);
  floats const second = codes_in(fitted.transform(parts[1]));
  floats third = codes_in(fitted.transform(parts[2]));
  CHECK(std::abs(correlation(second, parts[1])) < 0.04);
  CHECK(std::abs(correlation(third, parts[2])) < 0.08);

  third.insert(third.end(), second.begin(), second.end());
  CHECK(codes_in(fitted.transform(sn::csv({paths[2], paths[1]}))) == third);
  auto const cached = sn::fit_cached(features, sn::csv(paths), folder.path("cache")).fitted;
  CHECK(codes_in(cached.transform(sn::csv({paths[2], paths[1]}))) == third);
}

TEST_CASE("a stream of fitted rows gives what fit_transform gives, however it is shuffled") {
  sales const rows = noise(3000, 1000, 7);
  auto const [train, validation] = st::split(st::from_range(rows), 0.2);
  auto const [fitted, table] = sn::fit_transform(features, train);
  floats expected = codes_in(table);
  auto const marked = st::fitted_rows(train, fitted);

  floats by_row;
  for (auto const& row : marked | st::transform(fitted)) by_row.push_back(sn::get<"code">(row));
  CHECK(by_row == expected);
  CHECK(codes_in(fitted.transform(marked)) == expected);

  floats by_batch;
  for (auto const& batch :
       marked | st::shuffle(500) | st::batch(32) | st::transform(fitted, {.threads = 2})) {
    for (float const code : sn::get<"code">(batch)) by_batch.push_back(code);
  }
  CHECK(by_batch != expected);
  std::ranges::sort(by_batch);
  std::ranges::sort(expected);
  CHECK(by_batch == expected);

  auto const as_new = train | st::batch(10'000) | st::transform(fitted, sn::new_rows);
  CHECK(codes_in(*as_new.begin()) == served(fitted, train | st::to_vector()));
  CHECK(support::error_of([&, held_out = validation, known = &fitted] {
          st::fitted_rows(held_out, *known);
        }).starts_with("fitted_rows: these are not the keys and labels"));
}

}  // namespace
