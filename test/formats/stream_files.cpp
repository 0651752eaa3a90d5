// Lines, records and vocabularies from files that are compressed, encoded, changing or piped.

#include <stream/support.hpp>
#include <support/checks.hpp>

#include <sinter/analyzers/token_file.hpp>
#include <sinter/stream/sources/tfrecords.hpp>

#include <sys/stat.h>

#include <filesystem>
#include <thread>

namespace {

namespace sn = sinter;
namespace st = sinter::stream;
namespace fs = std::filesystem;
using namespace std::string_view_literals;
using stream_test::check_resumes;
using stream_test::show;
using support::gzipped;
using support::read_file;
using support::scratch_folder;

template <class Stream>
std::string failure(scratch_folder const& folder, Stream const& stream) {
  return folder.error_of([&] { static_cast<void>(stream | st::to_vector()); });
}

std::string fixture(std::string const& name) { return SINTER_TEST_DIR "/formats/" + name; }

TEST_CASE("lines and vocabularies are the same through gzip and an encoding") {
  scratch_folder const folder;
  struct spelling {
    std::string bytes;
    char const* encoding;
  };
  std::string const wide("\xFF\xFE\xF3\0\r\0\n\0\xAC\x20\r\0\n\0z\0"sv);
  for (spelling const& each : {spelling{gzipped("ó\n€\nz\n"), ""},
                               {"\xF3\r\x80\rz", "windows-1252"},
                               {wide, "UTF-16"},
                               {wide, "UTF-16LE"},
                               {gzipped(wide), "UTF-16"}}) {
    std::string const path = folder.write("f", each.bytes);
    CHECK(show(st::text_lines(path, {.encoding = each.encoding})) == "ó € z");
    check_resumes([&] { return st::text_lines(path, {.encoding = each.encoding}); });
    CHECK((support::to_vector(sn::read_vocabulary(path, {.encoding = each.encoding})) ==
           std::vector{"ó"sv, "€"sv, "z"sv}));
  }

  std::string const cut = folder.write("cut", gzipped("a\nb\n").substr(0, 20));
  CHECK(failure(folder, st::text_lines(cut)) == "cut: the gzip data is truncated");
  CHECK(sn::try_read_vocabulary(cut).error() == cut + ": the gzip data is truncated");
}

TEST_CASE("every reader names another kind of compression") {
  scratch_folder const folder;
  // The starts of what xz, zstd, bzip2 -1, lz4 and zip write.
  for (std::string_view const start : {"\xFD\x37zXZ\0\0\4"sv, "\x28\xB5\x2F\xFD\x24"sv,
                                       "BZh11AY&SY"sv, "\x04\x22\x4D\x18\x64"sv, "PK\3\4\x0A"sv}) {
    std::string const path = folder.write("f", start);
    std::string const cause = start.starts_with("PK") ? "f: the file is a zip archive"
                                                      : "f: the file is compressed, but not with";
    CHECK(failure(folder, st::text_lines(path)).starts_with(cause));
    CHECK(failure(folder, st::tfrecords(path)).starts_with(cause));
    CHECK(sn::try_read_vocabulary(path).error().starts_with(folder.path(cause)));
    CHECK(failure(folder, st::fixed_length_records(path, 1)).starts_with(cause));
    CHECK(failure(folder, st::fixed_length_records(path, 1)).ends_with("set .raw"));
    CHECK(*st::fixed_length_records(path, std::ssize(start), {.raw = true}).begin() == start);
  }
}

TEST_CASE("a line that is not UTF-8 fails alone, wherever it lies in the reader's buffer") {
  scratch_folder const folder;
  for (std::size_t const before : {0U, 32'765U, 32'767U, 32'768U, 40'000U}) {
    std::string text;
    for (std::size_t i = 0; i < before; ++i) text += "a\n";
    std::string const path = folder.write("f", text + "Le\xF3n\nb\nó\n");
    CHECK(failure(folder, st::text_lines(path))
              .starts_with("f, line " + std::to_string(before + 1) + ": the text is not UTF-8"));
    auto const last = st::skip(static_cast<std::int64_t>(before));
    CHECK(show(st::text_lines(path) | st::ignore_errors({}) | last) == "b ó");
  }
  CHECK(show(st::text_lines(folder.write("f", "Le\xF3n"), {.encoding = "bytes"})) == "Le\xF3n");
}

TEST_CASE("what counts as UTF-8 is what iconv can turn into UTF-16") {
  auto* const converter = ::iconv_open("UTF-16", "UTF-8");
  auto const converts = [&](std::string text) {
    char room[256];
    char* in = text.data();
    char* out = room;
    std::size_t in_left = text.size();
    std::size_t out_left = sizeof room;
    return ::iconv(converter, &in, &in_left, &out, &out_left) == 0;
  };
  // The bytes at which a rule changes, at every place around the end of a block.
  constexpr std::string_view edges =
      "a\x80\x8F\x90\x9F\xA0\xBF\xC1\xC2\xDF\xE0\xED\xEF\xF0\xF4\xF5";
  int valid = 0;
  for (std::size_t code = 0; code < 65'536; ++code) {
    std::string text(code % 37, 'a');
    for (std::size_t digits = code; digits != 0; digits /= 16) text += edges[digits % 16];
    text.append(code % 3 * 20, 'a');
    bool const expected = converts(text);
    valid += expected ? 1 : 0;
    if (sn::detail::arrow_io::is_utf8(text) != expected) FAIL("they differ for ", code);
  }
  CHECK(valid > 100);
  ::iconv_close(converter);
}

TEST_CASE("fixed-length records come through gzip, but may also begin as it does") {
  scratch_folder const folder;
  std::string const packed = folder.write("packed", gzipped("HHabcdefF"));
  auto const records = [&] {
    return st::fixed_length_records(packed, 2, {.header_bytes = 2, .footer_bytes = 1});
  };
  CHECK(show(records()) == "ab cd ef");
  check_resumes(records);
  CHECK(failure(folder, st::fixed_length_records(packed, 2)) ==
        "packed: its body of 9 bytes is not a whole number of records of 2 bytes");
  CHECK(show(st::fixed_length_records(folder.write("plain", "\x1F\x8Bxy"), 2)) == "\x1F\x8B xy");
}

TEST_CASE("a file that changes under a stream, or between its epochs, is an error") {
  scratch_folder const folder;
  auto const check = [&](std::string const& piece, auto make) {
    std::string bytes;
    while (bytes.size() < 400'000) bytes += piece;
    std::string const path = folder.write("f", bytes);
    auto const truncated = make(path);
    auto at = truncated.begin();
    static_cast<void>(*at);
    fs::resize_file(path, bytes.size() - piece.size());
    CHECK(folder.error_of([&] { std::ranges::advance(at, truncated.end()); })
              .starts_with("f: the file was truncated after"));

    auto const rewritten = make(folder.write("f", piece));
    CHECK(failure(folder, rewritten) == "no error");
    folder.write("f", piece + piece);
    CHECK(failure(folder, rewritten).starts_with("f: the file changed after"));
  };
  check("line\n", [](std::string const& path) { return st::text_lines(path); });
  check("1234", [](std::string const& path) { return st::fixed_length_records(path, 4); });
  check(read_file(fixture("tensorflow.tfrecord")),
        [](std::string const& path) { return st::tfrecords(path); });
}

TEST_CASE("a pipe gives each line as it comes, and a worker that waits on it can be joined") {
  scratch_folder const folder;
  std::string const path = folder.path("pipe");
  REQUIRE(::mkfifo(path.c_str(), 0600) == 0);
  REQUIRE(::mkfifo(folder.path("other").c_str(), 0600) == 0);
  sn::detail::file_handle const pipe(path, O_RDWR);
  // A reader that waited for more would wait for ever, since this thread is the writer.
  auto const converse = [&](auto const& lines, auto encode) {
    auto at = lines.begin();
    for (std::string const sent : {"P\n", "b\r", "\nc\r\n", "d\n"}) {
      REQUIRE(pipe.write(encode(sent)));
      CHECK(*at == sent.substr(sent.find_first_not_of('\n'), 1));
      if (sent != "d\n") ++at;
    }
  };
  auto const plain = [](std::string const& text) { return text; };
  auto const once = st::text_lines(path);
  converse(once, plain);
  CHECK(failure(folder, once).starts_with("pipe: a pipe can be read only once; put cache() after"));
  converse(st::text_lines(path, {.encoding = "windows-1252"}), plain);
  converse(st::text_lines(path), &gzipped);
  converse(st::text_lines(path) | st::prefetch(2), plain);

  std::jthread const writer([other = folder.path("other")] {
    CHECK(sn::detail::file_handle(other, O_WRONLY).write("a\nb\n"));
  });
  CHECK(show(st::text_lines(folder.path("other")) | st::cache() | st::repeat(2)) == "a b a b");
}

TEST_CASE("a position resumes on a copy of its files, and on no others") {
  scratch_folder const folder;
  auto const check = [&](std::string const& bytes, std::string const& other, auto make) {
    std::string const first = folder.write("first", bytes);
    auto const whole = make({first, folder.write("second", bytes)});
    auto at = whole.begin();
    st::position const at_start = at.save();
    ++at;
    st::position const inside = at.save();
    std::string const copy = folder.write("copy", bytes);
    auto resumed = make({copy, copy}).resume(inside);
    CHECK(stream_test::advance(resumed) == stream_test::advance(at));

    std::string const edited = folder.write("edited", other);
    for (st::position const& saved : {at_start, inside}) {
      for (st::paths const& files : {st::paths{edited, first}, st::paths{first, edited}}) {
        CHECK(folder.error_of([&] { static_cast<void>(make(files).resume(saved)); }) ==
              "cannot resume: the position was saved with another file, or the file has changed "
              "since");
      }
    }
  };
  check("1\n2\n3\n", "1\n7\n3\n", [](st::paths const& files) { return st::text_lines(files); });
  check("123", "173", [](st::paths const& files) { return st::fixed_length_records(files, 1); });
  std::string const records = read_file(fixture("tensorflow.tfrecord"));
  check(records, std::string(records.size(), 'x'),
        [](st::paths const& files) { return st::tfrecords(files); });
}

TEST_CASE("positions in files that version 1 saved still resume") {
  scratch_folder const folder;
  auto const rest = [](auto const& stream, char const* name) {
    auto at = stream.resume(st::position(read_file(fixture(name))));
    return stream_test::advance(at);
  };
  auto const lines = st::text_lines({folder.write("a",
                                                  "\xEF\xBB\xBF"
                                                  "1\r\n2\r\n"),
                                     folder.write("b", "3\r\n4\r\n5")});
  CHECK(rest(lines, "lines-1.position") == "4 5 ");
  auto const records = st::fixed_length_records(folder.write("c", "HHabcdefF"), 2,
                                                {.header_bytes = 2, .footer_bytes = 1});
  CHECK(rest(records, "records-1.position") == "cd ef ");
  auto const examples = st::tfrecords(fixture("tensorflow.gz"));
  auto second = examples.begin();
  ++second;
  CHECK(rest(examples, "tfrecords-1.position") == stream_test::advance(second));
}

TEST_CASE("a folder or a pattern stands for its data files, in sorted order") {
  scratch_folder const folder;
  for (std::string const name : {"b/2", "b/10", "a", "b/deep/er/3", "b-side", "_id=7/4", "_SUCCESS",
                                 "b/.2.crc", "_temporary/0/5", ".git/6"}) {
    folder.write("data/" + name, name + '\n');
  }
  auto const lines = [&](std::string const& path) {
    std::string shown;
    std::string const refusal =
        folder.error_of([&] { shown = show(st::text_lines(folder.path(path))); });
    return refusal == "no error" ? shown : refusal;
  };
  for (char const* const all : {"data", "data/", "data/*", "data/**", "data/**/*", "d?t[a]"})
    CHECK(lines(all) == "_id=7/4 a b-side b/10 b/2 b/deep/er/3");
  CHECK(lines("data/*/[0-9]") == "_id=7/4 b/2");
  CHECK(lines("data/**/[0-9]") == "_id=7/4 b/2 b/deep/er/3");
  CHECK(lines("data/_S*") == "_SUCCESS");
  CHECK(lines("data/_temporary") == "_temporary/0/5");
  CHECK(lines("data/*.txt") == "no file matches " + folder.path("data/*.txt"));
  CHECK(show(st::list_files(folder.path("data/[_a]*"))) ==
        folder.path("data/_SUCCESS") + ' ' + folder.path("data/a"));

  folder.write("run[1]/x*", "star\n");
  folder.write("run[1]/xy", "other\n");
  folder.write("run1/xz", "decoy\n");
  CHECK(lines("run[1]/x*") == "star");
  CHECK(lines("run[1]/x?") == "star other");

  folder.write("done/_SUCCESS", "");
  CHECK(lines("done") == "done: the folder has no data files");
  folder.write("delta/_delta_log/0.json", "{}");
  CHECK(lines("delta").starts_with("delta/: the folder is a Delta or Hudi table"));
  fs::create_directory_symlink("..", folder.path("data/b/up"));
  CHECK(lines("data") == "data/b/up/: a link leads back to a folder that holds it");
  CHECK(lines("data/**/3") == "data/b/up/: a link leads back to a folder that holds it");

  folder.write("tokens/part-1", gzipped("c\nd"));
  folder.write("tokens/part-0", "a\nb\n\n");
  CHECK((support::to_vector(sn::read_vocabulary(folder.path("tokens"))) ==
         std::vector{"a"sv, "b"sv, "c"sv, "d"sv}));
  folder.write("tokens/part-2", "e\n\nf\n");
  CHECK(sn::try_read_vocabulary(folder.path("tokens/part-*")).error() ==
        folder.path("tokens/part-2, line 2: the line is empty"));
}

}  // namespace
