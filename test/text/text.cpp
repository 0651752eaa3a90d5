// Text, lists and calendars, against plain loops. upstream.cpp compares with tf.Transform.

#include <support/tables.hpp>

#include <sinter/mappers/calendar.hpp>
#include <sinter/mappers/cardinality.hpp>
#include <sinter/mappers/ngrams.hpp>
#include <sinter/mappers/strings.hpp>
#include <sinter/mappers/tfidf.hpp>

#include <ctime>
#include <map>
#include <random>

namespace {

namespace sn = sinter;
using namespace sinter::literals;
using support::to_vector;
using strings = std::vector<std::string>;

constexpr auto text = sn::column<"text", std::optional<std::string_view>>;

struct record {
  BOOST_HANA_DEFINE_STRUCT(record, (std::optional<std::string>, text));
};

constexpr auto words = sn::split(text);
constexpr auto ids = sn::compute_and_apply_vocabulary<{.top_k = 30}>(words);
constexpr auto weighted = sn::tfidf(ids);
constexpr auto definition =
    sn::pipeline(sn::output<"clean">(sn::lower(sn::strip(text))), sn::output<"words">(words),
                 sn::output<"fields">(sn::split<{.separator = "aZ"}>(text)),
                 sn::output<"grams">(sn::ngrams<{.ngram_range = {2, 3}, .separator = "++"}>(words)),
                 sn::output<"distinct">(sn::deduplicate_per_row(words)), sn::output<"ids">(ids),
                 sn::output<"terms">(weighted.ids), sn::output<"weights">(weighted.weights),
                 sn::output<"rows">(sn::document_frequency(words)),
                 sn::output<"first">(sn::to_dense<{.width = 2, .truncate = true}>(words, "?"_k)),
                 sn::output<"dense">(sn::to_dense(ids, -1_k)), sn::output<"idf">(sn::idf(ids)));
struct features : decltype(definition) {};

template <class List>
strings owned(List const& list) {
  strings all;
  for (std::string_view const each : *list) all.emplace_back(each);
  return all;
}

/// Of every length around the sizes at which the code changes its method.
std::vector<record> awkward_texts() {
  constexpr std::string_view bytes("aaaZZA@[`{   \t\n\v\f\r\x08\x0E\xC1\xA0\0", 23);
  std::mt19937_64 random(3);
  std::vector<record> rows{{std::string(64, 'Q')}, {std::string(128, ' ')}};
  for (std::size_t size = 0; size < 330; ++size) {
    std::string made(size, ' ');
    for (char& each : made) each = bytes[random() % bytes.size()];
    rows.push_back({made});
  }
  return rows;
}

strings words_in(std::string const& whole) {
  std::istringstream in(whole);
  return {std::istream_iterator<std::string>(in), {}};
}

TEST_CASE("text mappers equal plain loops") {
  std::vector<record> const rows = awkward_texts();
  auto const table = support::transform_both_ways(sn::fit(features{}, rows), rows);
  for (std::size_t row = 0; row < rows.size(); ++row) {
    CAPTURE(row);
    std::string const& given = *rows[row].text;
    std::string clean = given.substr(0, given.find_last_not_of(" \t\n\v\f\r") + 1);
    clean.erase(0, clean.find_first_not_of(" \t\n\v\f\r"));
    for (char& each : clean)
      each = static_cast<char>(std::tolower(static_cast<unsigned char>(each)));
    REQUIRE(sn::get<"clean">(table)[row] == clean);

    strings all = words_in(given);
    strings grams;
    strings distinct;
    for (std::size_t i = 0; i < all.size(); ++i) {
      if (i + 1 < all.size()) grams.push_back(all[i] + "++" + all[i + 1]);
      if (i + 2 < all.size()) grams.push_back(grams.back() + "++" + all[i + 2]);
      if (std::ranges::count(distinct, all[i]) == 0) distinct.push_back(all[i]);
    }
    REQUIRE(owned(sn::get<"words">(table)[row]) == all);
    REQUIRE(owned(sn::get<"grams">(table)[row]) == grams);
    REQUIRE(owned(sn::get<"distinct">(table)[row]) == distinct);
    all.resize(2, "?");
    REQUIRE(owned(sn::get<"first">(table)[row]) == all);

    std::string rejoined;
    for (std::string const& field : owned(sn::get<"fields">(table)[row])) {
      REQUIRE(field.find("aZ") == std::string::npos);
      rejoined += field + "aZ";
    }
    REQUIRE(rejoined == given + "aZ");
  }
}

TEST_CASE("tfidf equals its formula, and unknown tokens are no terms") {
  std::vector<record> const rows = awkward_texts();
  auto const table = sn::fit(features{}, rows).transform(rows);
  std::vector<std::map<int, double>> counts(rows.size());
  std::map<int, double> documents;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    auto const terms = *sn::get<"ids">(table)[row];
    for (int const id : terms) documents[id] += ++counts[row][id] == 1 ? 1 : 0;
  }
  REQUIRE(documents.contains(-1));
  for (std::size_t row = 0; row < rows.size(); ++row) {
    auto const length = static_cast<double>(sn::get<"ids">(table)[row]->size());
    counts[row].erase(-1);
    REQUIRE(sn::get<"terms">(table)[row]->size() == counts[row].size());
    REQUIRE(sn::get<"weights">(table)[row]->size() == counts[row].size());
    std::size_t place = 0;
    for (auto const& [id, count] : counts[row]) {
      double const idf = 1 + std::log(static_cast<double>(rows.size() + 1) / (documents[id] + 1));
      REQUIRE((*sn::get<"terms">(table)[row])[place] == id);
      REQUIRE((*sn::get<"weights">(table)[row])[place++] == doctest::Approx(count / length * idf));
    }
  }
}

