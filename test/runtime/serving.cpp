// What stands between a fitted pipeline and a model: stack, broadcast, inverse, digest and summary.

#include <support/tables.hpp>

#include <sinter/io/npy.hpp>

#include <fstream>
#include <map>
#include <random>
#include <sstream>

namespace {

namespace sn = sinter;
using namespace sinter::literals;
using floats = std::vector<float>;

constexpr auto age = sn::column<"age", std::optional<float>>;
constexpr auto town = sn::column<"town", std::string_view>;
constexpr auto price = sn::column<"price", float>;
constexpr auto look = sn::column<"look", sn::vec<float>>;

struct user {
  BOOST_HANA_DEFINE_STRUCT(user, (std::optional<float>, age), (std::string, town));
};
struct item {
  BOOST_HANA_DEFINE_STRUCT(item, (float, price), (floats, look));
};
struct sale {
  BOOST_HANA_DEFINE_STRUCT(sale, (std::optional<float>, age), (std::string, town), (float, price),
                           (floats, look));
};

std::vector<sale> sales() {
  return {{20, "Ely", 1, {0, 1}}, {std::nullopt, "RYE", 3, {2, 3}}, {40, "ely", 7, {4, 5}}};
}

int decades_worked_out = 0;  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)
constexpr auto in_decades = [](float years) { return ++decades_worked_out, years / 10; };
constexpr auto decades = sn::apply<"decades">(in_decades, sn::fill_missing(age, sn::mean(age)));

constexpr auto definition =
    sn::pipeline(sn::output<"decades">(sn::after(decades, sn::check<"born">(age >= 0_k))),
                 sn::output<"town">(sn::compute_and_apply_vocabulary(sn::lower(town))),
                 sn::output<"afford">(price / decades), sn::output<"look">(look * 2_k),
                 sn::output<"large">(sn::cast<std::int64_t>(price) * 100_k));
struct features : decltype(definition) {};

TEST_CASE("stack lays out a row, a range of rows or a table in the order named") {
  auto const [fitted, table] = sn::fit_transform(features{}, sales());
  floats const expected{0, 2, 2, 0.5, 4, 6, 3, 1, 8, 10, 4, 1.75};
  floats buffer(12);
  sn::matrix_shape shape = sn::stack<float, "look", "decades", "afford">(fitted, table, buffer);
  CHECK((shape.rows == 3 && shape.columns == 4 && buffer == expected));

  buffer.assign(12, 0);
  sn::workspace memory;
  shape = sn::stack<float, "look", "decades", "afford">(fitted, sales(), buffer, memory);
  CHECK((shape.rows == 3 && shape.columns == 4 && buffer == expected));

  buffer.assign(6, 0);
  shape = sn::stack<float>(fitted, sale{10, "Ware", 5, {1, 2}}, buffer, sn::allow_unknown_ids);
  CHECK((shape.rows == 1 && shape.columns == 6 && buffer == floats{1, -1, 5, 2, 4, 500}));
}

TEST_CASE("stack writes nothing past the buffer, and no wrong value") {
  auto const fitted = sn::fit(features{}, sales());
  floats buffer(6, 9);
  auto const failure = [&](std::vector<sale> const& rows) {
    return std::string(
        sn::try_stack<float, "look">(fitted, rows, std::span(buffer).first(5)).error());
  };
  CHECK(failure(sales()) == "row 2: stack in look: the buffer is too small");
  CHECK(buffer.back() == 9);
  CHECK(failure({{1, "", 1, {1, 2}}, {1, "", 1, {1}}}) ==
        "row 1: stack in look: the vec changes its width");
  CHECK(failure({{-1, "", 1, {1, 2}}}) == "row 0: check 'born' failed");

  CHECK(support::error_of([&] {
          sn::stack<float, "large">(fitted, sales(), std::span(buffer).first(1));
        }) == "row 1: stack in large: the buffer is too small");
  std::int8_t small[3];
  CHECK(support::error_of([&] { sn::stack<std::int8_t, "large">(fitted, sales(), small); }) ==
        "row 1: stack in large: the matrix's type cannot hold this value exactly");
}

