// Letter case and white space beyond ASCII. Expected values are those of Python's `str`.

#include <support/tables.hpp>

#include <random>

namespace {

namespace sn = sinter;
using views = std::vector<std::string_view>;

constexpr auto text = sn::column<"text", std::string_view>;
constexpr auto definition = sn::pipeline(
    sn::output<"lower">(sn::lower(text)), sn::output<"strip">(sn::strip(text)),
    sn::output<"split">(sn::split(text)),
    sn::output<"ascii">(
        sn::split<{.ascii = true}>(sn::strip<{.ascii = true}>(sn::lower<{.ascii = true}>(text)))));

struct record {
  BOOST_HANA_DEFINE_STRUCT(record, (std::string, text));
};

auto transformed(std::vector<record> const& rows) {
  return support::transform_both_ways(sn::fit(definition, rows), rows);
}

TEST_CASE("lower follows Unicode, and passes on bytes that are not UTF-8") {
  std::vector<std::pair<std::string, std::string_view>> const cases{
      {"Москва", "москва"},
      {"ÉCOLE", "école"},
      {"É", "é"},
      {"A LONG RUN OF ASCII, AND THEN Ö", "a long run of ascii, and then ö"},
      {"ĀāĂă ǅ ẞ ß 東京", "āāăă ǆ ß ß 東京"},
      {"ΟΔΟΣ ΟΔΟΣ. Σ ΣΑΣ'Α Α'Σ", "οδος οδος. σ σασ'α α'ς"},
      {"İȺİȺ", "i\u0307ⱥi\u0307ⱥ"},
      {"\u212A\u2126 \U00010400", "kω \U00010428"},
      {"CAF\xC9 \xC3 \xC1\x81 \xE0\x83\x89 É\xE2\x84",
       "caf\xC9 \xC3 \xC1\x81 \xE0\x83\x89 é\xE2\x84"}};
  for (auto const& [given, expected] : cases) {
    auto const table = transformed({{given}});
    CHECK(sn::get<"lower">(table)[0] == expected);
  }
}

TEST_CASE(".ascii leaves everything else alone") {
  auto const table = transformed({{"\u00A0ÉCOLE\u00A0A B "}});
  CHECK(support::to_vector(sn::get<"ascii">(table)[0]) == views{"\u00A0École\u00A0a", "b"});
}

TEST_CASE("strip and split know all white space, wherever it falls") {
  views const spaces{" ",      "\t",     "\u0085", "\u00A0", "\u1680", "\u2000",
                     "\u200A", "\u2028", "\u2029", "\u202F", "\u205F", "\u3000"};
  // These share bytes with white space, or look like it.
  views const letters{"a", "à", "\u0105", "\u200B", "\u2020", "\u3001", "\xA0", "\xFF", "\x1F"};
  std::mt19937 random(5);
  auto const some = [&](views const& kinds, std::size_t least) {
    std::string run;
    for (std::size_t left = least + random() % 3; left != 0; --left)
      run += kinds[random() % kinds.size()];
    return run;
  };
  for (std::size_t count = 1; count < 80; ++count) {
    std::vector<std::string> words{some(letters, 1)};
    std::string inner = words[0];
    while (words.size() < count) inner += some(spaces, 1) + words.emplace_back(some(letters, 1));
    std::string padded = some(spaces, 0) + inner;
    padded += some(spaces, 0);
    auto const table = transformed({{padded}});
    REQUIRE(sn::get<"strip">(table)[0] == inner);
    REQUIRE(support::to_vector(sn::get<"split">(table)[0]) == views(words.begin(), words.end()));
  }
}

}  // namespace
