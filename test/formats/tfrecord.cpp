// The reader against files that TensorFlow wrote, and bytes made here from the specifications.

#include "untyped.hpp"

#include <support/checks.hpp>

#include <sinter/io/tfrecord.hpp>
#include <sinter/runtime/write_job.hpp>

#include <numeric>

namespace {

namespace sn = sinter;
using namespace std::string_literals;
using sn::detail::source_file;
using specs = std::vector<sn::column_spec>;

/// Bit by bit from the polynomial, so that it shares nothing with the reader.
std::string checksum(std::string_view bytes) {
  std::uint32_t crc = ~0U;
  for (char const byte : bytes) {
    crc ^= static_cast<unsigned char>(byte);
    for (int bit = 0; bit < 8; ++bit) crc = crc >> 1U ^ (crc % 2 == 0 ? 0 : 0x82F63B78U);
  }
  crc = (~crc >> 15U | ~crc << 17U) + 0xA282EAD8U;
  return {reinterpret_cast<char const*>(&crc), sizeof crc};
}

std::string header(std::uint64_t length) {
  std::string const bytes(reinterpret_cast<char const*>(&length), sizeof length);
  return bytes + checksum(bytes);
}
std::string record(std::string const& bytes) {
  return header(bytes.size()) + bytes + checksum(bytes);
}

std::string varint(std::uint64_t value) {
  if (value < 128) return {static_cast<char>(value)};
  return static_cast<char>(value % 128 + 128) + varint(value / 128);
}
std::string field(unsigned number, std::string const& bytes) {
  return varint(number * 8 + 2) + varint(bytes.size()) + bytes;
}
std::string raw(float value) { return {reinterpret_cast<char const*>(&value), sizeof value}; }

std::string texts(std::string const& one) { return field(1, field(1, one)); }
std::string floats(std::string const& packed) { return field(2, field(1, packed)); }
std::string integers(std::string const& packed) { return field(3, field(1, packed)); }
std::string entry(std::string const& name, std::string const& feature) {
  return field(1, field(1, name) + field(2, feature));
}
std::string example(std::string const& feature) { return field(1, entry("a", feature)); }

sn::column_spec declared(std::string_view name, std::string_view type) {
  return {name, support::type_named(type.substr(0, type.find('?'))), type.ends_with('?')};
}

/// The cells of a column, or the error.
std::string read(sn::tfrecord_source const& source, std::string_view name, std::string_view type) {
  specs const columns{declared(name, type)};
  try {
    auto const table = support::read_table(source, columns);
    std::string cells;
    for (std::size_t row = 0; row < table.rows(); ++row)
      cells += (row == 0 ? "" : " ") + support::spell(*table.find(0), row);
    return cells;
  } catch (sn::error const& failure) {
    return failure.what();
  }
}

std::string read_file(std::string const& bytes, std::string_view type, sn::limits limits = {}) {
  return read({{source_file::in_memory("f", bytes)}, {.limits = limits}}, "a", type);
}
std::string read_record(std::string const& bytes, std::string_view type) {
  return read_file(record(bytes), type);
}
bool has(std::string const& text, std::string_view part) {
  return text.find(part) != std::string::npos;
}

std::string fixture(std::string const& suffix) {
  return SINTER_TEST_DIR "/formats/tensorflow." + suffix;
}

TEST_CASE("files that TensorFlow wrote") {
  for (char const* const suffix : {"tfrecord", "gz"}) {
    auto const source = sn::tfrecord(fixture(suffix));
    CHECK(read(source, "n", "int64") == "-1 7 9223372036854775807");
    CHECK(read(source, "x", "float?") == "0.5 - -");
    CHECK(read(source, "word", "string?") == "'a\0b' - ''"s);
    CHECK(read(source, "ids", "list<int64>") == "[1,300,1099511627776] [] [5]");
    CHECK(read(source, "tags", "list<string>?") == "['p',''] - []");
    CHECK(read(source, "point", "vec<double>") == "[0,0.25] [1,0.25] [2,0.25]");
  }
  CHECK(has(read(sn::tfrecord(fixture("zlib")), "n", "int64"), "compressed with ZLIB"));
}

TEST_CASE("missing has four spellings, and an empty list is missing only where it is no value") {
  std::string const file = record("") + record(field(1, field(1, field(1, "a")))) +
                           record(example("")) + record(example(field(2, "")));
  CHECK(read_file(file, "float?") == "- - - -");
  CHECK(read_file(file, "string?") == "- - - -");
  CHECK(read_file(file, "vec<float>?") == "- - - -");
  CHECK(read_file(file, "list<float>?") == "- - - []");
  CHECK(read_record(example(floats(raw(NAN))), "int32?") == "-");
  CHECK(has(read_record(example(""), "float"), "f, record 1, column 'a': the value is missing"));
  CHECK(has(read_record(field(1, entry("A", "") + entry("b\n", "")), "float"),
            "no feature of that name; found 'A', 'b?'"));
}

TEST_CASE("an optional column that no record names is a misspelling, unless that is allowed") {
  std::string const others = record(field(1, entry("b", "") + entry("A", "")));
  std::string late;
  for (int i = 0; i < 20'000; ++i) late += record("");
  late += record(example(floats(raw(2))));
  auto const without = source_file::in_memory("f", others);
  auto const with = source_file::in_memory("g", late);

  CHECK(read({{without}, {}}, "a", "float?") ==
        "f: no record has a feature named 'a'; found 'A', 'b'. If the name is right, set "
        ".allow_absent_features");
  CHECK(read({{without}, {.allow_absent_features = true}}, "a", "float?") == "-");
  CHECK(read({{without, with}, {}}, "a", "float?").ends_with("- - 2"));
  CHECK(read_file("", "float?").empty());

  specs const columns{declared("a", "list<float>?")};
  auto const none =
      support::read_table(sn::tfrecord_source({without}, {.allow_absent_features = true}), columns);
  support::scratch_folder const folder;
  sn::detail::write_table(none, *sn::to_tfrecord(folder.path("w")).open_writer(columns), {});
  CHECK(read(sn::tfrecord(folder.path("w")), "a", "list<float>?") == "-");
}

TEST_CASE("every encoding that protobuf allows") {
  std::string const unknown = field(7, "?") + "\x20\x01";
  auto const as_list = [](std::string const& bytes) { return read_record(bytes, "list<int64>"); };
  CHECK(as_list(example(field(3, "\x08\x01" + unknown + field(1, "\x02\x03") + "\x08\x04"))) ==
        "[1,2,3,4]");
  CHECK(as_list(example(field(2, "\x0D" + raw(1) + "\x0D" + raw(2)))) == "[1,2]");
  CHECK(as_list(example(integers("\x01") + integers("\x02"))) == "[1,2]");
  CHECK(as_list(example(integers("\x01") + texts("x") + integers("\x02"))) == "[2]");
  CHECK(as_list(example(integers("\x01")) + unknown + example(integers("\x02"))) == "[2]");
  CHECK(as_list(field(1, field(1, field(2, integers("\x01")) + unknown + field(1, "a") +
                                      field(2, integers("\x02"))))) == "[1,2]");

  for (std::string const& bad :
       {"\x0A\x05x"s, "plain text"s, example(floats("abc")), example(integers("\x80"))})
    CHECK(read_record(bad, "list<float>?") == "f, record 1: the record is not a tf.Example");
}

TEST_CASE("numbers are converted only exactly") {
  CHECK(read_record(example(integers("\x01")), "bool") == "1");
  CHECK(read_record(example(integers("\x05")), "time (ms)") == "5");
  CHECK(read_record(example(integers(varint(1U << 24U))), "float") == "1.67772e+07");
  CHECK(read_record(example(floats(raw(-3))), "int8") == "-3");
  CHECK(has(read_record(example(integers(varint((1U << 24U) + 1))), "float"),
            "16777217 does not fit float"));
  CHECK(has(read_record(example(integers(varint(~0ULL))), "uint64"), "-1 does not fit uint64"));
  CHECK(
      has(read_record(example(floats(raw(1) + raw(0.5))), "list<int8>"), "0.5 does not fit int8"));
  CHECK(has(read_record(example(texts("1")), "float"),
            "stored as bytes, which cannot be read as float"));
  CHECK(has(read_record(example(floats(raw(1))), "time (s)"), "stored as float"));
  CHECK(has(read_record(example(integers("\x01\x02")), "int8"), "it has 2 values; declare"));
}

TEST_CASE("every truncation inside a record and every changed byte is refused") {
  std::string const one = record(example(integers("\x01")));
  std::string const file = one + one;
  CHECK(read_file("", "int8").empty());
  for (std::size_t size = 1; size < file.size(); ++size) {
    CAPTURE(size);
    CHECK(has(read_file(file.substr(0, size), "int8"), size == one.size() ? "1" : "truncated"));
  }
  for (std::size_t at = 0; at < file.size(); ++at) {
    std::string damaged = file;
    damaged[at] ^= 0x10;
    CHECK(has(read_file(damaged, "int8"),
              at < one.size() ? "corrupted" : "record 2: the record is corrupted"));
  }
  CHECK(has(read_file("age,job\n39,Sales\n", "int8"), "f: not a TFRecord file"));
}

TEST_CASE("a record is refused for its length before anything is allocated") {
  CHECK(read_file(header(1ULL << 60U), "int8") ==
        "f, record 1: the record claims 1152921504606846976 bytes, but the limit is 268435456; "
        "raise .limits.record_bytes if that is right");
  CHECK(has(read_file(header(1ULL << 60U), "int8", {.record_bytes = SIZE_MAX}), "truncated"));
  CHECK(has(read_file(header(~0ULL), "int8", {.record_bytes = SIZE_MAX}), "claims"));
  std::string const bytes = example(integers("\x01"));
  CHECK(read_file(record(bytes), "int8", {.record_bytes = bytes.size()}) == "1");
  CHECK(has(read_file(record(bytes), "int8", {.record_bytes = bytes.size() - 1}), "claims"));
}

TEST_CASE("a plain file may start with gzip's magic number") {
  std::string bytes = example(integers("\x01"));
  bytes += field(7, std::string(0x8B1F - bytes.size() - 4, 'x'));
  REQUIRE(record(bytes).starts_with("\x1F\x8B"));
  CHECK(read_record(bytes, "int8") == "1");
}

TEST_CASE("the first fault is reported, with its file and record, at any thread count") {
  support::scratch_folder const folder;
  std::string const good = record(example(integers("\x01")));
  std::string many;
  for (int i = 0; i < 20'000; ++i) many += good;
  auto const source = sn::tfrecord({folder.write("a", many), folder.write("b", ""),
                                    folder.write("c", many + record(example(texts("x"))) + "cut")});
  specs const columns{declared("a", "int8")};
  for (std::size_t const threads : {1U, 3U}) {
    CHECK(folder.error_of([&] { support::read_table(source, columns, threads); })
              .starts_with("c, record 20001, column 'a': it is stored as bytes"));
  }

  REQUIRE(source.parts().size() == 3);
  CHECK(support::read_table(source.parts()[0], columns).rows() == 20'000);
  std::string const identity = source.parts()[0].identity();
  CHECK(identity == sn::tfrecord(folder.path("a")).identity());
  CHECK(identity != sn::tfrecord(folder.write("a", good)).identity());
  CHECK(has(read(source, "a", "int8"), "a: the file was truncated after this source began"));
}

/// Reads the records as `type`, and returns what the writer makes of them, or the error.
std::string rewritten(std::string const& file, std::string_view type,
                      sn::tfrecord_output_options options = {}) {
  support::scratch_folder const folder;
  specs const columns{declared("a", type)};
  auto table =
      support::read_table(sn::tfrecord_source({source_file::in_memory("f", file)}, {}), columns);
  if (type == "uint64") *static_cast<std::uint64_t*>(table.column(0).value_at(0)) += 1;
  std::string const failure = folder.error_of([&] {
    sn::detail::write_table(table,
                            *sn::to_tfrecord(folder.path("out"), options).open_writer(columns), {});
  });
  return folder.entries() == 0 ? failure : support::read_file(folder.path("out"));
}

TEST_CASE("the writer gives protobuf's shortest encoding") {
  std::string words;
  for (std::size_t const size : {0U, 110U, 120U, 127U, 128U, 20'000U, 1U})
    words += record(example(texts(std::string(size, 'x'))));
  words += record(field(1, ""));
  CHECK(rewritten(words, "string?") == words);

  std::string const lists =
      record(example(integers("\x01" + varint(~0ULL)))) + record(example(field(3, "")));
  CHECK(rewritten(lists, "list<int8>") == lists);
  std::string const one = record(example(integers("\x01")));
  CHECK(rewritten(one, "bool") == one);
  CHECK(rewritten(one, "time (us)") == one);
  CHECK(rewritten(one, "double", {.round_doubles = true}) == record(example(floats(raw(1)))));
  CHECK(rewritten("", "float").empty());
}

TEST_CASE("the writer refuses what tf.Example cannot hold, and leaves no file") {
  std::string const largest = record(example(integers(varint(INT64_MAX))));
  CHECK(rewritten(largest, "uint64") ==
        "out, row 0, output 'a': the value is too large for tf.Example's int64");
  CHECK(
      has(rewritten("", "list<double>"), "has no double; cast it to float, or set .round_doubles"));
}

/// The counts were taken with TensorFlow.
TEST_CASE("real files" * doctest::skip(std::getenv("SINTER_DATA") == nullptr ||
                                       *std::getenv("SINTER_DATA") == '\0')) {
  std::string const folder = std::getenv("SINTER_DATA") + "/tfrecord/"s;
  specs const trips{declared("company", "string?"), declared("trip_seconds", "int32?"),
                    declared("dropoff_latitude", "float?"),
                    declared("pickup_census_tract", "int64?"),
                    declared("trip_start_timestamp", "time (s)")};
  auto const taxi =
      support::read_table(sn::tfrecord(folder + "data_tfrecord-00000-of-00002.gz"), trips);
  REQUIRE(taxi.rows() == 9988);
  std::vector<int> missing(trips.size());
  for (std::size_t i = 0; i < trips.size(); ++i) {
    for (std::size_t row = 0; row < taxi.rows(); ++row)
      missing[i] += taxi.find(static_cast<int>(i))->present(row) ? 0 : 1;
  }
  CHECK(missing == std::vector{3402, 5, 338, 9988, 0});

  specs const digits{declared("image_floats", "vec<float>"), declared("image_class", "int8")};
  auto const mnist = support::read_table(sn::tfrecord(folder + "mnist.tfrecord"), digits);
  REQUIRE(mnist.find(0)->values<std::uint64_t>()[1000] == 784'000);
  auto const* const pixels = mnist.find(0)->items().values<float>();
  auto const* const labels = mnist.find(1)->values<std::int8_t>();
  CHECK(std::accumulate(pixels, pixels + 784'000, 0.0) ==
        doctest::Approx(-291181.68624).epsilon(1e-9));
  CHECK(std::accumulate(labels, labels + 1000, 0) == 4498);
}

}  // namespace