TEST_CASE("a missing row stays missing, and a row wider than was fitted is an error") {
  auto const fitted = sn::fit(features{}, std::vector<record>{{"a b a"}, {"a"}, {}});
  auto const table = support::transform_both_ways(fitted, std::vector<record>{{"a c"}, {}});
  CHECK(to_vector(*sn::get<"dense">(table)[0]) == std::vector{0, -1, -1});
  CHECK(to_vector(*sn::get<"rows">(table)[0]) == std::vector<std::int64_t>{2, 0});
  CHECK(to_vector(*sn::get<"idf">(table)[0]) == std::vector{1.0F, 0.0F});
  CHECK((!sn::get<"clean">(table)[1] && !sn::get<"dense">(table)[1]));
  CHECK(sn::cardinality<"terms">(fitted) == 2);

  std::string const failure = support::error_of(
      [&] { static_cast<void>(fitted.transform(std::vector<record>{{"a a a a"}})); });
  CHECK(failure.find("the row has more values than the width") != std::string::npos);
  CHECK(failure.find("text") != std::string::npos);
}

using milliseconds = std::chrono::sys_time<std::chrono::milliseconds>;

struct event {
  BOOST_HANA_DEFINE_STRUCT(event, (milliseconds, at));
};

TEST_CASE("calendar parts equal gmtime's, before 1970 too") {
  constexpr auto at = sn::column<"at", milliseconds>;
  constexpr auto parts =
      sn::pipeline(sn::output<"year">(sn::year(at)), sn::output<"month">(sn::month(at)),
                   sn::output<"day">(sn::day(at)), sn::output<"weekday">(sn::weekday(at)),
                   sn::output<"day_of_year">(sn::day_of_year(at)), sn::output<"hour">(sn::hour(at)),
                   sn::output<"minute">(sn::minute(at)), sn::output<"epoch">(sn::epoch_seconds(at)),
                   sn::output<"second">(sn::second(sn::from_epoch_seconds(sn::epoch_seconds(at)))));

  std::mt19937_64 random(4);
  std::vector<std::time_t> seconds{0, -1, 951'782'400, 978'307'199, -2'203'891'200};
  while (seconds.size() < 2000)
    seconds.push_back(std::uniform_int_distribution<std::time_t>(-(1L << 36), 1L << 36)(random));
  std::vector<event> rows;
  for (std::time_t const each : seconds) {
    auto const fraction = static_cast<int>(random() % 1000);
    rows.push_back({milliseconds(std::chrono::milliseconds(each * 1000 + fraction))});
  }

  auto const fitted = sn::fit(parts, rows);
  auto const table = support::transform_both_ways(fitted, rows);
  for (std::size_t row = 0; row < rows.size(); ++row) {
    std::tm utc{};
    ::gmtime_r(&seconds[row], &utc);
    CAPTURE(seconds[row]);
    REQUIRE(sn::get<"epoch">(table)[row] == seconds[row]);
    REQUIRE(std::array{sn::get<"year">(table)[row], sn::get<"month">(table)[row],
                       sn::get<"day">(table)[row], sn::get<"weekday">(table)[row],
                       sn::get<"day_of_year">(table)[row], sn::get<"hour">(table)[row],
                       sn::get<"minute">(table)[row], sn::get<"second">(table)[row]} ==
            std::array{utc.tm_year + 1900, utc.tm_mon + 1, utc.tm_mday, (utc.tm_wday + 6) % 7 + 1,
                       utc.tm_yday + 1, utc.tm_hour, utc.tm_min, utc.tm_sec});
  }
  CHECK((sn::cardinality<"hour">(fitted) == 24 && sn::cardinality<"month">(fitted) == 13));

  std::vector<event> const far{{milliseconds::min()}};
  CHECK(support::error_of([&] {
          static_cast<void>(fitted.transform(far));
        }).find("over 30,000 years from 1970") != std::string::npos);
}

}  // namespace
