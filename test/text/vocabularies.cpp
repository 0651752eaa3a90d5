// The options of vocabularies, and their files. upstream.cpp compares them with tf.Transform's.

#include <support/laws.hpp>

#include <sinter/analyzers/mode.hpp>
#include <sinter/analyzers/token_file.hpp>
#include <sinter/mappers/tfidf.hpp>

#include <map>

namespace {

namespace sn = sinter;
using namespace std::string_literals;
using support::to_vector;
using tokens = std::vector<std::string_view>;
using word_list = sn::token_list<std::string_view>;

constexpr auto word = sn::column<"word", std::optional<std::string_view>>;
constexpr auto weight = sn::column<"weight", double>;
constexpr auto label = sn::column<"label", std::string_view>;

struct record {
  BOOST_HANA_DEFINE_STRUCT(record, (std::optional<std::string>, word), (double, weight),
                           (std::string, label));
};

constexpr auto initial =
    sn::key_fn<"initial">([](std::string_view token) { return std::string(token.substr(0, 1)); });

constexpr auto heavy = sn::vocabulary<{.frequency_threshold = 0.75}>(word, sn::weights(weight));
constexpr auto telling = sn::vocabulary<{.frequency_threshold = 2, .min_diff_from_avg = 0}>(
    word, sn::labels(label), sn::weights(weight));
constexpr auto covered = sn::vocabulary<{.top_k = 1, .coverage_top_k = 1}>(word, initial);
constexpr auto shuffled =
    sn::vocabulary<{.top_k = 5, .reserved_tokens = {"", "c"}, .fingerprint_shuffle = true}>(word);
constexpr auto rough = sn::approximate_vocabulary<{.top_k = 200, .reserved_tokens = {"<pad>"}}>(
    word, sn::weights(weight));

constexpr auto definition = sn::pipeline(
    sn::keep(heavy, telling, covered, shuffled, rough, sn::mode(word), sn::mode(weight)));
struct features : decltype(definition) {};

std::vector<record> once_each(tokens const& words) {
  std::vector<record> rows;
  for (std::string_view const each : words) rows.push_back({std::string(each), 1, "y"});
  return rows;
}

/// Many distinct words, a few of them common, with weights whose sums round.
std::vector<record> many_records(std::size_t count) {
  std::mt19937_64 random(count);
  std::vector<record> rows(count);
  for (record& row : rows) {
    std::uint64_t const rank = random() % (std::uint64_t{1} << random() % 17);
    row = {std::to_string(rank), static_cast<double>(random() % 1000) / 7,
           std::to_string((rank + random() % 2) % 5)};
  }
  return rows;
}

TEST_CASE("weights order the tokens, and are what the threshold sees") {
  auto const fitted = sn::fit(features{}, std::vector<record>{{"a", 0.25, "y"},
                                                              {"a", 0.25, "y"},
                                                              {"b", 3, "y"},
                                                              {"c", 0.75, "y"},
                                                              {"d", 0.75, "y"},
                                                              {"e", NAN, "y"}});
  CHECK(to_vector(fitted.value(heavy)) == tokens{"b", "d", "c"});
  CHECK(to_vector(fitted.value(heavy).scores()) == std::vector{3.0, 0.75, 0.75});
  CHECK(to_vector(fitted.value(heavy).counts()) == std::vector<std::int64_t>{1, 1, 1});
  CHECK(to_vector(fitted.value(rough)) == tokens{"<pad>", "b", "d", "c", "a"});
  CHECK(fitted.value(sn::mode(word)) == "a");
  CHECK(fitted.value(sn::mode(weight)) == 0.25);

  for (double const bad : {-1.0, double{INFINITY}}) {
    std::string const message = support::error_of(
        [&] { static_cast<void>(sn::fit(features{}, std::vector<record>{{"a", bad, "y"}})); });
    CHECK(message == "word with weight: a weight is negative or infinite");
  }
}

TEST_CASE("labels order the tokens by information, and rows without a token count") {
  auto const fitted = sn::fit(
      features{},
      std::vector<record>{
          {"sure", 4, "x"}, {"vague", 3, "x"}, {"vague", 3, "y"}, {"rare", 1, "x"}, {{}, 5, "y"}});
  // Each label has half of the weight, so a token that only meets one has a bit for each unit.
  word_list const& found = fitted.value(telling);
  CHECK(to_vector(found) == tokens{"sure", "vague"});
  CHECK(found.scores()[0] == doctest::Approx(4).epsilon(1e-4));
  CHECK(found.scores()[1] == 0);
}

TEST_CASE("weights that are shares of a total choose the tokens that unit weights do") {
  constexpr auto best = sn::vocabulary<{.top_k = 3}>(word, sn::labels(label), sn::weights(weight));
  auto const fitted_with = [&](double each) {
    std::vector<record> rows(300, {"noise", 0, "x"});
    for (std::size_t row = 0; row < 200; ++row) {
      rows[row] = {row % 10 < 2 ? "a" + std::to_string(row % 2) : "z" + std::to_string(row % 7),
                   each, row % 2 == 0 ? "x" : "y"};
    }
    return sn::fit(sn::pipeline(sn::keep(best)), rows);
  };
  auto const unit = fitted_with(1);
  // Each of the two meets one label 20 times, which is a bit each time.
  CHECK(to_vector(unit.value(best) | std::views::take(2)) == tokens{"a1", "a0"});
  CHECK(unit.value(best).scores()[0] == doctest::Approx(20).epsilon(1e-3));
  for (double const each : {1.0 / 200, 0.7, 1e-300}) {
    auto const small = fitted_with(each);
    CHECK(to_vector(small.value(best)) == to_vector(unit.value(best)));
    CHECK(to_vector(small.value(best).scores()) == to_vector(unit.value(best).scores()));
  }
}

TEST_CASE("the information by chance is the hypergeometric mean, by either method") {
  auto const log_choose = [](double n, double k) {
    return std::lgamma(n + 1.0L) - std::lgamma(k + 1.0L) - std::lgamma(n - k + 1.0L);
  };
  for (auto const& [rows, token, with_label] :
       {std::array{10, 1, 5}, {10, 9, 8}, {5000, 700, 1200}, {400'000, 90'000, 130'000}}) {
    long double expected = 0;
    for (int joint = std::max(1, token + with_label - rows); joint <= std::min(token, with_label);
         ++joint) {
      expected += std::exp(log_choose(with_label, joint) - log_choose(rows, token) +
                           log_choose(rows - with_label, token - joint)) *
                  joint * std::log2(1.0L * joint * rows / token / with_label);
    }
    CHECK(sn::detail::information_by_chance(rows, token, with_label) ==
          doctest::Approx(static_cast<double>(expected)).epsilon(1e-7));
  }
}

TEST_CASE("coverage adds each key's best; reserved tokens come first; a shuffle goes by SHA-1") {
  auto const words = sn::fit(features{}, once_each({"ax", "ax", "ax", "ay", "ay", "bx", "by"}));
  CHECK(to_vector(words.value(covered)) == tokens{"ax", "by"});

  // Python's hashlib orders them d, e, c, a, b. The sixth, A, is cut before c is taken out.
  auto const letters = sn::fit(features{}, once_each({"A", "a", "b", "c", "d", "e"}));
  CHECK(to_vector(letters.value(shuffled)) == tokens{"", "c", "d", "e", "a", "b"});
  CHECK(letters.value(shuffled).reserved_size() == 2);
  CHECK(letters.value(sn::mode(word)) == "A");
  for (auto const& [size, start] : std::map<std::size_t, std::uint32_t>{{0, 0xDA39A3EE},
                                                                        {55, 0xCEF734BA},
                                                                        {56, 0x90130536},
                                                                        {64, 0xBB2FA3EE},
                                                                        {200, 0x94218CAA}}) {
    CHECK(sn::detail::sha1(std::string(size, 'x'))[0] == start);
  }
}

TEST_CASE("integers in lists take the same options, with a weight for each item") {
  constexpr auto codes = sn::column<"codes", sn::list<std::int16_t>>;
  constexpr auto amounts = sn::column<"amounts", sn::list<float>>;
  constexpr auto is_odd = sn::key_fn<"is_odd">([](int code) { return code % 2 != 0; });
  std::vector<std::vector<std::int16_t>> const given{{2, 4, 3}, {}, {4, 5, -1, 6}};
  std::vector<std::vector<float>> const shares{{1, 2, 0.5}, {}, {2, 0.25, 0.125, 3}};
  auto const [found] =
      sn::analyze(sn::columns(codes = given, amounts = shares),
                  sn::vocabulary<{.top_k = 2, .coverage_top_k = 1, .reserved_tokens = {0, -1}}>(
                      codes, is_odd, sn::weights(amounts)));
  CHECK(to_vector(found) == std::vector<std::int16_t>{0, -1, 4, 6, 3});
  CHECK(to_vector(found.scores()) == std::vector<double>{0, 0, 4, 3, 0.5});
}

TEST_CASE("coverage keeps the tokens of each key that reach its threshold") {
  // By hand: a1 and b1 occur 4 times and tell the label, for 4 bits; b2 occurs twice, for none.
  std::vector<record> rows{{"b2", 1, "p"}, {"b2", 1, "q"}, {"c1", 1, "p"}, {"c2", 1, "q"}};
  rows.insert(rows.end(), 4, {"a1", 1, "p"});
  rows.insert(rows.end(), 4, {"b1", 1, "q"});
  auto const [common, informative] = sn::analyze(
      rows, sn::vocabulary<{.top_k = 1, .coverage_frequency_threshold = 2}>(word, initial),
      sn::vocabulary<{.top_k = 1, .min_diff_from_avg = 0, .coverage_mutual_info_threshold = 2}>(
          word, sn::labels(label), initial));
  CHECK(to_vector(common) == tokens{"b1", "a1", "b2"});
  CHECK(to_vector(informative) == tokens{"b1", "a1"});
}

TEST_CASE("there is no mode of nothing, and that of floats has their sign") {
  auto const mode_of = [](std::vector<double> const& values) {
    sn::combiners::value_mode<double>::State counts;
    sn::combiners::value_mode<double>::add(counts, values);
    return sn::combiners::value_mode<double>::extract(counts);
  };
  CHECK(mode_of({-1.5, 2, -2.5, -1.5, -2.5}) == -2.5);
  CHECK(mode_of({0.0, -0.0, -1}) == 0);
  CHECK(support::error_of([&] { mode_of({}); }) == "there are no values");
}

TEST_CASE("weighted vocabularies have the same bits for any thread count, and keep their bounds") {
  std::vector<record> const rows = many_records(50'000);
  auto const fitted = sn::fit(features{}, rows, {.threads = 1});
  CHECK(sn::fit(features{}, rows, {.threads = 3}).to_bytes() == fitted.to_bytes());

  std::map<std::string_view, double> exact;
  double total = 0;
  for (record const& row : rows) exact[*row.word] += row.weight, total += row.weight;
  REQUIRE(exact.size() > 4096);
  for (auto const& [token, sum] : exact) {
    auto const score_in = [&, &wanted = token](word_list const& list) {
      return list.scores()[static_cast<std::size_t>(list.id_of(wanted))];
    };
    if (sum > 0.76) REQUIRE(score_in(fitted.value(heavy)) == doctest::Approx(sum));
    if (sum <= total / 201) continue;
    REQUIRE(fitted.value(rough).id_of(token) > 0);
    double const excess = score_in(fitted.value(rough)) - sum;
    REQUIRE((excess > -1e-6 && excess <= total / 201));
  }
}

TEST_CASE("a sum of weights has the same bits in any order, and is as good as a long double's") {
  std::mt19937_64 random(6);
  for (int trial = 0; trial < 300; ++trial) {
    int const scale = static_cast<int>(random() % 1950) - 1130;
    std::vector<double> weights(1 + random() % 20);
    for (double& each : weights)
      each = std::ldexp(static_cast<double>(random()), scale + static_cast<int>(random() % 130));
    auto const sum = [&] {
      sn::detail::weight_sum halves[2];
      for (double const each : weights) halves[random() % 2] += sn::detail::weight_sum(each);
      return static_cast<double>(halves[0] += halves[1]);
    };
    double const first = sum();
    std::shuffle(weights.begin(), weights.end(), random);
    REQUIRE(sum() == first);
    REQUIRE(static_cast<double>(sn::detail::weight_sum(weights[0])) == weights[0]);
    long double const exact = std::accumulate(weights.begin(), weights.end(), 0.0L);
    REQUIRE(std::abs(first - exact) <= exact * 0x1p-51L);
  }
}

TEST_CASE("any split merges to the whole") {
  std::vector<record> const rows = many_records(300);
  tokens words;
  tokens labels;
  std::vector<double> weights;
  for (record const& row : rows) {
    words.push_back(std::string_view(*row.word).substr(0, 2));
    labels.push_back(row.label);
    weights.push_back(std::floor(row.weight) / 8);
  }
  std::vector<sn::list<std::string_view>> lists(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) lists[i] = {&words[i], i % 9 == 0 ? 0U : 1U};

  auto const same = [](word_list const& a, word_list const& b) {
    return support::nearly_equal{}(a, b) && support::nearly_equal{}(a.scores(), b.scores());
  };
  support::check_laws_by(same, heavy, words, weights);
  support::check_laws_by(same, rough, words, weights);
  support::check_laws_by(same, telling, lists, labels, weights);
  support::check_laws(covered, words);
  support::check_laws(shuffled, words);
  support::check_laws(sn::mode(word), words);
  support::check_laws(sn::mode(weight), weights);
  support::check_laws_by(
      [&](auto const& a, auto const& b) {
        return same(a.terms, b.terms) && a.documents == b.documents;
      },
      sn::statistic_t<sn::combiners::count_documents<std::string_view>, decltype(word)>{}, lists);
}

TEST_CASE("a token that repeats more often than there are rows has no mutual information") {
  using combiner = sn::op_of<decltype(telling)>::combiner;
  tokens const twice{"a", "a"};
  combiner::State state;
  combiner::add(state, {{{twice.data(), 2}}}, tokens{"y"}, std::vector{1.0});
  CHECK(support::error_of([&] {
          static_cast<void>(combiner::extract(state));
        }).starts_with("the token 'a' occurs more often than there are rows"));
}

TEST_CASE("a saved vocabulary that is cut short or altered is refused or is a vocabulary") {
  sn::byte_writer out;
  out(sn::fit(features{}, once_each({"a", "b", "ab", ""})).value(heavy));
  for (std::size_t at = 0; at < out.bytes().size(); ++at) {
    word_list read;
    sn::byte_reader cut(std::string_view(out.bytes()).substr(0, at));
    cut(read);
    CHECK(!cut.ok());

    std::string altered = out.bytes();
    altered[at] ^= 3;
    sn::byte_reader in(altered);
    in(read);
    for (std::size_t id = 0; id < read.size(); ++id)
      CHECK(read.id_of(read[id]) == static_cast<std::int32_t>(id));
  }
}

TEST_CASE("vocabulary files are written as tf.Transform writes them, and read back") {
  support::scratch_folder const folder;
  std::string const path = folder.path("tokens");
  auto const fitted =
      sn::fit(features{}, std::vector<record>{{"a b", 2, "y"}, {"a b", 1, "y"}, {"7", 0.75, "y"}});
  sn::write_vocabulary(fitted.value(covered), path);
  CHECK(support::read_file(path) == "a b\n7\n");
  CHECK(to_vector(sn::read_vocabulary(path)) == tokens{"a b", "7"});

  for (auto const& [list, text] :
       {std::pair(&fitted.value(covered), "2 a b\n1 7\n"),
        std::pair(&fitted.value(rough), "-1 <pad>\n3.0 a b\n0.75 7\n")}) {
    sn::write_vocabulary(*list, path, {.store_frequency = true});
    CHECK(support::read_file(path) == text);
    word_list const read = sn::read_vocabulary(path, {.store_frequency = true});
    CHECK(to_vector(read) == to_vector(*list));
    sn::write_vocabulary(read, path, {.store_frequency = true});
    CHECK(support::read_file(path) == text);
  }
}

TEST_CASE("a token that the format cannot hold is an error, which leaves the older file") {
  support::scratch_folder const folder;
  std::string const path = folder.write("tokens", "old\n");
  auto const failure_of = [&](word_list const& list) {
    return folder.error_of([&] { sn::write_vocabulary(list, path); });
  };
  auto const list_of = [](tokens const& words) {
    return sn::detail::list_of_tokens<std::string_view>(words);
  };
  CHECK(failure_of(list_of({"a", ""})) == "tokens: cannot write: the token with id 1 is empty");
  CHECK(failure_of(list_of({"a\nb"})).ends_with("id 0 holds a line break"));
  CHECK(failure_of(list_of({"a\r"})).ends_with("id 0 holds a line break"));

  word_list grown = list_of({"b"});
  grown.keep_ids_of(list_of({"a"}));
  CHECK(failure_of(grown).starts_with("tokens: cannot write: refit has appended tokens"));
  CHECK((support::read_file(path) == "old\n" && folder.entries() == 1));
  sn::write_vocabulary(grown, path, {.has_no_buckets = true});
  CHECK(support::read_file(path) == "a\nb\n");
}

TEST_CASE("a vocabulary file as people save it gives its tokens, or the cause") {
  support::scratch_folder const folder;
  auto const read = [&](std::string_view bytes, sn::read_vocabulary_options options = {}) {
    std::string joined;
    std::string const failure = folder.error_of([&] {
      for (auto const token : sn::read_vocabulary(folder.write("v", bytes), options))
        (joined += token) += '|';
    });
    return failure == "no error" ? joined : failure;
  };
  for (char const* const same : {"a\n b\n", "a\n b",
                                 "\xEF\xBB\xBF"
                                 "a\r\n b\r\n\r\n",
                                 "a\r b\r"})
    CHECK(read(same) == "a| b|");
  CHECK(read("").empty());
  CHECK(read("a\n\nb\n") == "v, line 2: the line is empty");
  CHECK(read("a\nb\nc\nb\n") == "v, line 2: 'b' is on a later line too");
  CHECK(read("\xFF\xFE"
             "a") == R"(v: the file is UTF-16; set .encoding = "UTF-16")");
  using namespace std::string_view_literals;
  CHECK(read("\xFF\xFE\xF3\0\r\0\n\0z\0"sv, {.encoding = "UTF-16"}) == "ó|z|");
  CHECK(read("a\nLe\xF3n\n").starts_with("v, line 2: the text is not UTF-8; set .encoding"));
  CHECK(read("a\nLe\xF3n\n", {.encoding = "windows-1252"}) == "a|León|");
  CHECK(read("a\nLe\xF3n\n", {.encoding = "bytes"}) == "a|Le\xF3n|");
  CHECK(read("\xFD\x37zXZ\0"sv) == "v: the file is compressed, but not with gzip; unpack it first");
  CHECK(read("abc\n", {.limits = {.vocabulary_bytes = 3}}).ends_with("if that is right"));
  CHECK(read("abc\n", {.limits = {.vocabulary_bytes = 4}}) == "abc|");

  // As `uniq -c` writes them: indented, after a tab, and with a count of empty lines.
  for (char const* const counted : {"     12 a b\n      3  c\n", "  12\ta b\n   3\t c\n"}) {
    CHECK(read(counted).ends_with("say with .store_frequency whether those are frequencies"));
    CHECK(read(counted, {.store_frequency = true}) == "a b| c|");
  }
  CHECK(read("      2 \n      1 a\n").ends_with("whether those are frequencies"));
  CHECK(read("      2 \n      1 a\n", {.store_frequency = true}) ==
        "v, line 1: expected a score, a space and a token");
  CHECK(read("2 a\n  \n").ends_with("whether those are frequencies"));
  CHECK(read("2 a \n  \n", {.store_frequency = true}) == "a |");
  CHECK(read("a \nb\t\n \n").ends_with("say with .trim whether to drop those"));
  CHECK(read("a \nb\t\n \n", {.trim = true}) == "a|b|");
  CHECK(read("a \nb\t\n \n", {.trim = false}) == "a |b\t| |");
  CHECK(read("a \nb\n \n") == "a |b| |");
  CHECK(read(" 1\n 2\n") == " 1| 2|");
  CHECK(read("1\n2 b\n") == "1|2 b|");
  CHECK(read("\x1F\x8B").starts_with("v: for gzip files, include <sinter/io/gzip.hpp>"));
  CHECK(read("12 Main St\n").starts_with("v: every line starts with a number and a space"));
  CHECK(read("12 Main St\n", {.store_frequency = false}) == "12 Main St|");
  CHECK(read("12 Main__SPACE__St\n", {.store_frequency = true}) == "Main St|");
  CHECK(read("1 a\nb\n", {.store_frequency = true}) ==
        "v, line 2: expected a score, a space and a token");
  CHECK(!sn::try_read_vocabulary(folder.path("absent")));

  CHECK(to_vector(sn::read_vocabulary<std::int8_t>(folder.write("v", "-1\n7\n"))) ==
        std::vector<std::int8_t>{-1, 7});
  CHECK(sn::try_read_vocabulary<std::int8_t>(folder.write("v", "1\n300\n"))
            .error()
            .ends_with("line 2: '300' is not a valid int8"));
}

}  // namespace
