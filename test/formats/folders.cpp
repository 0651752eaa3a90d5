// Partition columns, and targets that would replace an input.

#include "untyped.hpp"

#include <stream/support.hpp>
#include <support/tables.hpp>

#include <sinter/cache.hpp>
#include <sinter/io/csv.hpp>
#include <sinter/io/csv_writer.hpp>
#include <sinter/io/npy.hpp>
#include <sinter/io/tfrecord.hpp>

#include <filesystem>

namespace {

namespace sn = sinter;
namespace st = sinter::stream;
namespace fs = std::filesystem;
using support::scratch_folder;

constexpr auto x = sn::column<"x", std::int64_t>;
constexpr auto zone = sn::column<"zone", std::int64_t>;
constexpr auto copying = sn::pipeline(sn::output<"x">(x));
struct copier : decltype(copying) {};

/// Writes a column "x" in the format that the name ends with.
std::string write_part(scratch_folder const& folder, std::string const& name,
                       std::vector<std::int64_t> const& values) {
  std::string const path = folder.write(name, "");
  auto const table = sn::fit_transform(copier{}, sn::columns(x = values)).second;
  name.ends_with(".csv") ? sn::write(table, sn::to_csv(path))
                         : sn::write(table, sn::to_tfrecord(path));
  return path;
}

/// The cells of the last of some columns, such as {"zone", "int8?"}, or the error.
template <class Source>
std::string cells(scratch_folder const& folder, Source const& source,
                  std::vector<std::pair<std::string_view, std::string_view>> const& declared) {
  std::vector<sn::column_spec> specs;
  specs.reserve(declared.size());
  for (auto const& [name, type] : declared)
    specs.push_back(
        {name, support::type_named(type.substr(0, type.find('?'))), type.ends_with('?')});
  std::string all;
  std::string const failure = folder.error_of([&] {
    auto const table = support::read_table(source, specs, 2);
    for (std::size_t row = 0; row < table.rows(); ++row)
      all += support::spell(*table.find(static_cast<int>(specs.size()) - 1), row) + ' ';
  });
  return failure == "no error" ? all : failure;
}

/// `open(path)` makes a source of the format whose files end in `suffix`.
template <class Open>
void check_partitions(std::string const& suffix, Open open) {
  scratch_folder const folder;
  std::string const first =
      write_part(folder, "x=9/zone=04/a%3Db=S%C3%A3o%2f%+/p" + suffix, {1, 2});
  write_part(folder, "x=9/zone=-200/a%3Db=/p" + suffix, {3});
  write_part(folder, "x=9/zone=__HIVE_DEFAULT_PARTITION__/a%3Db=NULL/p" + suffix, {4});
  folder.write("x=9/_SUCCESS", "");
  folder.write("x=9/zone=04/.p.crc", "junk");

  for (char const* const path : {"x=9", "x=9/zone=*", "x=9/*/*/p.*"}) {
    auto const all = open(folder.path(path));
    CHECK(cells(folder, all, {{"zone", "int16?"}, {"x", "int64"}}) == "3 1 2 4 ");
    CHECK(cells(folder, all, {{"x", "int64"}, {"zone", "int16?"}}) == "-200 4 4 - ");
    CHECK(cells(folder, all, {{"zone", "string?"}}) == "'-200' '04' '04' - ");
    CHECK(cells(folder, all, {{"zone", "float?"}, {"a=b", "string"}}) ==
          "'' 'São/%+' 'São/%+' 'NULL' ");
  }

  auto const all = open(folder.path("x=9"));
  CHECK(cells(folder, all.parts().at(1), {{"zone", "uint8"}}) == "4 4 ");
  CHECK(cells(folder, open(first), {{"x", "int64"}, {"zone", "uint8"}}) == "4 4 ");
  for (char const* const type : {"int8?", "uint32?", "uint64?", "bool?", "time (s)?"}) {
    CHECK(cells(folder, all, {{"zone", type}})
              .starts_with("x=9/zone=-200/a%3Db=/p" + suffix +
                           ", column 'zone': the folder zone=-200 does not name a valid "));
  }
  CHECK(cells(folder, all, {{"zone", "int64"}}).ends_with("as std::optional to allow that"));

  write_part(folder, "x=9/stray" + suffix, {5});
  CHECK(cells(folder, open(folder.path("x=9")), {{"zone", "int64?"}}) ==
        "x=9/stray" + suffix +
            ", column 'zone': other files are in a folder named zone=..., but this one is not");
}

TEST_CASE("the names of folders are columns, of the declared type, in every format") {
  check_partitions(".tfrecord", [](std::string const& path) { return sn::tfrecord(path); });
  check_partitions(".csv", [](std::string const& path) { return sn::csv(path); });
}

TEST_CASE("the rows of a CSV file are counted even if none of its columns is read") {
  for (char const* const text : {"a;b\n1,5;x\n2;y,z\n", "a,b\n\"1\n2\",x\n\n3,y\n",
                                 "a\tb\r\n1\t2\r\n3\t4", "a,b\n1,x\n2,zone\n"}) {
    scratch_folder const folder;
    folder.write("data/zone=7/p.csv", text);
    CAPTURE(std::string(text));
    CHECK(cells(folder, sn::csv(folder.path("data")), {{"zone", "int64"}}) == "7 7 ");
  }
}

TEST_CASE("partitions are fitted, streamed and cached, and a renamed one is read again") {
  scratch_folder const folder;
  write_part(folder, "data/zone=1/p.csv", std::vector<std::int64_t>(sn::chunk_rows + 1, 10));
  write_part(folder, "data/zone=2/p.csv", {20, 30});
  constexpr auto total = sn::sum(x * zone);
  constexpr auto summing = sn::pipeline(sn::keep(total));
  constexpr std::int64_t of_first = 10 * (sn::chunk_rows + 1);
  auto const cached = [&](sn::csv_options const& options = {}) {
    return sn::fit_cached(summing, sn::csv(folder.path("data"), options), folder.path("cache"));
  };
  CHECK(cached().fitted.value(total) == of_first + 100);
  CHECK(cached().report.parts_read.empty());
  fs::rename(folder.path("data/zone=2"), folder.path("data/zone=3"));
  auto const [fitted, report] = cached();
  CHECK(fitted.value(total) == of_first + 150);
  CHECK((report.parts_read == std::vector<std::size_t>{1}));

  std::int64_t streamed = 0;
  for (auto const& row : st::rows(sn::csv(folder.path("data")), x, zone))
    streamed += sn::get<"x">(row) * sn::get<"zone">(row);
  CHECK(streamed == of_first + 150);

  folder.write("data/zone=4/p.csv", "x\n1\nbad\n");
  sn::bad_rows const skipped(summing);
  CHECK(cached({.skip_bad_rows = skipped}).fitted.value(total) == of_first + 154);
  CHECK(skipped.count() == 1);
}

TEST_CASE("a target that is an input is refused by any name, and the input is left whole") {
  scratch_folder const folder;
  std::string const text = "x\n1\n2\n";
  std::string const input = folder.write("data/b.csv", text);
  folder.write("data/a.csv", text);
  fs::create_symlink(input, folder.path("soft"));
  fs::create_hard_link(input, folder.path("hard"));
  sn::detail::file_handle const appending(input, O_WRONLY | O_APPEND);
  auto const fitted = sn::fit(copier{}, sn::csv(input));
  auto const is_refused = [&](auto const& source, auto const& target) {
    std::string const message = support::error_of([&] { fitted.transform(source, target); });
    return message.find(": cannot write: it is the input ") != std::string::npos &&
           support::read_file(input) == text;
  };

  for (std::string const& target :
       {input, folder.path("data/../data/./b.csv"), folder.path("soft"), folder.path("hard"),
        "/dev/fd/" + std::to_string(appending.descriptor())}) {
    for (char const* const source : {"data/b.csv", "soft", "data", "data/*.csv"})
      CHECK(is_refused(sn::csv(folder.path(source)), sn::to_csv(target)));
  }
  CHECK(is_refused(sn::csv(input), sn::to_npy<float>(input)));
  CHECK(is_refused(sn::csv(input), sn::to_tfrecord(input)));

  // This stream finds its files as it goes, on another thread, and passes over what fails.
  auto const lines = [](std::string const& path) { return st::text_lines(path); };
  auto const as_row = [](std::string const& line) { return sn::row(x = std::ssize(line)); };
  auto const found = st::list_files(folder.path("data/*")) | st::flat_map(lines) | st::map(as_row) |
                     st::prefetch(2) | st::ignore_errors({});
  CHECK(is_refused(found, sn::to_csv(input)));
  auto const first_only = st::text_lines(folder.path("data")) | st::map(as_row) | st::take(1);
  CHECK(is_refused(first_only, sn::to_csv(input)));

  sn::bad_rows const skipped(x);
  skipped.write_to(input);
  auto const parts = sn::csv(folder.path("data"), {.skip_bad_rows = skipped}).parts();
  CHECK(cells(folder, parts[0], {{"x", "int64"}}).ends_with("a file that is being read"));

  fitted.transform(sn::csv(folder.path("data")), sn::to_csv(folder.path("data/c.csv")));
  CHECK(support::read_file(folder.path("data/c.csv")) == "x\n1\n2\n1\n2\n");
}

TEST_CASE("every writer gives an open descriptor the bytes that it gives a file") {
  scratch_folder const folder;
  std::vector<std::int64_t> const values{1, 2};
  auto const table = sn::fit_transform(copier{}, sn::columns(x = values)).second;
  auto const check = [&](auto target_at) {
    sn::detail::file_handle const log(folder.write("log", "old "), O_WRONLY | O_APPEND);
    sn::write(table, target_at("/dev/fd/" + std::to_string(log.descriptor())));
    sn::write(table, target_at(folder.path("file")));
    CHECK(support::read_file(folder.path("log")) ==
          "old " + support::read_file(folder.path("file")));
  };
  check([](std::string const& path) { return sn::to_csv(path); });
  check([](std::string const& path) { return sn::to_npy<float>(path); });
  check([](std::string const& path) { return sn::to_tfrecord(path); });

  sn::detail::file_handle const log(folder.write("log", "old "), O_WRONLY | O_APPEND);
  sn::bad_rows const skipped(x);
  skipped.write_to("/dev/fd/" + std::to_string(log.descriptor()));
  auto const source = sn::csv(folder.write("in.csv", "x\nbad\n1\n"), {.skip_bad_rows = skipped});
  CHECK(cells(folder, source, {{"x", "int64"}}) == "1 ");
  CHECK(support::read_file(folder.path("log")).starts_with("old file,line,"));
  CHECK(support::read_file(folder.path("log")).find("bad") != std::string::npos);
}

}  // namespace
