#include <support/tables.hpp>

#include <numeric>

namespace {

namespace sn = sinter;
using namespace sinter::literals;
using namespace std::string_view_literals;
using support::to_vector;

constexpr auto id = sn::column<"id", std::int64_t>;
constexpr auto sensors = sn::numbered_group<float, "s{}", 3, 9>();

TEST_CASE("groups are built, joined and cut by name") {
  static_assert(
      std::is_same_v<decltype(sensors), decltype(sn::group<float, "s9", "s10", "s11">()) const>);
  static_assert(std::is_same_v<decltype(sn::drop<"s9", "s11">(sn::group(id, sensors))),
                               decltype(sn::group(id, sn::column<"s10", float>))>);
  CHECK(sn::drop<"id">(sn::group(id)).size() == 0);
}

TEST_CASE("each applies one rule to many columns") {
  constexpr auto features = sn::pipeline(
      sn::each<"{}_share">(sn::drop<"s10">(sensors), [](auto x) { return x / sn::sum(x); }),
      sn::each(sensors, [](auto x) { return sn::keep(sn::max(x)); }));
  static_assert(sn::inputs_of(features) == std::array{"s11"sv, "s9"sv});

  std::vector<std::vector<float>> data{{1, 3}, {7, 5}, {2, 2}};
  auto const [fitted, table] = sn::fit_transform(features, sn::columns(sensors = data));
  CHECK(to_vector(sn::get<"s9_share">(table)) == std::vector{0.25F, 0.75F});
  CHECK(to_vector(sn::get<"s11_share">(table)) == std::vector{0.5F, 0.5F});
  CHECK(fitted.value(sn::max(sn::column<"s10", float>)) == 7);
  CHECK(sn::get<"s11_share">(fitted(sn::row(id = 1, sensors = std::array{0.0F, 0.0F, 8.0F}))) == 2);

  data.pop_back();
  CHECK(support::error_of([&] { static_cast<void>(sensors = data); }) ==
        "a group of 3 columns was given 2");
}

TEST_CASE("a row of many columns is served") {
  constexpr auto many = sn::numbered_group<std::int32_t, "c{}", 130>();
  constexpr auto features = sn::pipeline(sn::each(many, [](auto x) { return x * 2_k; }));
  struct wide : decltype(features) {};
  std::array<std::int32_t, many.size()> values{};
  std::iota(values.begin(), values.end(), 0);
  auto const out = sn::fit(wide{}, sn::columns())(sn::row(many = values));
  CHECK((sn::get<"c1">(out) == 2 && sn::get<"c129">(out) == 258));
}

TEST_CASE("pipelines concatenate, and reuse each other's outputs without repeating work") {
  constexpr auto first = sn::pipeline(sn::output<"centred">(id - sn::mean(id)));
  constexpr auto second = sn::pipeline(
      sn::output<"worst">(sn::get<"centred">(first) / sn::max(sn::get<"centred">(first))));
  struct tagged : decltype(second) {};
  constexpr auto both = sn::pipeline(first, tagged{});
  static_assert(sn::op_count(both) == sn::op_count(second) && sn::phase_count(both) == 2);

  std::vector<std::int64_t> const ids{1, 2, 6};
  auto const table = sn::fit_transform(both, sn::columns(id = ids)).second;
  CHECK(to_vector(sn::get<"centred">(table)) == std::vector{-2.0, -1.0, 3.0});
  CHECK(sn::get<"worst">(table)[2] == 1);
}

}  // namespace
