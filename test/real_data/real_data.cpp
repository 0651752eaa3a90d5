// UCI Adult and Chicago taxi trips, from the folder SINTER_DATA, against NumPy and Polars.

#include "../../docs/examples/census.hpp"

#include <support/tables.hpp>

#include <map>

namespace {

namespace sn = sinter;
using namespace sinter::literals;

std::string data_file(std::string const& name) {
  char const* const folder = std::getenv("SINTER_DATA");
  if (folder == nullptr || *folder == '\0') std::_Exit(77);  // CTest reports that as skipped
  return std::string(folder) + '/' + name;
}

double expected(std::string const& wanted) {
  std::ifstream lines(SINTER_TEST_DIR "/real_data/expected.txt");
  std::string name;
  double value = 0;
  while (lines >> name >> value && name != wanted) continue;
  REQUIRE(name == wanted);
  return value;
}

/// Ids must match exactly. Floats may each be off in their last bit.
template <class Column>
void check_column(std::string const& name, Column const& column) {
  using cell = std::ranges::range_value_t<Column>;
  double total = 0;
  double slack = 0;
  for (std::size_t row = 0; row < column.size(); ++row) {
    double const term =
        static_cast<double>(std::optional<sn::element_of<cell>>(column[row]).value_or(-2)) *
        static_cast<double>(row % 7 + 1);
    total += term;
    slack += sn::real<cell> ? std::abs(term) * 0x1p-23 : 0;
  }
  CAPTURE(name);
  CHECK(std::abs(total - expected(name)) <= slack);
}

template <class Table>
void check_table(std::string const& prefix, Table const& table) {
  CHECK(static_cast<double>(table.size()) == expected(prefix + "rows"));
  [&]<int... Index>(std::integer_sequence<int, Index...>) {
    (check_column(prefix + sn::detail::column_name<Table, Index>.chars,
                  sn::get<sn::detail::column_name<Table, Index>>(table)),
     ...);
  }(std::make_integer_sequence<int, sn::detail::schema_size<Table>>{});
}

TEST_CASE("census") {
  auto const [fitted, train] =
      sn::fit_transform(census::features{}, census::read(data_file("census/adult.data")));
  constexpr auto age = sn::column<"age", float>;
  CHECK(fitted.value(sn::mean(age)) == doctest::Approx(38.58164675532078).epsilon(1e-14));
  CHECK(fitted.value(sn::var(age)) == doctest::Approx(186.05568600783081).epsilon(1e-14));
  check_table("train.", train);

  std::string const test = data_file("census/adult.test");
  check_table("test.", fitted.transform(census::read(test, 1)));
  auto const without_skip = [&, &model = fitted] {
    static_cast<void>(model.transform(census::read(test)));
  };
  CHECK(support::error_of(without_skip)
            .starts_with(test + ", line 1: expected the 15 fields of .names"));
}

TEST_CASE("taxi") {
  constexpr auto amounts = sn::group<std::optional<double>, "fare", "trip_miles", "trip_seconds">();
  constexpr auto places = sn::group<std::optional<double>, "pickup_latitude", "pickup_longitude",
                                    "dropoff_latitude", "dropoff_longitude">();
  constexpr auto names = sn::group<std::optional<std::string_view>, "payment_type", "company">();
  constexpr auto features = sn::pipeline(
      sn::each(amounts,
               [](auto x) {
                 return sn::cast<float>(sn::scale_to_z_score(sn::fill_missing(x, sn::mean(x))));
               }),
      sn::each(places, [](auto x) { return sn::bucketize<{.buckets = 10}>(x); }),
      sn::each(names,
               [](auto x) {
                 return sn::compute_and_apply_vocabulary<{
                     .top_k = 20, .num_oov_buckets = 10, .hash = sn::hash::xxh3}>(
                     sn::fill_missing(x, ""_k));
               }),
      sn::output<"tract">(sn::compute_and_apply_vocabulary(
          sn::column<"dropoff_census_tract", std::optional<std::int64_t>>)),
      sn::output<"time">(sn::scale_to_0_1(sn::column<"trip_start_timestamp", std::int64_t>)),
      sn::output<"big_tip">(sn::column<"tips", double> >
                            sn::column<"fare", std::optional<double>> * 0.2_k));
  check_table("taxi.", sn::fit_transform(features, sn::csv(data_file("taxi/data.csv"))).second);
}

}  // namespace
