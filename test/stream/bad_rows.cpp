#include "files.hpp"
#include "support.hpp"

#include <sinter/io/csv.hpp>
#include <sinter/io/csv_writer.hpp>
#include <sinter/sinter.hpp>

#include <filesystem>
#include <optional>

using namespace stream_test;
using namespace sinter::literals;

namespace {

constexpr auto n = sn::column<"n", int64_t>;
constexpr auto allowed = sn::after(n, sn::check<"allowed">(n % 100_k != 13_k));
constexpr auto checked = sn::pipeline(sn::output<"n">(allowed - sn::min(allowed)));

struct number_of {
  template <sn::row_like Row>
  int64_t operator()(Row const& row) const {
    return sn::get<"n">(row);
  }
  numbers operator()(sn::table<decltype(checked)> const& table) const {
    return {sn::get<"n">(table).begin(), sn::get<"n">(table).end()};
  }
};

struct is_odd {
  template <class Row>
  bool operator()(Row const& row) const {
    return sn::get<"n">(row) % 2 != 0;
  }
};

std::string lines(int64_t first, int64_t end) {
  std::string text = "n\n";
  for (int64_t i = first; i < end; ++i) text += std::to_string(i) + '\n';
  return text;
}

auto rows_in(std::vector<std::string> const& paths) { return st::rows(sn::csv(paths), n); }

auto tolerant(std::vector<std::string> const& paths, st::error_log const& log = {}) {
  return rows_in(paths) | st::map(number_of{}) | st::ignore_errors(log);
}

auto fitted_from(int64_t least) {
  numbers const values{least};
  return sn::fit(checked, sn::columns(n = values));
}

TEST_CASE("every good row is kept, whichever files are absent or bad and whichever rows") {
  st::random_draws random(11);
  for (int trial = 0; trial < 12; ++trial) {
    scratch_folder const folder;
    std::vector<std::string> paths;
    numbers good;
    std::uint64_t bad = 0;
    for (int64_t file = 0; file < 5; ++file) {
      paths.push_back(folder.path(std::to_string(file)));
      std::uint64_t const kind = random.below(6);
      bad += kind < 3 ? 1 : 0;
      std::string text = kind == 1   ? "other\n1\n"
                         : kind == 2 ? std::string(
                                           "\xFD"
                                           "7zXZ\0..",
                                           8)
                                     : "n\n";
      for (int64_t row = 0; kind >= 3 && row < (trial == 0 ? 400 : 4); ++row) {
        bool const is_bad = random.below(5) == 0;
        bad += is_bad ? 1 : 0;
        if (!is_bad) good.push_back(1000 * file + row);
        text += (is_bad ? "x" : "") + std::to_string(1000 * file + row) + '\n';
      }
      if (kind != 0) folder.write(std::to_string(file), text);
    }
    st::error_log const log;
    CHECK((tolerant(paths, log) | st::to_vector()) == good);
    CHECK(log.count() == bad);
    if (trial != 0 && !good.empty()) check_resumes([&] { return tolerant(paths); });
  }
}

TEST_CASE("a quote that is never closed costs only its line") {
  scratch_folder const folder;
  for (std::string const end : {"\n", "\r\n"}) {
    for (int64_t const bad : {0, 5, 16'383, 16'384, 16'386, 16'399}) {
      CAPTURE(bad);
      std::string text = "n,note" + end;
      numbers good;
      for (int64_t row = 0; row < (bad < 10 ? 10 : 16'400); ++row) {
        text += sn::join({std::to_string(row), row == bad ? ",\"cut sh" : ",a", end});
        if (row != bad) good.push_back(row);
      }
      std::vector const paths{folder.write("a", sn::join({text, "x,a", end}))};
      st::error_log const log;
      CHECK((tolerant(paths, log) | st::to_vector()) == good);
      CHECK(log.count() == 2);
      CHECK(log.first_message().starts_with(paths[0] + ", line " + std::to_string(bad + 2)));
      if (bad < 10) check_resumes([&] { return tolerant(paths); });
    }
  }
}

TEST_CASE("the rows before a footer are kept") {
  scratch_folder const folder;
  auto const path = folder.write("a", "name,n\nA,10\nB,20\nTotal,30\n");
  st::error_log const log;
  CHECK(show(tolerant({path, path}, log)) == "10 20 10 20");
  CHECK(log.count() == 2);
}

TEST_CASE("a position resumes on a copy of its source, and on no other") {
  scratch_folder const folder;
  auto at = tolerant({folder.write("a", lines(0, 50)), folder.write("b", lines(50, 99))}).begin();
  std::ranges::advance(at, 20);
  auto const resumed = [saved = at.save()](auto const& stream) {
    return failure_of([&] { CHECK(*stream.resume(saved) == 20); });
  };
  auto const copy = folder.write("c", lines(0, 50));
  CHECK(resumed(tolerant({copy, folder.write("d", lines(50, 99))})) == "no failure");
  CHECK(resumed(tolerant({copy, folder.write("e", lines(51, 100))})).starts_with("cannot resume"));
  CHECK(resumed(tolerant({copy})).starts_with("cannot resume"));
  auto const shifted = sn::csv({copy, folder.path("d")}, {.names = {"n"}, .skip = 2});
  CHECK(resumed(st::rows(shifted, n) | st::map(number_of{}) | st::ignore_errors({}))
            .ends_with("other options for it"));

  numbers values = st::range(40'000) | st::to_vector();
  auto const in_memory = st::rows(sn::columns(n = values));
  st::position const start = in_memory.begin().save();
  CHECK(sn::get<"n">(*in_memory.resume(start)) == 0);
  values[33'333] = 0;
  CHECK(failure_of([&] { return in_memory.resume(start); }).starts_with("cannot resume"));
}

TEST_CASE("a position is refused by another fitted pipeline") {
  scratch_folder const folder;
  auto const rows = rows_in({folder.write("a", lines(0, 9))});
  st::position const saved = (rows | st::transform(fitted_from(1))).begin().save();
  CHECK(sn::get<"n">(*(rows | st::transform(fitted_from(1))).resume(saved)) == -1);
  CHECK(failure_of([&] {
          return (rows | st::transform(fitted_from(2))).resume(saved);
        }).ends_with("another fitted pipeline"));
}

TEST_CASE("a failed check names the file and line, behind any stages") {
  scratch_folder const folder;
  std::vector const paths{folder.write("a", lines(20, 90)), folder.write("b", lines(100, 150))};
  auto const mixed = st::filter(is_odd{}) | st::shuffle(100);
  auto const odd = rows_in(paths) | mixed;
  auto const fitted = fitted_from(0);
  auto const check = [&](auto action) {
    std::string const message = failure_of(action);
    CAPTURE(message);
    CHECK(message.starts_with(paths[1] + ", line 15: "));
    CHECK(message.find("'allowed'") != std::string::npos);
  };
  check([&] { return sn::fit(checked, odd); });
  check([&] { return fitted.transform(odd); });
  check([&] { return odd | st::transform(fitted) | st::to_vector(); });
  check([&] { return std::ranges::distance(odd | st::transform(fitted)); });
  check(
      [&] { return odd | st::batch(8) | st::transform(fitted, {.threads = 2}) | st::to_vector(); });
  // These inner streams have ended before the first row leaves the shuffle.
  auto const each = [](std::string const& path) { return rows_in({path}); };
  check([&] { return sn::fit(checked, st::from_range(paths) | st::flat_map(each) | mixed); });

  numbers const values{1, 2, 4, 13};
  CHECK(failure_of([&] {
          return sn::fit(checked, st::rows(sn::columns(n = values)) | mixed);
        }).starts_with("row 3: "));
}

TEST_CASE("a row that fails a check costs only itself, not its batch, and is never cached away") {
  scratch_folder const folder;
  auto const path = folder.write("a", "n\n1\n13\n2\n3\n113\n213\n13\n13\n4\n");
  auto const batches = rows_in({path}) | st::batch(4) | st::transform(fitted_from(0)) |
                       st::map(number_of{}) | st::cache();
  st::error_log const log;
  for (std::uint64_t const count : {5U, 10U}) {
    CHECK(show(batches | st::ignore_errors(log)) == "[1,2,3] [4]");
    CHECK(log.count() == count);
  }
  CHECK(log.first_message().starts_with(path + ", line 3: "));
  CHECK(show(batches) == "E");
  // Beside a partner, the batch goes as a whole.
  CHECK(show(st::zip(batches, st::counter()) | st::ignore_errors(log)) == "([4],2)");
}

TEST_CASE("zip does not go on out of step") {
  scratch_folder const folder;
  auto const gap =
      rows_in({folder.path("absent"), folder.write("a", lines(5, 9))}) | st::map(number_of{});
  CHECK(failure_of([&] {
          return st::zip(st::counter(), gap) | st::ignore_errors({}) | st::to_vector();
        }).starts_with("zip: skipping this failure would put the streams out of step"));

  auto const pairs = [](int64_t bad, int64_t other) {
    return st::zip(upto(6, bad) | st::batch(2), upto(6, other) | st::batch(2)) |
           st::ignore_errors({});
  };
  CHECK(show(pairs(2, -1)) == "([0,1],[0,1]) E");
  CHECK(show(pairs(2, 2)) == "([0,1],[0,1]) ([3,4],[3,4]) ([5],[5])");
}

TEST_CASE("a stream outlives the format, view and fitted pipeline that it was given by name") {
  scratch_folder const folder;
  auto const build = [&] {
    auto const source = sn::csv(folder.write("a", lines(5, 8)));
    auto const fitted = fitted_from(5);
    auto const counted = std::views::iota(int64_t{7}, int64_t{9});
    return st::concatenate(st::rows(source, n) | st::transform(fitted) | st::map(number_of{}),
                           st::from_range(counted));
  };
  CHECK(show(build()) == "0 1 2 7 8");
}

TEST_CASE("a file that a stream has not reached is still not written over") {
  scratch_folder const folder;
  std::vector const paths{folder.write("a", lines(0, 9)), folder.write("b", lines(0, 9))};
  CHECK(failure_of([&] {
          fitted_from(0).transform(rows_in(paths) | st::take(2), sn::to_csv(paths[1]));
        }).find("it is the input") != std::string::npos);
}

/// Another source, which says that it trims text.
struct trimming {
  struct same_scan final : sn::scan {
    std::unique_ptr<sn::chunk_reader> make_reader() override { return inner->make_reader(); }
    [[nodiscard]] sn::scan_extent extent() const override { return {}; }
    [[nodiscard]] bool trims_text() const override { return trims; }

    std::unique_ptr<sn::scan> inner;
    bool trims = false;
  };

  [[nodiscard]] std::unique_ptr<sn::scan> open(std::span<sn::column_spec const> wanted) const {
    auto made = std::make_unique<same_scan>();
    made->inner = sn::columns(n = values).open(wanted);
    made->trims = trims;
    return made;
  }

  bool trims;
  numbers values{1, 2};
};

TEST_CASE("a stream of rows trims text if its source does") {
  for (bool const trims : {false, true}) {
    auto const rows = st::rows(trimming{trims}, n) | st::filter(is_odd{}) | st::shuffle(100);
    CHECK(rows.open(rows.schema)->trims_text() == trims);
  }
}

}  // namespace