TEST_CASE("a failed stack gives the row, unless it was given only one") {
  auto const fitted = sn::fit(features{}, sales());
  std::vector<sale> rows = sales();
  rows[2].age = -1;
  floats buffer(3);
  auto const failed = sn::try_stack<float, "decades">(fitted, rows, buffer);
  CHECK((failed.error().row() == 2 && failed.error().culprit() == "born"));
  CHECK(!sn::try_stack<float, "decades">(fitted, rows[2], buffer).error().row().has_value());
}

struct reading {
  BOOST_HANA_DEFINE_STRUCT(reading, (std::optional<double>, level), (std::optional<bool>, wet),
                           (std::optional<std::int16_t>, count), (std::optional<floats>, pair));
};

TEST_CASE("stack gives the bytes that to_npy gives, and refuses the same rows") {
  constexpr auto readings =
      sn::pipeline(sn::output<"level">(sn::column<"level", std::optional<double>>),
                   sn::output<"wet">(sn::column<"wet", std::optional<bool>>),
                   sn::output<"count">(sn::column<"count", std::optional<std::int16_t>>),
                   sn::output<"pair">(sn::column<"pair", std::optional<sn::vec<float>>>));
  std::vector<reading> rows{{std::nullopt, true, std::nullopt, floats{1, 2}}};
  auto const fitted = sn::fit(readings, rows);
  floats buffer(40);
  sn::stack<float, "level", "wet", "count">(fitted, rows, buffer);
  CHECK((std::isnan(buffer[0]) && buffer[1] == 1 && std::isnan(buffer[2])));

  support::scratch_folder const folder;
  std::string const path = folder.path("stacked.npy");
  std::mt19937 random(7);  // NOLINT(cert-msc32-c, cert-msc51-cpp)
  auto const one_of = [&]<class T>(std::vector<T> const& all) {
    return all[random() % all.size()];
  };
  std::vector<std::optional<double>> const levels{std::nullopt, 0.1,    -0.0,  NAN,   INFINITY,
                                                  1e-50,        3.4e38, 1e300, -7.25, 1};
  std::vector<std::optional<bool>> const flags{std::nullopt, true, false};
  std::vector<std::optional<std::int16_t>> const counts{std::nullopt, -32768, 5};
  int refused = 0;
  for (int trial = 0; trial < 60; ++trial) {
    rows.resize(random() % 6);
    for (reading& each : rows)
      each = {one_of(levels), one_of(flags), one_of(counts), floats{3, NAN}};
    if (!rows.empty() && trial % 10 == 0) rows.back().pair.reset();
    auto const table = fitted.transform(rows);
    std::string const npy_error =
        support::error_of([&] { sn::write(table, sn::to_npy<float>(path)); });
    floats from_table(40);
    auto const shape = sn::try_stack<float>(fitted, rows, buffer);
    REQUIRE(sn::try_stack<float>(fitted, table, from_table).has_value() == shape.has_value());
    REQUIRE(shape.has_value() == (npy_error.find("row ") == std::string::npos));
    if (!shape) {
      ++refused;
      continue;
    }
    std::ostringstream file;
    file << std::ifstream(path).rdbuf();
    std::size_t const bytes = shape->rows * shape->columns * sizeof(float);
    CHECK(file.str().find(sn::join({"(", std::to_string(shape->rows), ", ",
                                    std::to_string(shape->columns), ")"})) < 128);
    for (floats const* matrix : {&buffer, &from_table})
      CHECK(file.str().substr(128) ==
            std::string(reinterpret_cast<char const*>(matrix->data()), bytes));
  }
  CHECK((refused > 5 && refused < 40));
}

TEST_CASE("a broadcast does the request's work once, and gives what whole rows give") {
  auto const fitted = sn::fit(features{}, sales());
  std::vector<item> const items{{1, {0, 1}}, {3, {2, 3}}, {7, {4, 5}}};
  user const asking{std::nullopt, "Rye"};

  decades_worked_out = 0;
  auto const request = fitted.broadcast(asking);
  floats joined(18);
  sn::stack<float>(request, items, joined, sn::allow_unknown_ids);
  CHECK(decades_worked_out == 1);

  std::vector<sale> rows;
  rows.reserve(items.size());
  for (item const& each : items) rows.push_back({asking.age, asking.town, each.price, each.look});
  floats whole(18);
  sn::stack<float>(fitted, rows, whole, sn::allow_unknown_ids);
  CHECK(joined == whole);

  sn::workspace memory;
  CHECK(sn::get<"afford">(request(sn::row(price = 6.0F, look = items[0].look), memory)) == 2);
  user const unborn{-1, ""};
  CHECK(fitted.broadcast(unborn).try_serve(items[0], memory).error().culprit() == "born");
}

