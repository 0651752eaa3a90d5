#include <support/tables.hpp>

#include <limits>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

namespace sn = sinter;
using namespace sn::literals;
using support::to_vector;
using integers = std::vector<std::int64_t>;

struct order {
  BOOST_HANA_DEFINE_STRUCT(order, (std::int64_t, n), (std::optional<std::int64_t>, gap),
                           (std::string, text), (integers, items), (integers, pair));
};

constexpr auto n = sn::column<"n", std::int64_t>;
constexpr auto gap = sn::column<"gap", std::optional<std::int64_t>>;
constexpr auto text = sn::column<"text", std::string_view>;
constexpr auto items = sn::column<"items", sn::list<std::int64_t>>;
constexpr auto pair = sn::column<"pair", sn::vec<std::int64_t>>;

std::vector<order> const orders{{0, 4, "none", {0, 7}, {0, 0}},
                                {7, std::nullopt, "12", {}, {3, 30}},
                                {-3, 0, "-5", {30, 0, 9}, {7, 8}}};

template <class X>
auto computed(X x) {
  constexpr auto features = sn::pipeline(sn::output<"y">(x));
  return support::transform_both_ways(sn::fit(features, orders), orders);
}

TEST_CASE("only the branch that is chosen can fail") {
  static constexpr auto parse = [](std::string_view digits) {
    return std::stoll(std::string(digits));
  };
  static constexpr auto divide = [](std::int64_t by) { return 100 / by; };
  constexpr auto rest = 100_k % n;
  constexpr auto features = sn::pipeline(
      sn::output<"then">(sn::where(n != 0_k, rest, 0_k)),
      sn::output<"else">(sn::where(n == 0_k, -1_k, 1000_k % (rest * 2_k) + 1_k)),
      sn::output<"nested">(sn::where(n >= 0_k, sn::where(n == 0_k, 5_k, rest), rest + n)),
      sn::output<"throws">(sn::where(text != "none"_k, sn::apply<"parse">(parse, text), 0_k)),
      sn::output<"traps">(sn::where(n != 0_k, sn::apply<"divide">(divide, n), 0_k)),
      sn::output<"gap">(sn::where(gap != 0_k, 9_k % gap, 8_k)),
      sn::output<"and">(n != 0_k && rest == 2_k), sn::output<"or">(n == 0_k || rest == 2_k),
      sn::output<"filled">(sn::fill_missing(gap, rest)),
      sn::output<"items">(sn::where(items != 0_k, 100_k % items, -1_k)),
      sn::output<"vec">(sn::where(n != 0_k, 100_k % pair, n)),
      sn::output<"vecs">(sn::where(n != 0_k, 100_k % pair, pair)),
      sn::output<"fitted">(sn::where(sn::min(gap) != 0_k, 5_k % sn::min(gap), 6_k)));
  auto const table = support::transform_both_ways(sn::fit(features, orders), orders);

  // Python's remainders: 100 % 7 is 2, 100 % -3 is -2, and 1000 % 4 and 1000 % -4 are 0.
  CHECK(to_vector(sn::get<"then">(table)) == integers{0, 2, -2});
  CHECK(to_vector(sn::get<"else">(table)) == integers{-1, 1, 1});
  CHECK(to_vector(sn::get<"nested">(table)) == integers{5, 2, -5});
  CHECK(to_vector(sn::get<"throws">(table)) == integers{0, 12, -5});
  CHECK(to_vector(sn::get<"traps">(table)) == integers{0, 14, -33});
  CHECK(to_vector(sn::get<"gap">(table)) ==
        std::vector<std::optional<std::int64_t>>{1, std::nullopt, 8});
  CHECK(to_vector(sn::get<"and">(table)) == std::vector{false, true, false});
  CHECK(to_vector(sn::get<"or">(table)) == std::vector{true, true, false});
  CHECK(to_vector(sn::get<"filled">(table)) == integers{4, 2, 0});
  CHECK(to_vector(sn::get<"items">(table)[0]) == integers{-1, 2});
  CHECK(to_vector(sn::get<"items">(table)[2]) == integers{10, -1, 1});
  CHECK(to_vector(sn::get<"vec">(table)[0]) == integers{0, 0});
  CHECK(to_vector(sn::get<"vecs">(table)[0]) == integers{0, 0});
  CHECK(to_vector(sn::get<"vecs">(table)[1]) == integers{1, 10});
  CHECK(to_vector(sn::get<"fitted">(table)) == integers{6, 6, 6});

  auto const unoptimised = sn::fit(sn::plan(features, sn::passes::none), orders).transform(orders);
  CHECK(support::bytes_of(unoptimised) == support::bytes_of(table));
}

