#include "files.hpp"
#include "support.hpp"

#include <algorithm>
#include <list>
#include <map>
#include <ranges>
#include <sstream>

using namespace stream_test;

namespace {

/// Counts down. Its state can be saved.
struct countdown {
  int64_t left = 0;

  std::optional<int64_t> operator()() { return left == 0 ? std::nullopt : std::optional(left--); }
  void transfer(st::archive& saved) { saved(left); }
};

}  // namespace

TEST_CASE("range is half-open, in either direction, up to the limits of int64") {
  CHECK(show(st::range(4)) == "0 1 2 3");
  CHECK(show(st::range(5, 1)).empty());
  CHECK(show(st::range(5, 1, -2)) == "5 3");
  CHECK(show(st::range(1, 8, 3)) == "1 4 7");
  CHECK(show(st::range(INT64_MAX - 1, INT64_MAX, 5)) == "9223372036854775806");
  CHECK(show(st::range(INT64_MIN, INT64_MAX, INT64_MAX)) ==
        "-9223372036854775808 -1 9223372036854775806");
  CHECK(st::range(1, 8, 3).cardinality() == 3);
  CHECK(st::range(INT64_MIN, INT64_MAX, 2).cardinality() == std::uint64_t{1} << 63U);
  CHECK(failure_of([] { return st::range(0, 5, 0); }) == "range: the step must not be 0");
  CHECK_THROWS_AS(st::range(UINT64_MAX), sn::error);
}

TEST_CASE("counter has no end, and what needs one refuses it") {
  CHECK(show(st::counter(10, -3) | st::take(3)) == "10 7 4");
  CHECK(st::counter().cardinality() == st::infinite);
  CHECK_THROWS_AS(static_cast<void>(st::counter().cardinality().count()), sn::error);
  CHECK(failure_of([] { return st::counter() | st::to_vector(); }) ==
        "to_vector: the stream has no end; put take before it");
}

TEST_CASE("a stream is a view that works with std::ranges") {
  using stream = decltype(upto(1));
  static_assert(std::ranges::input_range<stream const> && std::ranges::view<stream>);
  static_assert(std::ranges::borrowed_range<stream>);

  call_count calls = 0;
  numbers taken;
  std::ranges::copy(upto(10, -1, &calls) | std::views::take(3), std::back_inserter(taken));
  CHECK(taken == numbers{0, 1, 2});
  CHECK(calls == 3);
  CHECK(*std::ranges::find(upto(10), 7) == 7);  // the iterator outlives its stream

  auto const empty = upto(0).begin();
  CHECK_THROWS_AS(*empty, sn::error);
}

TEST_CASE("from_range reads any range, and refers to one that has a name") {
  numbers values{3, 1, 2};
  auto const lent = st::from_range(values);
  values[0] = 4;
  CHECK(show(lent) == "4 1 2");
  CHECK(show(lent) == "4 1 2");
  CHECK(lent.cardinality() == 3);
  CHECK(show(st::from_range({int64_t{5}, int64_t{6}})) == "5 6");
  CHECK(show(st::from_range(std::map<int, std::string>{{2, "b"}, {1, "a"}})) == "(1,a) (2,b)");
  CHECK(st::from_range(std::views::iota(0)).cardinality() == st::infinite);
  check_resumes([] { return st::from_range(std::list<int64_t>{4, 5, 6}); });
}

TEST_CASE("a range that reading uses up is read no further than asked, and only once") {
  std::istringstream text("1 2 3");
  auto const words = st::from_range(std::views::istream<int64_t>(text)) | st::take(2);
  CHECK(show(words) == "1 2");
  CHECK(text.tellg() == 3);
  CHECK(failure_of([&] { return words.begin(); }).starts_with("this range can be read only once"));

  std::vector<std::unique_ptr<int64_t>> boxes;
  boxes.push_back(boxed{}(7));
  auto const moved = st::from_range(std::move(boxes));
  CHECK(show(moved) == "7");
  CHECK_THROWS_AS(static_cast<void>(moved.begin()), sn::error);
}

TEST_CASE("each pass over a generator starts afresh, unless it cannot be copied") {
  auto const three = st::from_generator(countdown{3});
  CHECK(show(three) == "3 2 1");
  CHECK(show(three) == "3 2 1");
  check_resumes([] { return st::from_generator(countdown{3}); });

  struct connection : countdown {
    std::unique_ptr<int> handle{};
  };
  auto const once = st::from_generator(connection{{1}});
  CHECK(show(once) == "1");
  CHECK_THROWS_AS(static_cast<void>(once.begin()), sn::error);
}