TEST_CASE("inverse turns a prediction back into label units or a class name") {
  constexpr auto labels =
      sn::pipeline(sn::output<"price">(1_k - sn::scale_to_z_score(sn::log1p(price)) / 4_k),
                   sn::output<"local">(sn::scale_to_0_1_per_key(price, sn::lower(town))),
                   sn::output<"look">(sn::scale_robust<{.elementwise = true}>(look)),
                   sn::output<"town">(sn::compute_and_apply_vocabulary(town)));
  auto const [fitted, table] = sn::fit_transform(labels, sales());

  auto const to_price = sn::inverse<"price">(fitted);
  CHECK(to_price(1.0F) == doctest::Approx(3));  // the logarithms are 1, 2 and 3 times log 2
  auto const prices =
      to_price.transform(sn::columns(to_price.prediction = sn::get<"price">(table)));
  CHECK(sn::get<"price">(prices)[2] == doctest::Approx(7));

  auto const to_local = sn::inverse<"local">(fitted);
  CHECK(sn::get<"local">(to_local(sn::row(to_local.prediction = 0.5, town = "ELY"))) == 4);

  auto const to_look = sn::inverse<"look">(fitted);
  sn::workspace memory;
  floats const predicted{1, -1};
  CHECK(support::to_vector(sn::get<"look">(
            to_look(sn::row(to_look.prediction = predicted), memory))) == std::vector{4.0, 1.0});

  auto const to_town = sn::inverse<"town">(fitted);
  CHECK(to_town(0) == "ely");
  CHECK(!to_town(3).has_value());
}

/// It has the name of a built-in function, and another meaning.
struct own_log : sn::row_function<double(double), sn::evaluation::guarded> {
  static constexpr std::string_view name = "log";
  static double eval(double x) { return std::log10(x); }
  static double invert(double y) { return std::pow(10.0, y); }
};

