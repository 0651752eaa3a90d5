// What gives ids, how many there are, and the way back.

#include <support/tables.hpp>

#include <sinter/mappers/cross.hpp>
#include <sinter/mappers/farmhash.hpp>
#include <sinter/mappers/hash_strings.hpp>
#include <sinter/mappers/lists.hpp>
#include <sinter/mappers/one_hot.hpp>
#include <sinter/mappers/token_of.hpp>

namespace {

namespace sn = sinter;
using namespace sinter::literals;
using support::to_vector;
using tokens = std::vector<std::string_view>;
using floats = std::vector<float>;

constexpr auto word = sn::column<"word", std::string_view>;
constexpr auto code = sn::column<"code", std::int32_t>;
constexpr auto tags = sn::column<"tags", sn::list<std::string_view>>;

struct record {
  BOOST_HANA_DEFINE_STRUCT(record, (std::string_view, word), (std::int32_t, code), (tokens, tags));
};

std::vector<record> records(tokens const& words) {
  std::vector<record> rows;
  for (std::string_view const each : words) rows.push_back({each, std::int32_t(rows.size()), {}});
  return rows;
}

namespace growing {

constexpr auto known = sn::vocabulary(word);
constexpr auto hashed =
    sn::apply_vocabulary<{.num_oov_buckets = 11, .hash = sn::hash::farmhash}>(word, known);
constexpr auto defaulted = sn::apply_vocabulary<{.default_value = 3}>(word, known);
constexpr auto definition = sn::pipeline(
    sn::output<"plain">(sn::apply_vocabulary(word, known)), sn::output<"hashed">(hashed),
    sn::output<"defaulted">(defaulted), sn::output<"back">(sn::token_of(code, hashed)),
    sn::keep(sn::cardinality(hashed), sn::vocabulary_size(known)));
struct features : decltype(definition) {};

TEST_CASE("refit moves no id, of a token, a bucket or a default, however often it is done") {
  // TensorFlow's hashes of Car and Bus, modulo 11, are 8 and 4.
  std::vector<record> const probe = records({"a", "b", "c", "d", "e", "Car", "Bus"});
  auto const first = sn::fit(features{}, records({"a", "a", "b"}));
  CHECK(sn::cardinality<"plain">(first) == 2);
  CHECK(sn::cardinality<"hashed">(first) == 13);
  CHECK(sn::cardinality<"defaulted">(first) == 4);
  CHECK(sn::get<"hashed">(first(probe[5])) == 2 + 8);

  auto const second = sn::refit(first, records({"c", "c", "c", "b"}));
  auto const loaded = *sn::try_load_bytes(features{}, second.to_bytes());
  auto const third = sn::refit(loaded, records({"e", "d", "d", "c"}));
  auto const table = support::transform_both_ways(third, probe);
  CHECK(to_vector(third.value(known)) == tokens{"a", "b", "c", "d", "e"});
  CHECK(to_vector(third.value(known).counts()) == std::vector<std::int64_t>{0, 0, 1, 2, 1});
  CHECK(to_vector(sn::get<"plain">(table)) == std::vector{0, 1, 2, 3, 4, -1, -1});
  CHECK(to_vector(sn::get<"hashed">(table)) == std::vector{0, 1, 13, 14, 15, 2 + 8, 2 + 4});
  CHECK(to_vector(sn::get<"defaulted">(table)) == std::vector{0, 1, 2, 4, 5, 3, 3});

  CHECK(third.value(sn::vocabulary_size(known)) == 5);
  CHECK(third.value(sn::cardinality(hashed)) == 16);
  CHECK(sn::cardinality<"defaulted">(third) == 6);

  CHECK(sn::token_of<"hashed">(third, 13) == "c");
  CHECK(sn::token_of<"defaulted">(third, 4) == "d");
  for (std::int64_t const id : {-1, 2, 12, 16}) CHECK(!sn::token_of<"hashed">(third, id));
  CHECK(!sn::token_of<"defaulted">(third, 3));
  CHECK((sn::get<"back">(table)[1] == "b" && !sn::get<"back">(table)[2]));

  auto const served = *sn::try_load_bytes(sn::select<"hashed">(features{}), third.to_bytes());
  CHECK(sn::cardinality<"hashed">(served) == 16);
}

}  // namespace growing

namespace supplied {

constexpr auto names = sn::param<"names", std::vector<std::string>>;
constexpr auto listed = sn::param<"listed", sn::token_list<std::string_view>>;
constexpr auto tag_ids = sn::apply_vocabulary(tags, sn::vocabulary_of<"x", "y", "">);

/// So large that it is a block.
constexpr auto twice = [](auto x) { return x + x; };
constexpr auto large = sn::bucketize<{.buckets = 4}>(twice(twice(twice(twice(code)))));
static_assert(large.record.block_size != 0);

constexpr auto definition =
    sn::pipeline(sn::output<"names">(sn::apply_vocabulary(word, names)),
                 sn::output<"listed">(sn::apply_vocabulary(word, listed)),
                 sn::output<"codes">(sn::apply_vocabulary(code, sn::constant<std::array{7, 1}>)),
                 sn::output<"padded">(sn::to_dense<{.width = 3}>(tag_ids, 5_k)),
                 sn::output<"large">(large), sn::output<"hot">(sn::one_hot(large)),
                 sn::output<"name_hot">(sn::one_hot(sn::apply_vocabulary(word, names))),
                 sn::output<"code_hot">(sn::one_hot<std::uint8_t>(code, 4_k)),
                 sn::output<"tags_hot">(sn::one_hot(tag_ids)));
struct features : decltype(definition) {};

auto fit_with(std::vector<std::string> const& given) {
  auto const others = sn::detail::list_of_tokens<std::string_view>(tokens{"c", "a"});
  return sn::fit(features{}, records({"a", "b", "c", "d"}),
                 sn::params(names = given, listed = others));
}

TEST_CASE("a vocabulary can be a constant or a param, and is saved") {
  auto const fitted = *sn::try_load_bytes(features{}, fit_with({"b", "a"}).to_bytes());
  auto const table = support::transform_both_ways(
      fitted, std::vector<record>{{"a", 1, {"", "z", "x"}}, {"c", -1, {}}});
  CHECK(to_vector(sn::get<"names">(table)) == std::vector{1, -1});
  CHECK(to_vector(sn::get<"listed">(table)) == std::vector{1, 0});
  CHECK(to_vector(sn::get<"codes">(table)) == std::vector{1, -1});
  CHECK(to_vector(sn::get<"padded">(table)[0]) == std::vector{2, -1, 0});
  CHECK(support::error_of([] { fit_with({"a", "b", "a"}); }).ends_with("a token is listed twice"));

  CHECK(sn::cardinality<"codes">(fitted) == 2);
  CHECK(sn::cardinality<"padded">(fitted) == 6);
  CHECK(sn::cardinality<"large">(fitted) == 4);

  CHECK(to_vector(sn::get<"hot">(table)[0]) == floats{0, 1, 0, 0});
  CHECK(to_vector(sn::get<"name_hot">(table)[0]) == floats{0, 1});
  CHECK(to_vector(sn::get<"name_hot">(table)[1]) == floats{0, 0});
  CHECK(to_vector(sn::get<"code_hot">(table)[1]) == std::vector<std::uint8_t>{0, 0, 0, 0});
  CHECK(to_vector(sn::get<"tags_hot">(table)[0]) == floats{1, 0, 1});
  std::string const beyond = support::error_of(
      [&] { static_cast<void>(fitted.transform(std::vector<record>{{"a", 4, {}}})); });
  CHECK(beyond.find("the id is not below the depth") != std::string::npos);
}

}  // namespace supplied

TEST_CASE("hashes equal TensorFlow's and xxHash's, and a cross takes every combination") {
  constexpr auto features = sn::pipeline(
      sn::output<"farm">(sn::hash_strings<{.buckets = 11, .hash = sn::hash::farmhash}>(word)),
      sn::output<"sip">(
          sn::hash_strings<{.buckets = 11, .hash = sn::hash::siphash, .key = {123, 456}}>(tags)),
      sn::output<"xxh3">(
          sn::hash_strings<{.buckets = 1'000'000'000'000, .hash = sn::hash::xxh3}>(code)),
      sn::output<"pair">(sn::cross(word, code)), sn::output<"all">(sn::cross(tags, "-"_k, tags)),
      sn::output<"hashed">(sn::cross<{.buckets = 9, .hash = sn::hash::xxh3}>(word, code)));
  std::vector<record> const rows{
      {"Car", -12, {"Cake", "Pie", "Sundae"}}, {"Bus", 0, {"a", "b"}}, {"Tree", 0, {}}};
  auto const fitted = sn::fit(features, rows);
  auto const table = support::transform_both_ways(fitted, rows);
  CHECK(to_vector(sn::get<"farm">(table)) == std::vector{8, 4, 5});
  CHECK(to_vector(sn::get<"sip">(table)[0]) == std::vector{6, 5, 6});
  CHECK(sn::get<"xxh3">(table)[0] == 519'530'553'772);
  CHECK(sn::get<"pair">(table)[0] == "Car_X_-12");
  CHECK(to_vector(sn::get<"all">(table)[1]) ==
        tokens{"a_X_-_X_a", "a_X_-_X_b", "b_X_-_X_a", "b_X_-_X_b"});
  CHECK(sn::get<"all">(table)[2].empty());
  CHECK((sn::cardinality<"sip">(fitted) == 11 && sn::cardinality<"hashed">(fitted) == 9));
  CHECK(sn::to_dot(features).find("456") == std::string::npos);

  constexpr std::string_view letters = "the quick brown fox jumps over the lazy dog";
  std::vector<record> of_all_sizes(200);
  for (std::size_t i = 0; i < of_all_sizes.size(); ++i)
    of_all_sizes[i] = {letters.substr(i % 5, i * 7 % 23), 1, {}};
  support::transform_both_ways(fitted, of_all_sizes);

  std::vector<record> const huge{{"", 0, tokens(5000, "a")}};
  CHECK(support::error_of([&] {
          static_cast<void>(fitted.transform(huge));
        }).find("more than 2^24 combinations") != std::string::npos);
}

// The expected values are TensorFlow 2.22's, from test/upstream/tf_cross.py.
TEST_CASE("a cross keeps its operands' order, where tf.sparse.cross puts sparse ones first") {
  constexpr sn::cross_options hashed{.buckets = 1000, .hash = sn::hash::farmhash};
  constexpr auto features = sn::pipeline(sn::output<"sparse">(sn::cross<hashed>(tags, word, code)),
                                         sn::output<"ragged">(sn::cross<hashed>(word, tags, code)));
  std::vector<record> const rows{{"UK", 7, {"tea", "milk"}}};
  auto const table = sn::fit(features, rows).transform(rows);
  // Both were given [word, tags, code].
  CHECK(to_vector(sn::get<"sparse">(table)[0]) == std::vector{290, 11});
  CHECK(to_vector(sn::get<"ragged">(table)[0]) == std::vector{108, 483});
}

}  // namespace
