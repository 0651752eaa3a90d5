// Files that are compressed, hostile or changing, and jobs that are watched or stopped.

#include <sinter/io/gzip.hpp>
#include <sinter/progress_bar.hpp>

#include <support/csv_cells.hpp>
#include <support/tables.hpp>

#include <sys/resource.h>
#include <sys/wait.h>

namespace {

namespace sn = sinter;
namespace fs = std::filesystem;
using namespace std::chrono_literals;
using support::gzipped;
using support::rows;

constexpr auto n = sn::column<"n", std::int32_t>;
constexpr auto two_phases = sn::pipeline(sn::output<"n">(n - sn::max(n - sn::min(n))));

std::string counting(std::size_t count) {
  std::string text = "n,half\n";
  for (std::size_t i = 0; i < count; ++i)
    text += std::to_string(i) + ',' + std::to_string(i / 2) + '\n';
  return text;
}

rows read(std::string_view bytes) {
  return support::scan_all(support::csv_in_memory(bytes), {{"n", sn::element_type::int32, false}});
}

std::string failure(std::string_view bytes) {
  return support::error_of([&] { read(bytes); });
}

TEST_CASE("gzip reads as the plain file does, in any number of members") {
  std::string const text = counting(2 * sn::chunk_rows);
  rows const expected = read(text);
  REQUIRE(expected.size() == 2 * sn::chunk_rows);
  CHECK((read(gzipped(text)) == expected));
  CHECK((read(gzipped(text.substr(0, 3)) + gzipped("") + gzipped(text.substr(3)) +
              std::string(9, '\0')) == expected));

  // A header with every optional part. Its extra field moves each later byte across the end of a
  // read.
  std::string const body = gzipped("n\n1\n").substr(12);
  std::string const next = gzipped("2\n");
  for (std::size_t extra = 32768 - 70; extra < 32768; ++extra) {
    std::string bytes("\x1F\x8B\x08\x1E\0\0\0\0\0\x03", 10);
    bytes += {static_cast<char>(extra % 256), static_cast<char>(extra / 256)};
    bytes.append(extra, 'x').append("name\0note\0cc", 12).append(body).append(next);
    REQUIRE((read(bytes) == rows{{"1"}, {"2"}}));
  }
}

TEST_CASE("damaged gzip is an error") {
  std::string const good = gzipped(counting(60));
  for (std::size_t size = 2; size < good.size(); ++size)
    REQUIRE(failure(good.substr(0, size)) == "f.csv: the gzip data is truncated");
  // Nothing checks the time and name before the data, or the bits that fill its last byte.
  for (std::size_t at = 12; at < good.size(); ++at) {
    std::string changed = good;
    changed[at] = static_cast<char>(changed[at] ^ 1);
    REQUIRE(failure(changed).starts_with("f.csv: the gzip data is "));
  }
  CHECK(failure(good + "more") == "f.csv: the gzip data is followed by bytes that are not gzip");

  auto const* const codec = std::exchange(sn::detail::linked_gzip, nullptr);
  CHECK(failure(good) ==
        "f.csv: for gzip files, include <sinter/io/gzip.hpp> and link with -lisal");
  sn::detail::linked_gzip = codec;
}

TEST_CASE("an encoding gives the text that the same file has in UTF-8") {
  auto const texts = [](std::string_view bytes, char const* encoding) {
    return support::scan_all(support::csv_in_memory(bytes, {.encoding = encoding}),
                             {{"t", sn::element_type::string, false}});
  };
  // Long enough for characters to be cut by the ends of reads, at odd and even offsets.
  std::string latin = "t\n";
  std::u16string wide = u"\uFEFFt\r\n";
  constexpr std::size_t count = 30'000;
  for (std::size_t i = 0; i < count; ++i) {
    latin += "Le\xF3n\x80\x80\x80\n";
    wide += u"ó\U0001F600\r\n";
  }
  std::string const little(reinterpret_cast<char const*>(wide.data()), 2 * wide.size());
  std::string big = little;
  for (std::size_t i = 0; i < big.size(); i += 2) std::swap(big[i], big[i + 1]);

  CHECK((texts(latin, "windows-1252") == rows(count, {"León€€€"})));
  CHECK((texts(gzipped(latin), "windows-1252") == rows(count, {"León€€€"})));
  CHECK((texts("t\nLe\xF3n\n", "bytes") == rows{{"Le\xF3n"}}));
  rows const expected(count, {"ó\U0001F600"});
  CHECK((texts(little, "UTF-16") == expected));
  CHECK((texts(big, "UTF-16") == expected));
  CHECK((texts(little.substr(2), "UTF-16LE") == expected));
  CHECK((texts(big.substr(2), "UTF-16BE") == expected));

  auto const refusal = [&](std::string_view bytes, char const* encoding) {
    return support::error_of([&] { texts(bytes, encoding); });
  };
  CHECK(refusal(big, "").ends_with(R"(set .encoding = "UTF-16")"));
  CHECK(refusal(little.substr(2), "").ends_with(R"(set .encoding = "UTF-16LE")"));
  CHECK(refusal(big.substr(2), "").ends_with(R"(set .encoding = "UTF-16BE")"));
  CHECK(refusal(little, "windows-1252").ends_with("of another kind than .encoding says"));
  CHECK(refusal(little, "UTF-16BE").ends_with("of another kind than .encoding says"));
  CHECK(refusal("\xEF\xBB\xBFt\na\n", "windows-1252") ==
        "f.csv: the file is marked as UTF-8; leave out .encoding");
  CHECK(refusal(latin + "\x81", "windows-1252") ==
        "f.csv, line 30002: the text is not valid windows-1252; is .encoding right?");
  CHECK(refusal(little + 'x', "UTF-16") ==
        "f.csv, line 30002: the file ends inside a character of UTF-16; is .encoding right?");
  CHECK(refusal(latin, "klingon").starts_with("f.csv: .encoding is 'klingon', which is unknown"));
}

TEST_CASE("a content stamp is shared by a copy, and changed by an edit") {
  using sn::detail::source_file;
  support::scratch_folder const folder;
  std::string const text = counting(30'000);
  source_file const file(folder.write("a", text));
  CHECK(file.content_stamp() == source_file(folder.write("copy", text)).content_stamp());
  CHECK(file.content_stamp(0) != source_file::in_memory("f", text + '\n').content_stamp(0));
  for (std::size_t const at : {std::size_t{0}, text.size() / 2, text.size() - 1}) {
    std::string edited = text;
    edited[at] = '?';
    source_file const other = source_file::in_memory("f", edited);
    CHECK(other.content_stamp() != file.content_stamp());
    bool const is_sampled = at != text.size() / 2;
    CHECK((other.content_stamp(0) != file.content_stamp(0)) == is_sampled);
  }
}

TEST_CASE("a file that changes at any time during a job is an error") {
  std::string const text = counting(2 * sn::chunk_rows);
  support::scratch_folder const folder;
  auto const failure_after = [&](int phase, std::uint64_t row,
                                 std::function<void(std::string const&)> const& change) {
    std::string const path = folder.write("f.csv", text);
    auto const at_that_time = [&](sn::progress const& at) {
      if (at.phase == phase && at.rows == row) change(path);
    };
    return folder.error_of([&] {
      static_cast<void>(sn::fit_transform(
          two_phases, sn::csv(path), {.threads = 1, .on_progress = at_that_time, .kept_bytes = 0}));
    });
  };
  auto const disguised_edit = [](std::string const& path) {
    auto const written = fs::last_write_time(path);
    std::fstream(path).seekp(7).put('9');
    fs::last_write_time(path, written);
  };
  auto const truncation = [&](std::string const& path) { fs::resize_file(path, text.size() - 6); };
  auto const replacement = [&](std::string const& path) {
    fs::rename(folder.write("new", text), path);
  };

  for (int phase = 0; phase < 3; ++phase) {
    CHECK(failure_after(phase, sn::chunk_rows, truncation)
              .starts_with("f.csv: the file was truncated after"));
    CHECK(failure_after(phase, sn::chunk_rows, disguised_edit)
              .starts_with("f.csv: the file changed after"));
  }
  for (int phase = 0; phase < 2; ++phase) {
    CHECK(failure_after(phase, 2 * sn::chunk_rows, disguised_edit)
              .starts_with("f.csv: the file changed after"));
    CHECK(failure_after(phase, 2 * sn::chunk_rows, replacement)
              .starts_with("f.csv: the file changed after"));
  }
  CHECK(failure_after(9, 0, truncation) == "no error");
}

TEST_CASE("a source's identity follows its files and the options that affect values") {
  support::scratch_folder const folder;
  std::string const a = folder.write("a.csv", "n\n1\n");
  std::string const b = folder.write("b.csv", "n\n2\n");
  std::string const plain = sn::csv(a).identity();
  CHECK(sn::csv({b, a}).parts().at(1).identity() == plain);
  CHECK(sn::csv(a, {.limits = {.columns = 9}}).identity() == plain);
  for (sn::csv_options const& options :
       std::vector<sn::csv_options>{{.names = {"n"}},
                                    {.skip = 1},
                                    {.missing = {"1"}},
                                    {.separator = ';'},
                                    {.decimal = ','},
                                    {.time_formats = {"%s"}},
                                    {.skip_bad_rows = sn::bad_rows(n)},
                                    {.encoding = "bytes"}}) {
    CHECK(sn::csv(a, options).identity() != plain);
  }
  folder.write("a.csv", "n\n3\n");
  CHECK(sn::csv(a).identity() != plain);
}

// Sanitizers reserve address space beyond any cap, and scan too slowly for the default limit.
#if !defined(__has_feature)
#define __has_feature(feature) 0  // NOLINT(bugprone-reserved-identifier)
#endif
#if defined(__OPTIMIZE__) && !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__) && \
    !__has_feature(address_sanitizer) && !__has_feature(thread_sanitizer)
constexpr bool is_full_size = true;
#else
constexpr bool is_full_size = false;
#endif

/// The error of a fit in another process, which has 5 s of processor time and 400 MB more memory.
std::string capped_failure(support::scratch_folder const& folder, std::string const& path) {
  pid_t const child = ::fork();
  REQUIRE(child >= 0);
  if (child == 0) {
    rlim_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages;
    rlim_t const bytes = pages * static_cast<rlim_t>(::getpagesize()) + 400'000'000;
    rlimit const memory{bytes, bytes};
    rlimit const time{5, 5};
    if ((is_full_size && ::setrlimit(RLIMIT_AS, &memory) != 0) ||
        ::setrlimit(RLIMIT_CPU, &time) != 0)
      std::_Exit(1);
    sn::limits const most = is_full_size ? sn::limits{} : sn::limits{.row_bytes = 200'000};
    [&]() noexcept {
      folder.write("message", folder.error_of([&] {
        static_cast<void>(sn::fit(two_phases, sn::csv(path, {.limits = most}), {.threads = 1}));
      }));
    }();
    std::_Exit(0);
  }
  int status = -1;
  ::waitpid(child, &status, 0);
  return status == 0 ? support::read_file(folder.path("message")) : "killed";
}

TEST_CASE("hostile files are refused within caps on memory and time") {
  support::scratch_folder const folder;
  for (char const* const start : {"n,note\n1,a\n2,\"", "Title\n\n\""}) {
    std::string const path = folder.write("f.csv", start);
    fs::resize_file(path, 2'000'000'000);
    CAPTURE(std::string(start));
    std::string const message = capped_failure(folder, path);
    CHECK(message.starts_with("f.csv, line 3: the row is longer than"));
    CHECK(message.ends_with("close its quote, or raise .limits.row_bytes"));
  }

  // 2 MB that expand to 2 GB.
  for (char const filling : {'7', ',', '\n'}) {
    std::string const member = gzipped(std::string(4'000'000, filling));
    REQUIRE(member.size() <= 4000);
    for (char const* const start : {"n,note\n1,a\n", ""}) {
      std::string bomb = gzipped(start);
      for (int i = 0; i < 500; ++i) bomb += member;
      CAPTURE(filling);
      CAPTURE(std::string(start));
      std::string const message = capped_failure(folder, folder.write("f.gz", bomb));
      CAPTURE(message);
      CHECK(message.find("raise .limits.") != std::string::npos);
    }
  }
}

TEST_CASE("a request to stop reaches into a long row, and into a loop over many tokens") {
  std::string const text = "n\n\"" + std::string(1'000'000, 'x');
  std::vector<sn::column_spec> const wanted{n.spec};
  auto const scan = support::csv_in_memory(text).open(wanted);
  scan->interrupt();
  CHECK_THROWS_AS(scan->make_reader()->claim(), sn::stopped);

  std::stop_source stop;
  std::size_t step = 0;
  auto const endless = [&](std::size_t /*index*/) {
    for (stop.request_stop(); step < 1'000'000; ++step) sn::detail::stop_point(step);
  };
  CHECK_THROWS_AS(sn::detail::for_each_index({.stop = stop.get_token()}, 1, 1, endless),
                  sn::stopped);
  CHECK(step < 20'000);
  CHECK_NOTHROW(sn::detail::stop_point());
}

TEST_CASE("a progress line has the phase, rows, bytes and time left, and fits the terminal") {
  using sn::detail::progress_line;
  sn::progress const quarter{0, 2, 1'234'567, 9, 25'000'000, 100'000'000};
  CHECK(progress_line(quarter, 30, 79) ==
        "fit 1/2 [#####...............] 25%  1.23M rows  25.0 MB  1:30 left");
  CHECK(progress_line(quarter, 3000, 50) == "fit 1/2 25%  1.23M rows  25.0 MB  2:30:00 left");
  CHECK(progress_line(quarter, 30, 11) == "fit 1/2 25%");
  CHECK(progress_line({2, 2, 999'999, 0, 0, 0}, 7, 79) == "transform  1.00M rows  0:07");
}

TEST_CASE("a progress bar redraws its line on a terminal, and writes whole lines to a log") {
  support::scratch_folder const folder;
  std::FILE* const log = std::fopen(folder.path("log").c_str(), "w");
  REQUIRE(log != nullptr);
  std::string const text = counting(sn::chunk_rows + 5);
  static_cast<void>(sn::fit_transform(two_phases, support::csv_in_memory(text),
                                      {.on_progress = sn::progress_bar(log)}));
  static_cast<void>(std::fclose(log));
  std::ifstream lines(folder.path("log"));
  std::string line;
  for (std::string const phase : {"fit 1/2", "fit 2/2", "transform"}) {
    std::getline(lines, line);
    char const* const rest = phase == "fit 1/2" ? "167 kB  in " : "in ";  // only one reads the file
    CHECK(line.starts_with(phase + " [####################] 100%  16.4k rows  " + rest));
  }
  CHECK(!std::getline(lines, line));

  sn::detail::file_handle const screen("/dev/ptmx", O_RDWR | O_NOCTTY);
  if (!screen.is_open() || ::unlockpt(screen.descriptor()) != 0) return;
  std::FILE* const terminal =
      ::fdopen(::open(::ptsname(screen.descriptor()), O_WRONLY | O_NOCTTY), "w");
  REQUIRE(terminal != nullptr);
  {
    sn::detail::progress_display display(terminal);
    std::chrono::steady_clock::time_point const start;
    display.update({0, 1, 1, 4, 0, 0}, start);
    display.update({0, 1, 2, 4, 0, 0}, start + 2s);
    display.update({0, 1, 3, 4, 0, 0}, start + 2s + 1ms);
  }
  static_cast<void>(std::fclose(terminal));
  std::string shown;
  for (char byte = 0; screen.read(&byte, 1) == 1;) shown += byte;
  CHECK(shown ==
        "\rfit 1/1 [##########..........] 50%  2 rows  0:02 left\x1B[K"
        "\rfit 1/1 [###############.....] 75%  3 rows  0:01 left\x1B[K\r\n");
}

}  // namespace