TEST_CASE("list_files gives each matching file once, in order") {
  scratch_folder const folder;
  auto const b = folder.write("b.txt", "2");
  auto const a = folder.write("a.txt", "1");
  std::filesystem::create_directory(folder.path("folder.txt"));
  CHECK(show(st::list_files({folder.path("*.txt"), a})) == a + " " + b);
  CHECK(show(st::text_lines(st::list_files(folder.path("*.txt")))) == "1 2");
  CHECK(failure_of([&] { return st::list_files(folder.path("*.csv")); }) ==
        "list_files: no file matches " + folder.path("*.csv"));
}

TEST_CASE("text_lines takes any line end, and keeps empty and unended lines") {
  scratch_folder const folder;
  auto const lines_of = [&](std::string_view bytes) {
    return st::text_lines(std::filesystem::path(folder.write("a", bytes))) | st::to_vector();
  };
  using lines = std::vector<std::string>;
  CHECK(lines_of("").empty());
  CHECK(lines_of("\n") == lines{""});
  CHECK(lines_of("\xEF\xBB\xBFone\r\n\r\ntwo\rthree\n\nfour") ==
        lines{"one", "", "two", "three", "", "four"});
  // The reader's buffer ends between the CR and the LF.
  std::string const filler(65535, 'x');
  CHECK(lines_of(filler + "\r\n" + filler + filler) == lines{filler, filler + filler});
  CHECK(failure_of([&] { return lines_of("\xFF\xFEx"); }).ends_with(R"(set .encoding = "UTF-16")"));

  std::vector const files{folder.write("b", "1\r\n2\r\n"), folder.write("c", ""),
                          folder.write("d", "3\n\n4")};
  check_resumes([&] { return st::text_lines(files); });
}

TEST_CASE("lines that are written over an earlier batch keep nothing of it") {
  scratch_folder const folder;
  std::string const wide(20'000, 'x');
  auto const first = folder.write("a", wide + "\nb\nccc\n\nd\n");
  auto const batches = st::text_lines({first, folder.path("gone"), first}) | st::batch(3);
  auto const sizes = st::map([](std::vector<std::string> const& batch) {
    std::string all;
    for (std::string const& line : batch) all += std::to_string(line.size()) + ';';
    return all;
  });
  CHECK(show(batches | sizes | st::ignore_errors(st::error_log())) ==
        "20000;1;3; 0;1;20000; 1;3;0; 1;");

  auto line = st::text_lines(first).begin();
  std::ranges::advance(line, 2);
  CHECK(*line == "ccc");
  CHECK(line->capacity() < wide.size());
}

TEST_CASE("a file that cannot be read fails when it is reached, and says where") {
  scratch_folder const folder;
  auto const good = folder.write("good", "1\n2\n");
  auto const wide = folder.write("wide", "3\n12345\n4\n");
  CHECK(show(st::text_lines({good, folder.path("gone"), good})) == "1 2 E");

  auto const message_for = [](std::string const& path) {
    return failure_of(
        [&] { return st::text_lines(path, {.max_line_bytes = 4}) | st::to_vector(); });
  };
  CHECK(message_for(folder.path("gone")).ends_with("gone: cannot open: No such file or directory"));
  CHECK(message_for(wide).starts_with(wide + ", line 2: the line is longer than 4 bytes"));

  st::error_log const log;
  CHECK(show(st::text_lines({folder.path("gone"), good}) | st::ignore_errors(log)) == "1 2");
  CHECK(log.count() == 1);
}

TEST_CASE("a position in a file that has changed size is refused") {
  scratch_folder const folder;
  auto const lines = st::text_lines(folder.write("a", "1\n2\n"));
  auto at = lines.begin();
  ++at;
  st::position const saved = at.save();
  folder.write("a", "0\n1\n2\n");
  CHECK(failure_of([&] { return lines.resume(saved); }).ends_with("size of " + folder.path("a")));
}

TEST_CASE("fixed_length_records leaves out header and footer, and needs whole records") {
  scratch_folder const folder;
  auto const file = folder.write("a", "HHabcdefF");
  auto const records = [&](int64_t size, int64_t header) {
    return st::fixed_length_records({file, file}, size,
                                    {.header_bytes = header, .footer_bytes = 1});
  };
  CHECK(show(records(3, 2)) == "abc def abc def");
  CHECK(show(records(3, 8)).empty());
  CHECK(show(records(4, 2)) == "E");
  CHECK(show(records(1, 9)) == "E");
  CHECK(failure_of([&] { return *records(4, 2).begin(); }) ==
        file + ": its body of 6 bytes is not a whole number of records of 4 bytes");
  CHECK_THROWS_AS(records(0, 0), sn::error);
  check_resumes([&] { return records(2, 2); });
}
