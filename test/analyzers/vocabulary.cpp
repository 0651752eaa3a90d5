#include <support/tables.hpp>

#include <algorithm>
#include <map>
#include <random>

namespace {

namespace sn = sinter;
using namespace std::string_literals;
using support::to_vector;
using tokens = std::vector<std::string_view>;

constexpr auto word = sn::column<"word", std::optional<std::string_view>>;

TEST_CASE("tokens go by count, then by bytes, both descending; options cut in that order") {
  std::vector<std::optional<std::string>> const words{"a", "b", "c", "",     "",          "d",
                                                      {},  "d", "d", "\xFF", "two\nlines"};
  auto const [all, top, common, nothing] = sn::analyze(
      sn::columns(word = words), sn::vocabulary(word), sn::vocabulary<{.top_k = 3}>(word),
      sn::vocabulary<{.frequency_threshold = 2}>(word),
      sn::vocabulary<{.top_k = 1, .frequency_threshold = 4}>(word));
  CHECK(to_vector(all) == tokens{"d", "", "\xFF", "two\nlines", "c", "b", "a"});
  CHECK(to_vector(all.counts()) == std::vector<std::int64_t>{3, 2, 1, 1, 1, 1, 1});
  CHECK(to_vector(top) == tokens{"d", "", "\xFF"});
  CHECK(to_vector(common) == tokens{"d", ""});
  CHECK(nothing.empty());
  CHECK((all.id_of("") == 1 && all.id_of("e") == -1 && nothing.id_of("") == -1));
}

TEST_CASE("integers tie by value, not as text") {
  constexpr auto code = sn::column<"code", std::int16_t>;
  std::vector<std::int16_t> const codes{9, 2, 10, -1, 0, -1};
  auto const [found] = sn::analyze(sn::columns(code = codes), sn::vocabulary(code));
  CHECK(to_vector(found) == std::vector<std::int16_t>{-1, 10, 9, 2, 0});
  CHECK((found.id_of(0) == 4 && found.id_of(1) == -1));
}

/// Tokens of every length, from few letters, so that many differ in one byte or only in length.
std::vector<std::string> awkward_tokens(std::size_t count) {
  std::mt19937_64 random(count);
  std::vector<std::string> made(count);
  for (std::string& token : made) {
    token.assign(random() % 50 == 0 ? 300 + random() % 5 : random() % 60,
                 random() % 2 == 0 ? 'a' : '\0');
    for (auto changes = random() % 3; changes != 0 && !token.empty(); --changes)
      token[random() % token.size()] = "b\x80"[random() % 2];
  }
  return made;
}

std::map<std::string_view, std::int64_t> count_exactly(std::vector<std::string> const& words) {
  std::map<std::string_view, std::int64_t> counts;
  for (std::string const& each : words) ++counts[each];
  return counts;
}

TEST_CASE("a large vocabulary equals one counted with std::map") {
  std::vector<std::string> words = awkward_tokens(70'000);
  SUBCASE("in any order") {}
  SUBCASE("when the first token of over 8 bytes comes late") {
    std::partition(words.begin(), words.end(), [](auto const& each) { return each.size() <= 8; });
  }
  std::vector<std::pair<std::int64_t, std::string_view>> expected;
  for (auto const& [token, count] : count_exactly(words)) expected.emplace_back(count, token);
  std::sort(expected.begin(), expected.end(), std::greater{});

  auto const [found, top] =
      sn::analyze(sn::columns(word = words), {.threads = 3}, sn::vocabulary(word),
                  sn::vocabulary<{.top_k = 9000}>(word));
  REQUIRE(found.size() == expected.size());
  REQUIRE(top.size() == 9000);
  for (std::size_t id = 0; id < found.size(); ++id) {
    REQUIRE((std::pair(found.counts()[id], found[id]) == expected[id]));
    REQUIRE(found.id_of(expected[id].second) == static_cast<std::int32_t>(id));
  }
  CHECK(std::equal(top.begin(), top.end(), found.begin()));
}

TEST_CASE("a vocabulary of short tokens knows no longer one that starts the same") {
  std::vector<std::string> const words = awkward_tokens(70'000);
  std::vector<std::string> short_words = words;
  std::erase_if(short_words, [](std::string const& each) { return each.size() > 8; });
  auto const [found] = sn::analyze(sn::columns(word = short_words), sn::vocabulary(word));
  REQUIRE(found.size() == count_exactly(short_words).size());

  tokens const asked(words.begin(), words.end());
  std::vector<std::int32_t> ids(asked.size());
  found.ids_of(asked, ids.data());
  for (std::size_t i = 0; i < asked.size(); ++i) {
    REQUIRE(ids[i] == found.id_of(asked[i]));
    REQUIRE((ids[i] >= 0) == (asked[i].size() <= 8));
    if (ids[i] >= 0) REQUIRE(found[static_cast<std::size_t>(ids[i])] == asked[i]);
  }
}

TEST_CASE("an approximate vocabulary is exact for few tokens, and bounded for many") {
  auto const approximate = [](std::vector<std::string> const& words) {
    return std::get<0>(
        sn::analyze(sn::columns(word = words), sn::approximate_vocabulary<{.top_k = 200}>(word)));
  };
  auto const few = approximate({"a", "b", "c", "a"});
  CHECK(to_vector(few) == tokens{"a", "c", "b"});
  CHECK(to_vector(few.counts()) == std::vector<std::int64_t>{2, 1, 1});

  std::vector<std::string> const words = awkward_tokens(70'000);
  auto const found = approximate(words);
  auto const bound = static_cast<std::int64_t>(words.size() / 201);
  CHECK(found.size() == 200);
  int heavy = 0;
  for (auto const& [token, count] : count_exactly(words)) {
    std::int32_t const id = found.id_of(token);
    heavy += count > bound ? 1 : 0;
    REQUIRE((id >= 0 || count <= bound));
    if (id < 0) continue;
    std::int64_t const excess = found.counts()[static_cast<std::size_t>(id)] - count;
    REQUIRE((excess >= 0 && excess <= bound));
  }
  CHECK(heavy > 0);
}

}  // namespace
