// What needs a pipeline or a stream, in one file because those are slow to compile.

#include <stream/released.hpp>
#include <support/tables.hpp>

#include <sinter/io/arrow.hpp>
#include <sinter/io/csv.hpp>
#include <sinter/io/tfrecord.hpp>
#include <sinter/stream/sources/tfrecords.hpp>

#include <random>

namespace {

namespace sn = sinter;
namespace st = sinter::stream;
using support::error_of;

constexpr auto price = sn::column<"price", std::optional<float>>;
constexpr auto shop = sn::column<"shop", std::string_view>;

constexpr auto definition = sn::pipeline(sn::output<"price">(price), sn::output<"shop">(shop),
                                         sn::keep(sn::var(price), sn::vocabulary(shop)));
struct features : decltype(definition) {};

std::string synthetic_csv(std::size_t rows) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  std::string text = "shop,price\n";
  for (std::size_t row = 0; row < rows; ++row) {
    text += "shop " + std::to_string(random() % 50) + ',';
    text += (random() % 9 == 0 ? "" : std::to_string(random() % 100'000) + ".1") + '\n';
  }
  return text;
}

std::string fixture(std::string const& suffix) {
  return SINTER_TEST_DIR "/formats/tensorflow." + suffix;
}

TEST_CASE("CSV, Arrow and TFRecord give the same statistics and rows, to the last bit") {
  support::scratch_folder const folder;
  // A fit records whether its reader trimmed text, and the other formats do not trim.
  auto const text = sn::csv(folder.write("a.csv", synthetic_csv(40'000)), {.trim = false});
  auto const fitted = sn::fit(features{}, text, {.threads = 1});
  auto const table = std::make_shared<sn::table<features> const>(fitted.transform(text));
  auto const check = [&](auto const& source) {
    CHECK(sn::fit(features{}, source, {.threads = 3}).to_bytes() == fitted.to_bytes());
    CHECK(support::bytes_of(fitted.transform(source)) == support::bytes_of(*table));
  };

  for (char const* const name : {"a.tfrecord", "a.gz"}) {
    fitted.transform(text, sn::to_tfrecord(folder.path(name)));
    check(sn::tfrecord(folder.path(name)));
  }
  auto const batches = st::tfrecords(folder.path("a.gz")) | st::batch(40'000) |
                       st::parse_examples(features{}) | st::transform(fitted);
  CHECK(support::bytes_of(*batches.begin()) == support::bytes_of(*table));

  ArrowArrayStream stream;
  sn::to_arrow(table, &stream);
  check(sn::from_arrow(&stream));
  CHECK((stream.release == nullptr));

  sn::to_arrow(table, &stream);
  auto const once = sn::from_arrow_once(&stream);
  CHECK(sn::fit(features{}, once).to_bytes() == fitted.to_bytes());
  CHECK(error_of([&] {
          static_cast<void>(sn::fit(features{}, once));
        }).starts_with("the Arrow stream has been read"));
  CHECK(error_of([&] { sn::from_arrow(&stream); }) ==
        "the Arrow stream is null or has been released");
}

constexpr auto n = sn::column<"n", std::int64_t>;
constexpr auto word = sn::column<"word", std::optional<std::string_view>>;
constexpr auto point = sn::column<"point", sn::vec<float>>;
constexpr auto ids = sn::column<"ids", sn::vec<std::int64_t>>;

TEST_CASE("lists of text give the same from memory, Arrow, a row and a stream of temporaries") {
  constexpr auto words = sn::column<"words", sn::list<std::string_view>>;
  constexpr auto copying = sn::pipeline(sn::output<"words">(words));
  constexpr auto counting = sn::pipeline(sn::output<"count">(sn::word_count(words)));
  auto const words_at = [](std::int64_t row) {
    return std::vector(static_cast<std::size_t>(row % 4),
                       std::string(30, 'a') + std::to_string(row));
  };
  std::vector<std::vector<std::string>> lists;
  std::vector<std::int64_t> counts;
  for (std::int64_t row = 0; row < 20'000; ++row) {
    lists.push_back(words_at(row));
    counts.push_back(row % 4);
  }
  auto table = sn::fit_transform(copying, sn::columns(words = lists)).second;

  // Each row points into a list that the next one replaces.
  std::vector<std::string> latest;
  auto const passing = st::range(20'000) | st::map([&](std::int64_t row) {
                         latest = words_at(row);
                         return sn::row(words = latest);
                       });
  CHECK(
      (support::bytes_of(sn::fit_transform(copying, passing).second) == support::bytes_of(table)));

  ArrowArrayStream exported;
  sn::to_arrow(std::move(table), &exported);
  auto const [counter, counted] = sn::fit_transform(counting, sn::from_arrow(&exported));
  CHECK((support::to_vector(sn::get<"count">(counted)) == counts));
  CHECK(sn::get<"count">(counter(sn::row(words = lists[7]))) == 3);
}

TEST_CASE("a stream parses batches of records into tables") {
  auto const records = st::tfrecords({fixture("tfrecord"), fixture("gz")});
  auto const batches =
      records | st::batch(4) | st::parse_examples(n, word, point) | st::to_vector();
  REQUIRE(batches.size() == 2);
  CHECK(support::to_vector(sn::get<"n">(batches[0])) ==
        std::vector<std::int64_t>{-1, 7, INT64_MAX, -1});
  CHECK(support::to_vector(sn::get<"word">(batches[1])) ==
        std::vector<std::optional<std::string_view>>{std::nullopt, ""});
  CHECK(support::to_vector(sn::get<"point">(batches[1])[1]) == std::vector<float>{2, 0.25});

  std::vector<std::string> const all = records | st::to_vector();
  auto const ragged = st::from_range({all[0], all[2]}) | st::batch(2);
  CHECK(error_of([&] {
          static_cast<void>(ragged | st::parse_examples({.threads = 2}, ids) | st::to_vector());
        }) ==
        "parse_examples, record 2 of its batch, column 'ids': it has 1 values, but earlier ones "
        "have 3; declare it as a list");
}

TEST_CASE("a bad record costs only itself, and a misspelt optional column is an error") {
  std::vector<std::string> const good = st::tfrecords(fixture("tfrecord")) | st::to_vector();
  auto const parsed = [](std::vector<std::string> records, auto stage, st::error_log const& log) {
    auto const numbers = [](auto const& table) { return support::to_vector(sn::get<"n">(table)); };
    return st::from_range(std::move(records)) | st::batch(4) | std::move(stage) | st::map(numbers) |
           st::ignore_errors(log);
  };
  // The third has one id, where the first has three.
  std::vector<std::string> const mixed{good[2], "\xFF", good[0], good[0], "\xFF", "\xFF"};
  st::error_log const log;
  CHECK(stream_test::show(parsed(mixed, st::parse_examples({.threads = 2}, n, ids), log)) ==
        "[-1,-1]");
  CHECK(log.count() == 4);
  CHECK(log.first_message().ends_with("of its batch: the record is not a tf.Example"));

  constexpr auto misspelt = sn::column<"wrod", std::optional<std::string_view>>;
  auto const outcome = [&](auto stage) {
    return error_of([&] { static_cast<void>(parsed(good, stage, {}) | st::to_vector()); });
  };
  CHECK(outcome(st::parse_examples(n, misspelt))
            .starts_with("parse_examples: no record has a feature named 'wrod'; found "));
  CHECK(outcome(st::parse_examples<{.allow_absent_features = true}>(n, misspelt)) == "no error");
  // Only the last batch lacks the word.
  stream_test::check_resumes([&] {
    return parsed({good[0], good[0], good[0], good[0], good[1]}, st::parse_examples(n, word), {});
  });
}

TEST_CASE("rows go on past a TFRecord file that is cut short, and one file may lack a feature") {
  support::scratch_folder const folder;
  std::string const whole = support::read_file(fixture("tfrecord"));
  auto const cut = folder.write("cut.tfrecord", whole.substr(0, whole.size() - 3));
  auto const numbers = [&](std::vector<std::string> const& paths, auto column,
                           st::error_log const& log) {
    return st::rows(sn::tfrecord(paths), n, column) | st::ignore_errors(log) |
           st::map([](auto const& row) { return sn::get<"n">(row) % 100; });
  };
  st::error_log const log;
  CHECK(stream_test::show(numbers({cut, folder.path("absent"), fixture("gz")}, word, log)) ==
        "-1 7 -1 7 7");
  CHECK(log.count() == 2);

  std::vector<std::int64_t> const three{3};
  auto const wordless = folder.path("wordless.tfrecord");
  sn::write(sn::fit_transform(sn::pipeline(sn::output<"n">(n)), sn::columns(n = three)).second,
            sn::to_tfrecord(wordless));
  CHECK(stream_test::show(numbers({wordless, fixture("gz"), wordless}, word, log)) == "3 -1 7 7 3");
  CHECK(stream_test::show(numbers({wordless, wordless}, word, log)) == "3 3 E");
}

TEST_CASE("a version 1 position of parsed records resumes") {
  auto const first = [](auto const& table) { return sn::get<"n">(table)[0] % 100; };
  auto const records = st::tfrecords({fixture("tfrecord"), fixture("gz")});
  stream_test::check_released("examples", records | st::batch(2) | st::parse_examples(n, word) |
                                              st::prefetch(1) | st::map(first));
}

TEST_CASE("a stream of records resumes at every cut, in plain and gzip files") {
  stream_test::check_resumes([] { return st::tfrecords({fixture("gz"), fixture("tfrecord")}); });
}

TEST_CASE("a stream resumes deep in a file, and still knows the number of a damaged record") {
  support::scratch_folder const folder;
  std::string bytes;
  for (int copy = 0; copy < 1000; ++copy) bytes += support::read_file(fixture("tfrecord"));
  bytes[bytes.size() - 10] ^= 1;
  auto const records = st::tfrecords({folder.write("a", bytes), fixture("gz")});

  auto position = records.begin();
  for (int i = 0; i < 2000; ++i) ++position;
  auto rest = records.resume(position.save());
  int count = 0;
  auto const read_on = [&] {
    for (; rest != records.end(); ++rest) ++count;
  };
  CHECK(folder.error_of(read_on) ==
        "a, record 3000: the record is corrupted: its checksum is wrong");
  CHECK(count == 999);

  st::error_log const skipped;
  CHECK((records | st::ignore_errors(skipped) | st::to_vector()).size() == 2999 + 3);
  CHECK(skipped.count() == 1);
}

}  // namespace
