#include "files.hpp"
#include "support.hpp"

#include <sinter/io/csv.hpp>
#include <sinter/sinter.hpp>

#include <boost/hana/define_struct.hpp>

#include <optional>
#include <string_view>

using namespace stream_test;

namespace {

constexpr auto age = sn::column<"age", float>;
constexpr auto job = sn::column<"job", std::optional<std::string_view>>;
constexpr auto features =
    sn::pipeline(sn::output<"age">(age - sn::mean(age)), sn::output<"job">(job));

struct person {
  BOOST_HANA_DEFINE_STRUCT(person, (float, age), (numbers, no_column));
};

/// A row, or the rows of a table, as "39:Sales;".
struct described {
  static std::string of(float years, std::optional<std::string_view> work) {
    return sn::join({std::to_string(static_cast<int>(years)), ":", work.value_or("?"), ";"});
  }
  template <sn::row_like Row>
  std::string operator()(Row const& row) const {
    return of(sn::get<"age">(row), sn::get<"job">(row));
  }
  std::string operator()(sn::table<decltype(features)> const& table) const {
    std::string all;
    for (std::size_t i = 0; i < table.size(); ++i) {
      all += of(sn::get<"age">(table)[i], sn::get<"job">(table)[static_cast<std::ptrdiff_t>(i)]);
    }
    return all;
  }
};

auto people_in(std::string const& path) { return st::rows(sn::csv(path), features); }

constexpr std::string_view three_people = "job,age\nSales,10\n,20\nCraft,60\n";

}  // namespace

TEST_CASE("rows own their strings, and outlive their source") {
  scratch_folder const folder;
  std::string const long_name(100, 'x');
  auto const path = folder.write("a.csv", "age,job\n1," + long_name + "\n");
  auto const all = st::rows(sn::csv(path), job, age) | st::to_vector();
  REQUIRE(all.size() == 1);
  static_assert(std::same_as<decltype(sn::get<"job">(all[0])), std::optional<std::string>>);
  CHECK(sn::get<"job">(all[0]) == long_name);
}

TEST_CASE("a source whose type lists its columns needs no list, and knows its size") {
  std::vector const ages{3.0F, 4.0F};
  std::vector<std::string_view> const jobs{"a", "b"};
  auto const columns = st::rows(sn::columns(age = ages, job = jobs));
  CHECK(columns.cardinality() == 2);
  CHECK(sn::get<"age">(*columns.begin()) == 3);
  CHECK(sn::get<"age">(*st::rows(std::vector<person>{{5, {}}}).begin()) == 5);
}

TEST_CASE("a bad row fails in its place, says where, and can be skipped alone") {
  scratch_folder const folder;
  auto const path = folder.write("a.csv", "age,job\n1,a\nold,b\n,c\n4,d,e\n5,f\n");
  CHECK(show(people_in(path) | st::map(described{})) == "1:a; E");

  st::error_log const log;
  auto const tolerant = [&] {
    return people_in(path) | st::map(described{}) | st::ignore_errors(log);
  };
  CHECK(show(tolerant()) == "1:a; 5:f;");
  CHECK(log.count() == 3);
  CHECK(log.first_message().starts_with(path + ", line 3, column 'age'"));
  check_resumes(tolerant);
}

TEST_CASE("rows resume beyond the first chunk, and beyond a bad row") {
  scratch_folder const folder;
  std::string text = "age,job\n";
  for (int i = 0; i < 20000; ++i) text += (i == 17000 ? "x" : std::to_string(i)) + ",a\n";
  st::error_log const log;
  auto const stream =
      people_in(folder.write("a.csv", text)) | st::map(described{}) | st::ignore_errors(log);
  for (int const cut : {16383, 16384, 16500, 16999, 19998}) {
    auto at = stream.begin();
    std::ranges::advance(at, cut);
    CHECK(*stream.resume(at.save()) == std::to_string(cut < 17000 ? cut : cut + 1) + ":a;");
  }
  CHECK(log.count() == 1);
}

TEST_CASE("transform gives the same for single rows and for batches") {
  scratch_folder const folder;
  auto const people = people_in(folder.write("a.csv", three_people));
  auto const fitted = sn::fit(features, people);
  CHECK(fitted.value(sn::mean(age)) == 30);
  CHECK(show(people | st::transform(fitted) | st::map(described{})) ==
        "-20:Sales; -10:?; 30:Craft;");

  auto const tables = [&] {
    return people | st::batch(2) | st::transform(fitted, {.threads = 2}) | st::map(described{});
  };
  CHECK(show(tables()) == "-20:Sales;-10:?; 30:Craft;");
  check_resumes(tables);
}

TEST_CASE("a transformed row keeps nothing of the one whose memory it takes") {
  constexpr auto note = sn::column<"note", std::optional<std::string_view>>;
  constexpr auto pieces =
      sn::pipeline(sn::output<"note">(note), sn::output<"words">(sn::split(note)),
                   sn::output<"count">(sn::word_count(sn::split(note))));
  std::vector<std::optional<std::string>> const notes{
      "a rather long note of seven words", {}, "one", {}};
  auto const rows = st::rows(sn::columns(note = notes), note);
  std::ostringstream out;
  for (auto const& row : rows | st::transform(sn::fit(pieces, rows))) out << row;
  std::string const missing = "{note = missing, words = missing, count = missing}";
  CHECK(out.str().ends_with("count = 7}" + missing +
                            R"({note = "one", words = ["one"], count = 1})" + missing));
}

TEST_CASE("every scan of a stream sees the same rows, and a stream without end is refused") {
  auto const as_row = [](int64_t x) { return sn::row(age = static_cast<float>(x), job = "a"); };
  auto const sample = [&](int64_t times, int64_t count) {
    return st::range(40000) | st::shuffle(1000) | st::repeat(times) | st::take(count) |
           st::map(as_row);
  };
  // More rows than one chunk: 0 to 39999.
  CHECK(sn::fit(features, sample(1, -1), {.threads = 2}).value(sn::mean(age)) ==
        doctest::Approx(19999.5));

  auto const some = sample(1, 10);
  double const mean = sn::fit(features, some).value(sn::mean(age));
  CHECK(sn::fit(features, some).value(sn::mean(age)) == mean);
  CHECK_THROWS_AS(static_cast<void>(sn::fit(features, sample(-1, -1))), sn::error);
}