TEST_CASE("inverse undoes a function by what it declares, whatever its name") {
  constexpr auto whole = sn::cast<std::int32_t>(price);
  constexpr auto labels =
      sn::pipeline(sn::output<"own">(sn::call<own_log, std::remove_const_t<decltype(price)>>{}),
                   sn::output<"logs">(sn::log(sn::log2(sn::log10(sn::sqrt(price))))),
                   sn::output<"powers">(sn::expm1(sn::exp(-(8_k / sn::clip(price, 1_k, 99_k))))),
                   sn::output<"whole">(-((whole + 1_k) * 3_k - 2_k)));
  auto const fitted = sn::fit(labels, sales());
  CHECK(sn::inverse<"own">(fitted)(2.0) == doctest::Approx(100));
  CHECK(sn::inverse<"logs">(fitted)(0.0) == doctest::Approx(10'000));
  CHECK(sn::inverse<"powers">(fitted)(std::expm1(std::exp(-2.0))) == doctest::Approx(4));
  CHECK(sn::inverse<"whole">(fitted)(-16.0) == 5);
}

template <class X>
constexpr bool may_be_unknown(X ids) {
  using pipeline = decltype(sn::pipeline(sn::output<"id">(ids)));
  return sn::detail::ids_in<pipeline>.back() == sn::detail::id_kind::maybe_unknown;
}

TEST_CASE("an unknown id is followed by what functions declare, whatever their names") {
  constexpr auto id = sn::compute_and_apply_vocabulary(town);
  constexpr auto other = sn::compute_and_apply_vocabulary(sn::lower(town));
  static_assert(!may_be_unknown(sn::maximum(id, 0_k)));
  static_assert(may_be_unknown(sn::maximum(id, sn::constant<-1>)));
  static_assert(may_be_unknown(sn::maximum(id, other)));
  static_assert(may_be_unknown(sn::minimum(sn::cast<std::int64_t>(id), 9_k)));
  static_assert(may_be_unknown(sn::apply<"maximum">([](std::int32_t x) { return x; }, id)));
  static_assert(!may_be_unknown(sn::apply<"cast">([](std::int32_t x) { return x + 1.0; }, id)));
  static_assert(sn::reported<sn::detail::lookup_behind<decltype(sn::fill_missing(
                    sn::compute_and_apply_vocabulary(sn::cast<int>(age)), other))>>);
}

TEST_CASE("a row prints its names and values") {
  constexpr auto small = sn::column<"small", std::int8_t>;
  floats const pair{0.5F, 2};
  std::ostringstream out;
  out << sn::row(age = std::nullopt, town = "Ely", look = pair, small = std::int8_t{65});
  CHECK(out.str() == R"({age = missing, town = "Ely", look = [0.5, 2], small = 65})");
}

TEST_CASE("a digest follows the fitted values, and survives saving") {
  std::vector<sale> rows = sales();
  auto const fitted = sn::fit(features{}, rows);
  CHECK(fitted.digest().size() == 16);
  CHECK(sn::try_load_bytes(features{}, fitted.to_bytes())->digest() == fitted.digest());
  rows[0].age = 21;
  CHECK(sn::fit(features{}, rows).digest() != fitted.digest());
}

TEST_CASE("a summary shows each statistic with its missing values, and keeps text as text") {
  std::vector<sale> rows = sales();
  rows[1].town = "\"a\\\n</b>\xff\xc3\xa9";
  auto const fitted = *sn::try_load_bytes(features{}, sn::fit(features{}, rows).to_bytes());
  CHECK(sn::summary(fitted).to_string() ==
        "statistic                values  missing  result\n"
        "mean(age)                     2        1  30\n"
        "vocabulary(lower(town))       3        0  "
        R"({tokens: 2, top: [["ely", 2], ["\"a\\\u000a</b>\xffé", 1]]})"
        "\ndigest " +
            fitted.digest() + "\n");
  CHECK(sn::summary(fitted).to_json() ==
        R"({"digest": ")" + fitted.digest() + R"(", "statistics": [)" +
            R"j({"name": "mean(age)", "options": "", "values": 2, "missing": 1, "result": 30}, )j"
            R"j({"name": "vocabulary(lower(town))", "options": "", "values": 3, "missing": 0, )j"
            R"j("result": {"tokens": 2, "top": [["ely", 2], )j"
            R"j(["\"a\\\u000a\u003c/b\u003e\\xffé", 1]]}}]})j");

  floats const prices{INFINITY, NAN, 1};
  constexpr auto others =
      sn::pipeline(sn::keep(sn::max(price), sn::count_per_key(price > 2_k),
                            sn::histogram(price, sn::constant<std::array{0, 2}>)));
  std::string const json = sn::summary(sn::fit(others, sn::columns(price = prices))).to_json();
  CHECK(json.find(R"("values": 2, "missing": 1, "result": "inf")") != std::string::npos);
  CHECK(json.find(R"({"keys": 2, "unseen": 0, "first": [[false, 2], [true, 1]]})") !=
        std::string::npos);
  CHECK(json.find(R"({"counts": [1], "edges": [0, 2], "below": 0, "above": 1})") !=
        std::string::npos);
}

TEST_CASE("a summary lists only the top of anything large") {
  using rates = std::map<std::string, floats>;
  constexpr auto table = sn::param<"table", rates>;
  constexpr auto note = sn::param<"note", std::string_view>;
  rates given;
  for (int i = 0; i < 1000; ++i)
    given["k" + std::to_string(1000 + i)] = floats(i == 0 ? 500 : 3, 1);
  std::string const text = std::string(255, 'a') + "é" + std::string(5000, 'b');
  auto const fitted = sn::fit(sn::pipeline(sn::keep(table, note, sn::mean(price))), sales(),
                              sn::params(table = given, note = text));
  std::string const json = sn::summary(fitted, {.top = 2}).to_json();
  CHECK(json.find(R"({"size": 1000, "first": [["k1000", {"size": 500, "first": [1, 1]}], )"
                  R"(["k1001", [1, 1, 1]]]})") != std::string::npos);
  CHECK(json.find(R"({"size": 5257, "first": ")" + text.substr(0, 255) + "\"}") !=
        std::string::npos);
  CHECK(sn::summary(fitted).to_string().size() < 1000);
  CHECK(sn::summary(fitted, {.top = 1000}).to_json().find("k1999") != std::string::npos);
}

}  // namespace
