#include <support/csv_cells.hpp>
#include <support/tables.hpp>

#include <random>

namespace {

namespace sn = sinter;
using namespace std::string_literals;
using support::cell;
using support::csv_in_memory;
using support::rows;
using support::scan_all;
using type = sn::element_type;

std::vector<sn::column_spec> age_and_job() {
  return {{"age", type::float64, true}, {"job", type::string, true}};
}

rows parse(std::string_view text, sn::csv_options options = {},
           std::vector<sn::column_spec> const& wanted = age_and_job()) {
  return scan_all(csv_in_memory(text, std::move(options)), wanted);
}

std::string failure(std::string_view text, sn::csv_options const& options = {},
                    std::vector<sn::column_spec> const& wanted = age_and_job()) {
  return support::error_of([&] { parse(text, options, wanted); });
}

TEST_CASE("a file reads the same however it was saved") {
  rows const expected{{"39.5", "Sales"}, {{}, "Craft"}, {"7", {}}};
  for (std::string const text : {
           "age,job\n39.5,Sales\n,Craft\n7,\n",
           "age,job\n39.5,Sales\n,Craft\n7,",
           "age,job\r\n39.5,Sales\r\n,Craft\r\n7,\r\n",
           "age,job\r39.5,Sales\r,Craft\r7,\r",
           "\xEF\xBB\xBF\"age\",\"job\"\n\"39.5\",\"Sales\"\n\"\",\"Craft\"\n\" 7 \",\n",
           "job;id;age\nSales;1;39,5\nCraft;2;NA\n;3;7\n",
           "sep=;\nage;job\n39.5;Sales\nnull;Craft\n7;\n",
           "age\tjob\n39.5\tSales\n\tCraft\n7\t\n",
           " AGE | Job \n 3.95e1 |  Sales\t\n n/a | \"Craft\" \n +7 | \n",
           "Staff, by age\n5\" disk 2\n\n,\nage,job\n\n39.5,Sales\n,Craft\n7,\n",
           "age,job\n\n39.5,Sales\n \n\n,Craft\n\n7,\n,\n , \n,,,,\n\n",
           "age,job,,\n39.5,Sales,,\n?,Craft\n7,,,,,\n",
       }) {
    CAPTURE(text);
    CHECK((parse(text) == expected));
  }
  CHECK((parse("39.5, Sales\nNaN, Craft\n7, ?\n", {.names = {"age", "job"}, .missing = {"?"}}) ==
         expected));
  CHECK((parse("|junk\nAge;Job\n39,5;Sales\n-1;Craft\n7;\n",
               {.names = {"age", "job"}, .skip = 1, .missing = {sn::missing_in("age", "-1")}}) ==
         expected));
  CHECK((parse("age,job\n\"39,5\",Sales\n,Craft\n7,\n", {.decimal = ','}) == expected));
  CHECK((parse("age,,\nid,age,job\n1,39.5,Sales\n", {}, {{"age", type::float32, false}}) ==
         rows{{"39.5"}}));
}

TEST_CASE("text is kept as it is") {
  CHECK((parse("age,job\n1,\"\"\n2,NA\n3,?\n4,\" a,\"\"b\"\"\r\nc \"\n5,5\" nail\n6,\xE9\0x\n"s,
               {.encoding = "bytes"}) == rows{{"1", ""},
                                              {"2", "NA"},
                                              {"3", "?"},
                                              {"4", " a,\"b\"\r\nc "},
                                              {"5", "5\" nail"},
                                              {"6", "\xE9\0x"s}}));
  CHECK(
      (parse("age,job\n-1,-1\n", {.missing = {sn::missing_in("job", "-1")}}) == rows{{"-1", {}}}));
  CHECK((parse("age,job\n1,\"\"\n", {.missing = {""}}) == rows{{"1", {}}}));
  CHECK(parse("age,job\n").empty());
  CHECK(parse("", {.names = {"age", "job"}}).empty());
}

TEST_CASE("a number is read whole or not at all") {
  auto const read_as = [](type element, std::string const& field) {
    std::string const text = "v|w\n" + field + "|w\n";
    std::string const message = failure(text, {}, {{"v", element, false}});
    return message == "no error" ? parse(text, {}, {{"v", element, false}})[0][0].value_or("")
                                 : message.substr(message.find(": ") + 2);
  };
  CHECK(read_as(type::int64, "3.0") == "3");
  CHECK(read_as(type::int64, "1e+05") == "100000");
  CHECK(read_as(type::int64, "-9223372036854775808") == "-9223372036854775808");
  CHECK(read_as(type::uint64, "18446744073709551615.00") == "18446744073709551615");
  CHECK(read_as(type::int32, "00000012") == "12");
  CHECK(read_as(type::int64, "-1234567890123456") == "-1234567890123456");
  CHECK(read_as(type::int32, "2147483648") == "'2147483648' does not fit int32");
  CHECK(read_as(type::int8, "-128") == "-128");
  CHECK(read_as(type::float32, "16777217") == "16777216");
  CHECK(read_as(type::float64, "-Inf") == "-inf");
  CHECK(read_as(type::boolean, "TRUE") == "1");
  CHECK(read_as(type::int32, "3.5") == "'3.5' is not a whole number, but the column is int32");
  CHECK(read_as(type::int64, "3.00000000000000000001")
            .ends_with("is not a whole number, but the column is int64"));
  CHECK(read_as(type::int8, "128") == "'128' does not fit int8");
  CHECK(read_as(type::uint16, "-1") == "'-1' does not fit uint16");
  CHECK(read_as(type::uint64, "-1") == "'-1' does not fit uint64");
  CHECK(read_as(type::int64, "9223372036854775808") == "'9223372036854775808' does not fit int64");
  CHECK(read_as(type::float32, "1e39") == "'1e39' does not fit float");
  CHECK(read_as(type::float64, "1,5").find(".decimal") != std::string::npos);
  CHECK(read_as(type::float64, "NaN").starts_with("the value is missing"));
  for (char const* const field :
       {"12kg", "1 000", "1.2.3", "0x10", "--1", "+-1", "1e", "$5", "5%", "-", "1:", ".", "-."}) {
    CHECK(read_as(type::float64, field).find("is not a valid double") != std::string::npos);
    CHECK(read_as(type::int32, field).find("is not a valid int32") != std::string::npos);
  }
  CHECK(read_as(type::boolean, "2").find("is not a valid bool") != std::string::npos);
}

TEST_CASE("short decimals are rounded as strtod and strtof round them") {
  std::mt19937 random(3);
  std::string text = "f,d\n";
  rows expected;
  while (expected.size() < 5000) {
    std::string field = std::to_string(random()).substr(1, 1 + random() % 8);
    field.insert(random() % (field.size() + 1), ".").insert(0, random() % 2, '-');
    text.append(field).append(",").append(field).append("\n");
    float const narrow = std::strtof(field.c_str(), nullptr);
    double const wide = std::strtod(field.c_str(), nullptr);
    expected.push_back(
        {support::spell(type::float32, &narrow, 0), support::spell(type::float64, &wide, 0)});
  }
  CHECK((parse(text, {}, {{"f", type::float32, false}, {"d", type::float64, false}}) == expected));
}

std::string read_as(type unit, std::string const& field, char const* format = nullptr) {
  sn::csv_options options;
  if (format != nullptr) options.time_formats = {"%Y%m%d", sn::time_format_in("v", format)};
  std::string const text = "v|w\n" + field + "|w\n";
  std::string const message = failure(text, options, {{"v", unit, true}});
  return message == "no error" ? parse(text, options, {{"v", unit, true}})[0][0].value_or("missing")
                               : message.substr(message.find(": ") + 2);
}

TEST_CASE("a date that cannot be misread needs no format") {
  for (std::string const date : {"2024/03/05", "2024-3-5", "2024.3.5", "5 Mar 2024", "05-MAR-2024",
                                 "March 5 2024", "\"Mar 5, 2024\""})
    CHECK(read_as(type::time_s, date) == "1709596800");
  CHECK(read_as(type::time_ms, "5 March 2024 09:30:00.25+01:00") == "1709627400250");
  for (std::string const date :
       {"05/03/2024", "5 Mar 24", "30 Feb 2024", "2024/13/5", "2024/3/555"})
    CHECK(read_as(type::time_s, date).find("is not a valid ISO 8601 time") != std::string::npos);
}

TEST_CASE("a time is ISO 8601, or in a stated format") {
  // The counts are from `date -u -d ... +%s`.
  for (char const* const field :
       {"2024-02-29T13:05:00", "2024-02-29 13:05", "2024-02-29T13:05:00.000Z",
        " \"2024-02-29t13:05:00z\" ", "2024-02-29T18:35:00+05:30", "2024-02-29 05:05:00 -0800",
        "2024-03-01T00:05+11", "2024-02-29 13:05:00 UTC"}) {
    CAPTURE(std::string(field));
    CHECK(read_as(type::time_s, field) == "1709211900");
  }
  CHECK(read_as(type::time_s, "0001-01-01") == "-62135596800");
  CHECK(read_as(type::time_ms, "1969-12-31T23:59:59,5") == "-500");
  CHECK(read_as(type::time_ns, "2262-04-11T23:47:16.854775807") == "9223372036854775807");
  CHECK(read_as(type::time_ns, "2262-04-11T23:47:16.854775808")
            .ends_with("out of range for the column's unit"));
  CHECK(read_as(type::time_ms, "2024-02-29T13:05:00.0001").ends_with("declare a finer one"));
  CHECK(read_as(type::time_s, "45296").find("a spreadsheet's count of days") != std::string::npos);
  CHECK(read_as(type::time_us, "NaT") == "missing");
  for (char const* const field :
       {"01/02/2024", "2023-02-29", "2024-13-01", "2024-01-05T24:01", "2024-01-05 10",
        "2024-01-05T10:00:00.", "2024-01-05 10:00 EST", "2024-01-05T10:00+25", "1709211900"}) {
    CAPTURE(std::string(field));
    CHECK(read_as(type::time_s, field).find("is not a valid ISO 8601 time") != std::string::npos);
  }

  CHECK(read_as(type::time_s, "01/02/2024", "%d/%m/%Y") == "1706745600");
  CHECK(read_as(type::time_s, "1/2/2024", "%m/%d/%Y") == "1704153600");
  CHECK(read_as(type::time_s, "2/29/24 1:05 PM", "%m/%d/%y %I:%M %p") == "1709211900");
  CHECK(read_as(type::time_s, "1/2/2024 12:00 am", "%m/%d/%Y %I:%M %p") == "1704153600");
  CHECK(read_as(type::time_s, "Thu, 29 Feb 2024 14:05:00 +0100", "%a, %d %b %Y %H:%M:%S %z") ==
        "1709211900");
  CHECK(read_as(type::time_s, "february  2024", "%B %Y") == "1706745600");
  CHECK(read_as(type::time_s, "20240229T130500", "%Y%m%dT%H%M%S") == "1709211900");
  CHECK(read_as(type::time_ms, "-1.25", "%s") == "-1250");
  CHECK(read_as(type::time_ms, "1709211900123", "%Q") == "1709211900123");
  CHECK(
      read_as(type::time_s, "1709211900123", "%s").ends_with("out of range for the column's unit"));
  CHECK(read_as(type::time_s, "13/01/2024", "%m/%d/%Y") ==
        "'13/01/2024' is not a valid time in the format '%m/%d/%Y'");
  CHECK(read_as(type::time_s, "2024111", "%Y%m%d").starts_with("'2024111' is not a valid time"));
  CHECK(read_as(type::time_s, "Fri 2024-02-29", "%a %Y-%m-%d")
            .starts_with("'Fri 2024-02-29' is not"));
  CHECK(read_as(type::time_s, "", "%d/%M/%Y")
            .ends_with("needs one year and one month (%m; %M is minutes)"));
  CHECK(read_as(type::time_s, "", "%Y-%m-%d %I:%M").ends_with("%H is the 24-hour clock"));
  CHECK(read_as(type::time_s, "", "%Y-%m-%").find("has an unknown code") != std::string::npos);
  CHECK(failure("", {.time_formats = {"%d/%m/%Y", "%m/%d/%Y"}})
            .starts_with("csv: .time_formats has both"));
}

TEST_CASE("a field, row or header is read up to its limit and refused past it") {
  std::string const text = "age,job\n\n1,a\n2," + std::string(1000, 'x') + "\n";
  CHECK(failure(text, {.limits = {.field_bytes = 1000, .row_bytes = 1002, .columns = 2}}) ==
        "no error");
  CHECK(failure(text, {.limits = {.field_bytes = 999}}) ==
        "f.csv, line 4, column 'job': a field is longer than 999 bytes; raise .limits.field_bytes");
  CHECK(failure(text, {.limits = {.row_bytes = 1001}}) ==
        "f.csv, line 4: the row is longer than 1001 bytes; raise .limits.row_bytes");
  CHECK(failure("age,job,x\n", {.limits = {.columns = 2}}) ==
        "f.csv, line 1: the row has more than 2 fields; raise .limits.columns");
  std::string const commas(200'000, ',');
  CHECK(failure("age,job\n1,a\n2,b" + commas + "\n") ==
        "f.csv, line 3: the row has more than 100000 fields; raise .limits.columns");
  CHECK(failure("1" + commas + "\n", {.names = {"age", "job"}}).ends_with("raise .limits.columns"));
  CHECK((parse("age,job\n1,a\n" + commas + "\n2,b\n", {},
               {{"age", type::int8, false}, {"job", type::string, true}}) ==
         rows{{"1", "a"}, {"2", "b"}}));
  CHECK(failure("age,job\n1,a\n" + std::string(200'000, '\n'), {.limits = {.row_bytes = 1000}})
            .starts_with("f.csv: more than 1000 bytes of blank rows"));
}

TEST_CASE("bad rows are skipped only if asked, alike in every pass, and counted once") {
  using namespace sinter::literals;
  constexpr auto age = sn::column<"age", float>;
  constexpr auto paid = sn::column<"paid", bool>;
  constexpr auto features =
      sn::pipeline(sn::output<"age">(age - sn::sum(age)), sn::output<"paid">(paid));
  std::string text =
      "age,paid,note\n1,yes,\"a "
      "\"\"b\"\"\"\n100,perhaps,\"c\nd\"\n100,no\n,\n100,no,e,f\n100,no,\"g\"h\n";
  for (std::size_t i = 0; i < sn::chunk_rows + 200; ++i) text += "old,,\n";
  text += "2,no,\n";

  sn::bad_rows const skipped(features);
  auto const [fitted, table] =
      sn::fit_transform(features, csv_in_memory(text, {.skip_bad_rows = skipped}));
  CHECK(support::to_vector(sn::get<"age">(table)) == std::vector<float>{-2, -1});
  CHECK(skipped.count() == 4 + sn::chunk_rows + 200);
  CHECK(skipped.first_message().starts_with(
      "f.csv, line 3, column 'paid': 'perhaps' is not a valid bool"));

  sn::csv_options const skipping{.skip_bad_rows = skipped};
  CHECK((parse("age,job\nx,a\n2,\"b\"\"\"\n", skipping) == rows{{"2", "b\""}}));
  CHECK(failure("age,job\nx,a\n1,\n", skipping, {{"job", type::string, false}})
            .starts_with("f.csv, line 3, column 'job'"));
  CHECK(failure("age,job\n1,\"a\n2,b\n3,\"c\"\n", skipping)
            .ends_with("its quotes may have joined several"));
  CHECK(failure("age;job\n1.5;a\n2,5;b\n", skipping).find("another decimal mark") !=
        std::string::npos);
}

TEST_CASE("an error gives the file, line, column and cause") {
  CHECK(failure("title\r\nage,job\r\n1,\"two\nlines\"\r\n\r\nold,x\r\n") ==
        "f.csv, line 6, column 'age': 'old' is not a valid double; if it stands for a missing "
        "value, list it in .missing");
  CHECK(failure("age,job\n1,a\n2\nx,c\n") ==
        "f.csv, line 3: expected 2 fields, found 1; if rows may leave out their last fields, set "
        ".short_rows = true");
  CHECK(failure("age,job\n1,a,b\n2,c\n") ==
        "f.csv, line 2: expected 2 fields, found 3; quote a field that holds the separator");
  CHECK(failure("age,job\n1,\nx,a\n", {},
                {{"age", type::int32, false}, {"job", type::string, false}}) ==
        "f.csv, line 2, column 'job': the value is missing; declare the column as std::optional to "
        "allow that");
  CHECK(failure("age,job\n1,a\n2,\"open\n3,c\n")
            .starts_with("f.csv, line 3: a quote in this row is never closed"));
  CHECK(failure("age,job\n1,\"a\"b\n")
            .starts_with("f.csv, line 2, column 'job': text follows the closing quote"));
  CHECK(failure("age;job\n1.5;a\n2,5;b\n")
            .starts_with("f.csv, line 3, column 'age': '2,5' has another decimal mark"));
  CHECK(failure("age;job\n15.000;a\n")
            .starts_with("f.csv, line 2, column 'age': '15.000' may have a decimal point or"));
  std::string commas = "age;job\n";
  for (int i = 0; i < 300; ++i) commas += "\"2,5\";a\n";
  CHECK(parse(commas).back()[0] == "2.5");
  CHECK(
      failure(commas + "1.5;b\n").starts_with("f.csv, line 302, column 'age': '1.5' has another"));
  CHECK(failure("age;job\n15.000;a\n", {.decimal = '.'}) == "no error");
  CHECK(failure("age;job\n15.000;a\n1.5;b\n") == "no error");
  CHECK(failure("age,job\n7 kg,a\n").ends_with("with no unit, or read the column as text"));
  CHECK(failure("Staff\nage,work\n1,a\n") ==
        "f.csv, line 2: column 'job' is absent; the names are 'age', 'work'");
  CHECK(
      failure("Age,AGE,job\n1,2,a\n") ==
      "f.csv, line 1: column 'age' matches more than one name; the names are 'Age', 'AGE', 'job'");
  CHECK(failure("age,job\n1,a\n", {.missing = {sn::missing_in("agee", "-1")}})
            .find("'agee' is absent") != std::string::npos);
  CHECK(failure("AGE,age,job\n1,2,a\n") == "no error");
  CHECK(failure("1,a\n").ends_with("if the file has no header, give .names"));
  CHECK(failure("junk\n1,a\n", {.names = {"age", "job"}}) ==
        "f.csv, line 1: expected the 2 fields of .names, found 1; if this line is no data, drop it "
        "with .skip");
  CHECK(failure("1,5;a\n", {.names = {"age", "job"}}).ends_with("set .separator"));
  CHECK(failure("") == "f.csv: the file is empty, so it has no header");
  CHECK(failure("\"age,job\n").starts_with("f.csv, line 1: a quote in this row is never closed"));
  CHECK(failure("\x28\xB5\x2F\xFD") ==
        "f.csv: the file is compressed, but not with gzip; unpack it first");
  CHECK(failure("age\n1\n", {}, {{"age", sn::list_of(type::int32), false}})
            .starts_with("f.csv: column 'age' is a list or a vec"));
  // Two stray quotes join two rows into one that has the right number of fields.
  CHECK(failure("age,note,job\n1,\"big,a\n2,\"small\",b\n")
            .starts_with("f.csv, line 2: text follows the closing quote"));
  CHECK(failure("age,note,job\n1,\"a\"" + std::string(200, ' ') + "b,c\n")
            .starts_with("f.csv, line 2: text follows"));
  CHECK(failure("\xFF\xFE"
                "a\0g\0e\0"s) == R"(f.csv: the file is UTF-16; set .encoding = "UTF-16")");
  CHECK(support::error_of([] { scan_all(sn::csv("/no/such.csv"), {}); }) ==
        "/no/such.csv: cannot open: No such file or directory");
}

TEST_CASE(
    "random text reads back, wherever blocks and chunks fall, and lines are counted through it") {
  std::mt19937 random(8);
  auto const pick = [&](std::string_view options) { return options[random() % options.size()]; };
  rows expected;
  std::string text = "a,b,c\n";
  std::size_t line = 2;
  while (expected.size() < 2 * sn::chunk_rows + 77) {
    for (cell& field : expected.emplace_back(3)) {
      if (random() % 2 == 0) {
        field = "x";
        for (auto more = random() % 9; more != 0; --more) *field += pick("y\";");
        text += *field;
      } else {
        field = "";
        text += random() % 4 == 0 ? " \"" : "\"";
        for (auto more = random() % 30; more != 0; --more) {
          *field += pick("ab ,\"\n");
          text += field->back() == '"' ? "\"\"" : std::string(1, field->back());
          line += field->back() == '\n' ? 1U : 0U;
        }
        text += '"';
      }
      text += ',';
    }
    text.pop_back();
    bool const blank_row = random() % 500 == 0;
    text += blank_row ? "\n,,\r" : random() % 2 == 0 ? "\r\n" : "\n";
    line += blank_row ? 2 : 1;
  }

  std::vector<sn::column_spec> const wanted{
      {"a", type::string, false}, {"b", type::string, false}, {"c", type::string, false}};
  CHECK((parse(text, {}, wanted) == expected));
  CHECK((scan_all(csv_in_memory(text, {}, {.rows = 7, .read_bytes = 61}), wanted) == expected));
  CHECK(failure(text + "short\n", {}, wanted)
            .starts_with("f.csv, line " + std::to_string(line) + ": expected 3 fields, found 1;"));
}

TEST_CASE("several files, each with its own header, feed a fit; a failed check gives the line") {
  using namespace sinter::literals;
  constexpr auto age = sn::column<"age", float>;
  support::scratch_folder const folder;
  auto const files =
      sn::csv({folder.write("a.csv", "age,job\n1,x\n"), folder.write("b.csv", "age\n"),
               folder.write("c.csv", "job;Age\n\nx;2,5\ny;7\n")});
  CHECK(std::get<0>(sn::analyze(files, sn::sum(age))) == 10.5);
  CHECK(folder.error_of([&] {
    static_cast<void>(sn::analyze(files, sn::sum(sn::after(age, sn::check<"young">(age < 5_k)))));
  }) == "c.csv, line 4: check 'young' failed");
}

}  // namespace
