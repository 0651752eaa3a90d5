// What serving does about temporaries, and about users' functions that throw.

#include <support/tables.hpp>

#include <memory>
#include <stdexcept>

namespace {

namespace sn = sinter;
using namespace sinter::literals;
using floats = std::vector<float>;

constexpr auto price = sn::column<"price", float>;
constexpr auto town = sn::column<"town", std::string_view>;
constexpr auto look = sn::column<"look", sn::list<float>>;

struct offer {
  BOOST_HANA_DEFINE_STRUCT(offer, (float, price), (std::string, town), (floats, look));
};

offer parse() { return {4, "Newcastle upon Tyne, Tyne and Wear", {1, 2}}; }

struct negative_price : std::domain_error {
  using std::domain_error::domain_error;
};

bool is_closed = false;  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

constexpr auto root = [](float x) {
  if (x < 0) throw negative_price("no root of " + std::to_string(static_cast<int>(x)));
  return std::sqrt(x);
};
constexpr auto fee = [](double mean) { return is_closed ? throw negative_price("closed") : mean; };

struct initial : sn::row_function<std::int32_t(std::string_view), sn::evaluation::guarded> {
  static constexpr std::string_view name = "initial";
  static std::int32_t eval(std::string_view text) { return text.empty() ? throw 42 : text[0]; }
};

constexpr auto throwing =
    sn::pipeline(sn::output<"root">(sn::apply<"root">(root, price) + 1_k),
                 sn::output<"roots">(sn::word_count(sn::apply<"root">(root, look))),
                 sn::output<"initial">(sn::call<initial, std::remove_const_t<decltype(town)>>{}),
                 sn::output<"fee">(sn::apply<"fee">(fee, sn::mean(price))));

TEST_CASE("try_serve and try_stack return what a function throws, and the other forms throw it") {
  std::vector<offer> rows{parse(), parse()};
  auto const fitted = sn::fit(throwing, rows);
  CHECK(sn::get<"root">(*fitted.try_serve(rows[0])) == 3);

  rows[1].price = -9;
  sn::row_error kept;
  kept = fitted.try_serve(rows[1]).error();
  CHECK((kept.culprit() == "root" && kept.cause() == "no root of -9"));
  CHECK(std::string(kept).ends_with(": no root of -9"));
  CHECK_THROWS_AS(static_cast<void>(fitted(rows[1])), negative_price);

  float matrix[8];
  auto const stacked = sn::try_stack<float>(fitted, rows, matrix);
  CHECK((stacked.error().row() == 1 && stacked.error().cause() == "no root of -9"));
  CHECK_THROWS_AS(sn::stack<float>(fitted, rows, matrix), negative_price);

  CHECK(fitted.try_serve(offer{1, "Ely", {1, -2}}).error().cause() == "no root of -2");
  CHECK(fitted.try_serve(offer{1, "", {}}).error().culprit() == "initial");
  CHECK_THROWS_AS(static_cast<void>(fitted(offer{1, "", {}})), int);

  auto const request = fitted.broadcast(sn::row(price = -4.0F));
  auto const candidate = sn::row(town = "Ely", look = rows[0].look);
  CHECK(request.try_serve(candidate).error().cause() == "no root of -4");
  CHECK_THROWS_AS(static_cast<void>(request(candidate)), negative_price);
}

TEST_CASE("try_load returns what a function of a statistic throws, and load throws it") {
  auto const fitted = sn::fit(throwing, std::vector{parse()});
  support::scratch_folder const folder;
  std::string const path = folder.path("throwing.sinter");
  fitted.save(path);
  is_closed = true;
  for (std::string const& why : {sn::try_load(throwing, path).error(),
                                 sn::try_load_bytes(throwing, fitted.to_bytes()).error()}) {
    CHECK((why.find("fee") != std::string::npos && why.ends_with(": closed")));
  }
  CHECK_THROWS_AS(static_cast<void>(sn::load(throwing, path)), negative_price);
  is_closed = false;
}

TEST_CASE("a result gives its value as an optional does") {
  sn::result<std::unique_ptr<int>> held(std::make_unique<int>(1));
  std::unique_ptr<int> other = std::make_unique<int>(2);
  held->swap(other);
  *held.value() += 1;
  std::unique_ptr<int> const taken = std::move(*held);
  CHECK((*taken == 3 && held.has_value() && *held == nullptr));

  sn::result<int> none(std::nullopt, "why");
  CHECK(none.value_or(7) == 7);
  CHECK(support::error_of([&] { *none = 1; }) == "why");
  none = sn::result<int>(4);
  CHECK(none.value_or(7) == 4);
}

template <class Server, class Row>
constexpr bool is_refused = sn::reported<decltype(std::declval<Server>()(
                                std::declval<Row>(), std::declval<sn::workspace&>()))> &&
                            sn::reported<decltype(std::declval<Server>().try_serve(
                                std::declval<Row>(), std::declval<sn::workspace&>()))>;

template <auto Output>
using server_of = sn::fitted<decltype(sn::pipeline(sn::output<"y">(Output)))>;

TEST_CASE("a temporary is refused only where an output can point into it") {
  constexpr auto id = sn::compute_and_apply_vocabulary(town);
  static_assert(is_refused<server_of<sn::split(town)>&, offer>);
  static_assert(is_refused<server_of<sn::to_dense<{.width = 2}>(look, 0_k)>&, offer const>);
  static_assert(!is_refused<server_of<sn::split(town)>&, offer&>);
  static_assert(
      !is_refused<server_of<sn::bag_of_words<{.ngram_range = {1, 2}}>(sn::split(town))>&, offer>);
  static_assert(!is_refused<server_of<sn::split(sn::lower(town))>&, offer>);
  static_assert(!is_refused<server_of<look * 2_k>, offer>);
  static_assert(!is_refused<server_of<sn::token_of(id, id)>&, offer>);
  static_assert(is_refused<server_of<sn::token_of(id, id)>, offer&>);

  using lowered = sn::broadcast_of<server_of<sn::lower(town)>::features_type, offer>;
  static_assert(is_refused<lowered, sn::row_of<>> && !is_refused<lowered&, sn::row_of<>>);

  constexpr auto ids = sn::pipeline(sn::output<"id">(id));
  auto const fit = [&] { return sn::fit(ids, std::vector{parse()}); };
  CHECK(sn::get<"id">(fit()(parse())) == 0);

  // These are copies, so they outlive the pipeline.
  auto const& tokens = fit().value(sn::vocabulary(town));
  auto const class_name = sn::inverse<"id">(fit())(0);
  auto const token = sn::token_of<"id">(fit(), 0);
  CHECK((tokens[0] == parse().town && class_name == parse().town && token == parse().town));
}

}  // namespace