TEST_CASE("a chosen branch fails, and so does one that something else uses in every row") {
  constexpr auto rest = 100_k % n;
  constexpr auto safe = sn::output<"safe">(sn::where(n != 0_k, rest, 0_k));
  auto const failure = [](auto... parts) {
    return support::error_of(
        [&] { static_cast<void>(sn::fit_transform(sn::pipeline(parts...), orders)); });
  };
  std::string const expected = "row 0: remainder in ";
  CHECK(failure(sn::output<"y">(sn::where(n != 7_k, rest, 0_k))).starts_with(expected));
  CHECK(failure(safe, sn::output<"rest">(rest)).starts_with(expected));
  CHECK(failure(safe, sn::keep(sn::max(rest))).starts_with(expected));
  CHECK(failure(sn::output<"y">(
                    sn::where(n != 0_k, sn::after(rest, sn::check<"small">(rest < 9_k)), 0_k)))
            .starts_with(expected));
}

template <int Depth>
constexpr auto doubled(auto x) {
  if constexpr (Depth == 0) {
    return x;
  } else {
    return doubled<Depth - 1>(x + x);
  }
}

TEST_CASE("a branch that is too large to spell out is guarded too") {
  constexpr auto large = doubled<7>(sn::after(100_k % n, sn::check<"any">(n < 99_k)));
  auto const table = computed(sn::where(n != 0_k, large, 0_k));
  CHECK(to_vector(sn::get<"y">(table)) == integers{0, 256, -256});
}

struct halve : sn::row_function<std::int64_t(std::uint8_t)> {
  static constexpr std::string_view name = "halve";
  static std::int64_t eval(std::uint8_t x) { return x / 2; }
};

TEST_CASE("an integer that a user's function cannot take is an error") {
  static constexpr auto same = [](int x) { return x; };
  static constexpr auto or_zero = [](std::optional<unsigned> x) { return x.value_or(0); };
  constexpr auto features = sn::pipeline(sn::output<"int">(sn::apply<"same">(same, n)),
                                         sn::output<"optional">(sn::apply<"or_zero">(or_zero, gap)),
                                         sn::output<"own">(sn::call<halve, decltype(items)>{}));
  auto const fitted = sn::fit(features, orders);
  auto const table = support::transform_both_ways(fitted, orders);
  CHECK(to_vector(sn::get<"int">(table)) == std::vector{0, 7, -3});
  CHECK(to_vector(sn::get<"own">(table)[2]) == integers{15, 0, 4});

  auto const culprit = [&](order const& given) {
    sn::workspace memory;
    CHECK(support::error_of([&] {
            static_cast<void>(fitted.transform(std::vector{given}));
          }).ends_with("a value does not fit the integer type of the function's parameter"));
    return std::string(fitted.try_serve(given, memory).error().culprit());
  };
  CHECK(culprit({3'000'000'000, 1, "", {}, {}}) == "same");
  CHECK(culprit({1, -1, "", {}, {}}) == "or_zero");
  CHECK(culprit({1, 1, "", {5, 256}, {}}) == "halve");
}

template <int Factor, class X>
constexpr auto scaled(X x) {
  return sn::apply<"scaled">([](std::int64_t value) { return value * Factor; }, x);
}

TEST_CASE("a template may make one named function for several columns") {
  constexpr auto other = sn::fill_missing(gap, 1_k);
  constexpr auto features =
      sn::pipeline(sn::output<"a">(scaled<2>(n)), sn::output<"b">(scaled<2>(other)),
                   sn::output<"c">(scaled<3>(n + 1_k)), sn::output<"again">(scaled<2>(n)),
                   sn::each(sn::group(n, gap), [](auto x) {
                     return sn::apply<"negated">([](std::int64_t value) { return -value; }, x);
                   }));
  auto const table = support::transform_both_ways(sn::fit(features, orders), orders);
  CHECK(to_vector(sn::get<"a">(table)) == integers{0, 14, -6});
  CHECK(to_vector(sn::get<"b">(table)) == integers{8, 2, 0});
  CHECK(to_vector(sn::get<"c">(table)) == integers{3, 24, -6});
  CHECK(to_vector(sn::get<"n">(table)) == integers{0, -7, 3});
}

}  // namespace
