#include <sinter/io/csv_writer.hpp>
#include <sinter/io/gzip.hpp>
#include <sinter/io/npy.hpp>

#include <support/csv_cells.hpp>
#include <support/tables.hpp>

#include <sys/resource.h>

#include <csignal>
#include <random>

namespace {

namespace sn = sinter;
using namespace std::chrono_literals;
using moment = std::chrono::sys_time<std::chrono::milliseconds>;
constexpr auto verbatim = sn::csv_text::verbatim;

struct event {
  BOOST_HANA_DEFINE_STRUCT(event, (std::optional<std::string>, note), (std::optional<float>, small),
                           (std::optional<double>, large), (std::optional<std::int64_t>, count),
                           (std::optional<bool>, flag), (std::optional<moment>, when));
};

template <sn::text Name, class T>
constexpr auto copied = sn::output<Name>(sn::column<Name, std::optional<T>>);

constexpr auto event_definition =
    sn::pipeline(copied<"note", std::string_view>, copied<"small", float>, copied<"large", double>,
                 copied<"count", std::int64_t>, copied<"flag", bool>, copied<"when", moment>);
struct event_features : decltype(event_definition) {};

sn::fitted<event_features> copier() { return sn::fit(event_features{}, std::vector<event>{}); }

event noting(char const* note) {
  event made{};
  made.note = note;
  return made;
}

std::vector<event> random_events(std::size_t count) {
  std::mt19937_64 random(5);
  std::vector<event> events(count);
  auto const often = [&] { return random() % 3 != 0; };
  for (event& each : events) {
    if (often()) each.note.emplace();
    for (auto more = random() % 6; each.note && more != 0; --more)
      *each.note += "ab ,;\"\n\r\t=\0"[random() % 11];
    if (each.note && random() % 8 == 0) each.note->insert(0, random() % 150, 'x');
    auto const small = std::bit_cast<float>(static_cast<std::uint32_t>(random()));
    auto const large =
        often() ? std::bit_cast<double>(random()) : static_cast<double>(random() % 1000) / 8;
    if (often() && !std::isnan(small)) each.small = small;
    if (often() && !std::isnan(large)) each.large = large;
    if (often()) each.count = static_cast<std::int64_t>(random()) >> random() % 64;
    if (often()) each.flag = often();
    if (often())
      each.when = moment(
          1ms * (static_cast<std::int64_t>(random() % 300'000'000'000'000) - 60'000'000'000'000));
  }
  return events;
}

TEST_CASE(
    "CSV reads back to the same bits, by either way of writing and on any number of threads") {
  support::scratch_folder const folder;
  std::vector<event> const events = random_events(2 * sn::chunk_rows + 9);
  auto const table = copier().transform(events);
  sn::write(table, sn::to_csv<verbatim>(folder.path("a.csv")), {.threads = 1});
  CHECK((support::bytes_of(copier().transform(sn::csv(folder.path("a.csv")))) ==
         support::bytes_of(table)));

  copier().transform(events, sn::to_csv<verbatim>(folder.path("b.csv.gz")), {.threads = 3});
  REQUIRE(std::system(("gzip -d " + folder.path("b.csv.gz")).c_str()) == 0);
  CHECK((support::read_file(folder.path("a.csv")) == support::read_file(folder.path("b.csv"))));
}

TEST_CASE("values are spelt as other programs expect") {
  support::scratch_folder const folder;
  std::string const path = folder.path("f.csv");
  auto const written = [&](std::vector<event> const& events, auto const& target) {
    std::string const message =
        folder.error_of([&] { sn::write(copier().transform(events), target); });
    return message == "no error" ? support::read_file(path) : message;
  };
  std::vector<event> const events{{"say \"hi\"", 0.1F, 1e21, -7, true, moment(1709211900042ms)},
                                  {"", 39.0F, -0.0, {}, false, moment(-1ms)},
                                  {" x", NAN, -INFINITY, {}, {}, {}},
                                  {}};
  CHECK(written(events, sn::to_csv<verbatim>(path)) ==
        "note,small,large,count,flag,when\n"
        "\"say \"\"hi\"\"\",0.1,1e+21,-7,true,2024-02-29T13:05:00.042Z\n"
        "\"\",39.0,-0.0,,false,1969-12-31T23:59:59.999Z\n"
        "\" x\",,-inf,,,\n"
        ",\"\",,,,\n");
  CHECK(written({}, sn::to_csv<verbatim>(path)) == "note,small,large,count,flag,when\n");
  CHECK(
      written({noting("=a,b")},
              sn::to_csv<verbatim>(path, {.separator = '\t', .header = false, .missing = "NA"})) ==
      "=a,b\tNA\tNA\tNA\tNA\tNA\n");
  CHECK(written({noting("NA")}, sn::to_csv<verbatim>(path, {.missing = "NA"}))
            .starts_with("f.csv: row 0, output 'note': the value equals .missing"));
  CHECK(written({{}, {{}, {}, {}, {}, {}, moment::max()}}, sn::to_csv<verbatim>(path)) ==
        "f.csv: row 1, output 'when': the time is outside the years 0 to 9999");
  CHECK(written(events, sn::to_csv<verbatim>(path, {.missing = "-7"}))
            .starts_with("f.csv: row 0, output 'count': the value equals .missing"));
  CHECK(written({{"1.5", 1.5F, 2, {}, {}, {}}},
                sn::to_csv<verbatim>(path, {.separator = ';', .decimal = ',', .header = false})) ==
        "1.5;1,5;2,0;;;\n");
  CHECK_THROWS_AS(sn::to_csv(path, {.decimal = ','}), sn::error);
  CHECK_THROWS_AS(sn::to_csv(path, {.separator = '.'}), sn::error);
  CHECK_THROWS_AS(sn::to_csv(path, {.missing = "a,b"}), sn::error);

  auto const safe = sn::to_csv<sn::csv_text::spreadsheet_safe>(path, {.header = false});
  for (std::string const note :
       {"=1+1", "+1", "-1", "@a", "\t=1", "\r=1", "  =1", "'a", "\xEF\xBC\x9D(1)"})
    CHECK(written({noting(note.c_str())}, safe) == "\xEF\xBB\xBF\"'" + note + "\",,,,,\n");
  CHECK(written({{"a=1", -1.0F, {}, {}, {}, {}}}, safe) == "\xEF\xBB\xBF\"a=1\",-1.0,,,,\n");

  constexpr auto only_note = sn::select<"note">(event_features{});
  CHECK(folder
            .error_of([&] {
              sn::write(sn::fit_transform(only_note, events).second, sn::to_csv<verbatim>(path));
            })
            .starts_with("f.csv: row 3, output 'note': every value of the row is missing"));
}

TEST_CASE("integers of every length are spelt as to_string spells them") {
  auto const is_right = [](auto value) {
    char text[sn::detail::csv::most_value_bytes];
    return std::string(text, sn::detail::csv::spell(text, value)) == std::to_string(value);
  };
  bool all = is_right(INT64_MIN) && is_right(UINT64_MAX) && is_right(std::int8_t{-128});
  for (std::int64_t four = 0; four < 10'000; ++four)
    all &= is_right(four) && is_right(-10'001 * four);
  for (std::uint64_t power = 1; power <= UINT64_MAX / 10; power *= 10)
    all &= is_right(10 * power) && is_right(10 * power - 1);
  CHECK(all);
}

TEST_CASE("fractions get the digits that to_chars gives them") {
  auto const is_right = [](auto value) {
    char ours[sn::detail::csv::most_value_bytes];
    char theirs[sn::detail::csv::most_value_bytes];
    char const* const end =
        std::to_chars(theirs, std::end(theirs), value, std::chars_format::fixed).ptr;
    return value == std::trunc(value) ||
           std::string_view(ours, sn::detail::csv::spell(ours, value)) ==
               std::string_view(theirs, end);
  };
  std::mt19937_64 random(2);
  for (int i = 0; i < 20'000; ++i) {
    double const any =
        std::ldexp(1 + static_cast<double>((random() | 1ULL << 50U) >> 12U) * 0x1p-52, i % 66 - 13);
    double const brief = static_cast<double>(10 + random() % 100'000) / std::pow(10, i % 5);
    for (double const value : {any, -brief})
      REQUIRE((is_right(value) && is_right(static_cast<float>(value))));
  }
}

TEST_CASE("a job that fails leaves the old file, and nothing beside it") {
  support::scratch_folder const folder;
  std::string const path = folder.write("out.csv", "old");
  std::string text = "note,small,large,count,flag,when\n";
  for (std::size_t i = 0; i < sn::chunk_rows + 5; ++i) text += "a,,,,,\n";
  auto const failure = [&] {
    return folder.error_of(
        [&] { copier().transform(support::csv_in_memory(text), sn::to_csv<verbatim>(path)); });
  };

  // To the writer, this limit is a disk that fills up.
  rlimit usual{};
  ::getrlimit(RLIMIT_FSIZE, &usual);
  rlimit const tiny{.rlim_cur = 1000, .rlim_max = usual.rlim_max};
  auto* const handler = std::signal(SIGXFSZ, SIG_IGN);
  ::setrlimit(RLIMIT_FSIZE, &tiny);
  std::string const message = failure();
  ::setrlimit(RLIMIT_FSIZE, &usual);
  static_cast<void>(std::signal(SIGXFSZ, handler));
  CHECK(message == "out.csv: cannot write: File too large");

  text += "b,bad,,,,\n";
  CHECK(failure().starts_with("f.csv, line 16391, column 'small'"));
  CHECK(support::read_file(path) == "old");
  CHECK(folder.entries() == 1);
}

struct sample {
  BOOST_HANA_DEFINE_STRUCT(sample, (std::int64_t, id), (std::vector<float>, point),
                           (std::optional<double>, weight), (bool, label));
};

constexpr auto sample_definition =
    sn::pipeline(sn::output<"id">(sn::column<"id", std::int64_t>),
                 sn::output<"point">(sn::column<"point", sn::vec<float>>), copied<"weight", double>,
                 sn::output<"label">(sn::column<"label", bool>));
struct sample_features : decltype(sample_definition) {};

sn::table<sample_features> table_of(std::vector<sample> const& samples) {
  return sn::fit_transform(sample_features{}, samples).second;
}

TEST_CASE("a .npy file has the bytes that NumPy saves, and vecs are spread over columns") {
  support::scratch_folder const folder;
  auto const table = table_of({{-1, {0.5F, 2}, 0.1, true}, {1LL << 40, {3, -4}, {}, false}});
  // np.save("matrix.npy", np.array([[-1, .5, 2, .1, 1], [2**40, 3, -4, np.nan, 0]], np.float32))
  sn::write(table, sn::to_npy<float>(folder.path("f.npy")));
  CHECK((support::read_file(folder.path("f.npy")) ==
         support::read_file(SINTER_TEST_DIR "/io/matrix.npy")));

  sn::write(table, sn::to_csv(folder.path("f.csv")));
  CHECK(support::read_file(folder.path("f.csv")) ==
        "id,point[0],point[1],weight,label\n-1,0.5,2.0,0.1,true\n1099511627776,3.0,-4.0,,false\n");

  std::vector<sample> many;
  std::vector<std::int32_t> expected;
  for (int i = 0; i < int{sn::chunk_rows} + 700; ++i) {
    many.push_back({i, {static_cast<float>(-i)}, 2 * i, i % 2 == 1});
    expected.insert(expected.end(), {i, -i, 2 * i, i % 2});
  }
  sn::fit(sample_features{}, many)
      .transform(many, sn::to_npy<std::int32_t>(folder.path("streamed.npy")));
  sn::write(table_of(many), sn::to_npy<std::int32_t>(folder.path("f.npy")));
  std::string const bytes = support::read_file(folder.path("f.npy"));
  CHECK((bytes == support::read_file(folder.path("streamed.npy"))));
  CHECK(bytes.substr(10).starts_with(
      "{'descr': '<i4', 'fortran_order': False, 'shape': (17084, 4), } "));
  CHECK((bytes.substr(128) ==
         std::string_view(reinterpret_cast<char const*>(expected.data()), 4 * expected.size())));
}

TEST_CASE("a value that the matrix cannot hold is refused") {
  support::scratch_folder const folder;
  auto const failure = [&](sample const& row, auto const& target) {
    return folder.error_of([&] { sn::write(table_of({row}), target); });
  };
  auto const floats = sn::to_npy<float>(folder.path("f"));
  auto const integers = sn::to_npy<std::int32_t>(folder.path("f"));
  CHECK(
      failure({16'777'217, {}, 0, true}, floats) ==
      "f: row 0, output 'id': float cannot hold 16777217; choose a wider type, or cast the output");
  CHECK(failure({0, {}, 1e39, true}, floats)
            .starts_with("f: row 0, output 'weight': float cannot hold 1e+39"));
  CHECK(failure({0, {0.5F}, 0, true}, integers)
            .starts_with("f: row 0, output 'point': int32 cannot hold 0.5;"));
  CHECK(failure({0, {}, {}, true}, integers)
            .starts_with("f: row 0, output 'weight': the value is missing"));
  CHECK(folder.entries() == 0);

  using sn::detail::converts_to;
  CHECK((converts_to<std::int32_t>(-0x1p31F) && !converts_to<std::int32_t>(0x1p31F) &&
         !converts_to<std::int64_t>(NAN)));
  CHECK((converts_to<std::uint64_t>(0x1p63) && !converts_to<std::uint64_t>(0x1p64) &&
         !converts_to<std::uint8_t>(-1)));
  CHECK((converts_to<bool>(1.0) && !converts_to<bool>(2.0) && !converts_to<bool>(2) &&
         converts_to<float>(double{INFINITY})));
  CHECK((converts_to<double>(INT64_MIN) && !converts_to<double>(INT64_MAX) &&
         !converts_to<double>(UINT64_MAX)));
}

}  // namespace
