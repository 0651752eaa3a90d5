#include <support/tables.hpp>

#include <map>
#include <random>

namespace {

namespace sn = sinter;

TEST_CASE("small, large and negative integer keys are counted alike, in any mixture") {
  constexpr auto key = sn::column<"key", std::int32_t>;
  std::mt19937 random(11);
  for (std::uint32_t const one_large_in : {1U, 50U, 20'000U}) {
    std::vector<std::int32_t> keys(50'000);
    std::map<std::int32_t, std::int64_t> expected;
    for (std::int32_t& each : keys) {
      bool const is_large = random() % one_large_in == 0;
      each = static_cast<std::int32_t>(random() % (is_large ? 9000 : 70)) - (is_large ? 100 : 0);
      ++expected[each];
    }
    auto const [counts] = sn::analyze(sn::columns(key = keys), sn::count_per_key(key));
    REQUIRE(counts.size() == expected.size());
    for (auto const& [each, count] : expected) REQUIRE(counts[each] == count);
  }
}

}  // namespace
