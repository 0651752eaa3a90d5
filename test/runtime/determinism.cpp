#include <support/mixed.hpp>

#include <sinter/io/csv.hpp>

namespace {

using namespace support::mixed;
using support::bytes_of;

TEST_CASE("the same bits for any thread count, executor, plan, source and path") {
  std::vector<record> const data = rows(3 * sn::chunk_rows + 1001);
  auto const fitted = sn::fit(features{}, data, {.threads = 1});
  std::string const expected = bytes_of(support::transform_both_ways(fitted, data));

  for (std::size_t const threads : {2U, 3U, 16U}) {
    CAPTURE(threads);
    CHECK((bytes_of(sn::fit_transform(features{}, data, {.threads = threads}).second) == expected));
  }

  auto const backwards = [](std::size_t count, std::function<void(std::size_t)> const& task) {
    while (count != 0) task(--count);
  };
  CHECK((
      bytes_of(sn::fit_transform(features{}, data, {.threads = 3, .executor = backwards}).second) ==
      expected));
  CHECK((bytes_of(sn::fit_transform(sn::plan(features{}, sn::passes::none), data).second) ==
         expected));

  std::string text = "price,visits,city\r\n";
  for (record const& row : data) {
    text += std::to_string(row.price) + ", " + (row.visits ? std::to_string(*row.visits) : "NA") +
            ',' + row.city.value_or("") + "\r\n\r\n";
  }
  support::scratch_folder const folder;
  auto const file = sn::csv(folder.write("rows.csv", text));
  for (std::size_t const threads : {1U, 3U}) {
    CHECK((bytes_of(sn::fit_transform(features{}, file, {.threads = threads}).second) == expected));
  }

  // A table keeps its memory for a smaller result, and shows nothing of the larger one.
  sn::table<features> reused;
  fitted.transform(data, reused);
  std::vector<record> const few = rows(37, 2);
  fitted.transform(few, reused);
  CHECK((bytes_of(reused) == bytes_of(support::transform_both_ways(fitted, few))));
}

template <class Source>
struct counting_columns : support::counting_source<Source> {
  static constexpr bool is_columnar = true;
};

TEST_CASE("long columns are taken apart, each once in a pass, and give the same bits") {
  constexpr auto apart = sn::pipeline(
      sn::output<"city">(sn::compute_and_apply_vocabulary(city)), sn::output<"name">(city),
      sn::output<"visits">(sn::after(sn::scale_to_0_1(visits), sn::check<"paid">(price > 0_k))),
      sn::output<"price">(price - sn::mean(price)));
  std::vector<record> const data = rows(16 * sn::chunk_rows + 5);
  auto const member = [&](auto pointer) { return std::views::transform(data, pointer); };
  auto const prices = member(&record::price);
  auto const counts = member(&record::visits);
  auto const cities = member(&record::city);
  auto const source = sn::columns(price = prices, visits = counts, city = cities);
  counting_columns<decltype(source)> const counted{{source}};

  auto const [fitted, table] = sn::fit_transform(apart, counted, {.threads = 3});
  // The scans without a column ask only for the number of rows.
  CHECK(counted.scans ==
        std::vector<std::string>{"", "", "city", "visits", "price", "", "city", "price visits"});
  auto const [by_rows, expected] = sn::fit_transform(apart, data, {.threads = 1});
  CHECK(fitted.digest() == by_rows.digest());
  CHECK((bytes_of(table) == bytes_of(expected)));
}

}  // namespace
