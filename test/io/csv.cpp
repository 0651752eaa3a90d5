#include <sinter/io/csv.hpp>

#include <support/tables.hpp>

#include <random>

namespace {

namespace sn = sinter;
using namespace std::string_literals;

using cell = std::optional<std::string>;
using rows = std::vector<std::vector<cell>>;
using type = sn::element_type;

template <std::size_t Type = 1>
std::string spell(type element, void const* values, std::size_t row) {
  auto const value = static_cast<sn::detail::element_for<type{Type}> const*>(values) + row;
  if constexpr (type{Type} == type::string) {
    return std::string(*value);
  } else if (element != type{Type}) {
    return spell<Type + 1>(element, values, row);
  } else {
    char digits[32];
    return {digits, std::to_chars(digits, digits + 32, +*value).ptr};
  }
}

/// Reads through the source interface, so that each test can ask for its own columns. Values come
/// back as text.
rows scan_all(sn::csv_source const& source, std::vector<sn::column_spec> const& wanted) {
  rows read;
  auto const scan = source.open(wanted);
  auto const reader = scan->make_reader();
  while (std::size_t left = reader->claim()) {
    while (std::size_t const count = std::min(left, sn::tile_rows)) {
      left -= count;
      reader->next_tile(count);
      read.resize(read.size() + count);
      for (std::size_t index = 0; index < wanted.size(); ++index) {
        sn::tile const column = reader->column(index, {});
        for (std::size_t row = 0; row < count; ++row) {
          cell& text = read[read.size() - count + row].emplace_back();
          if (column.present != nullptr && !column.present[row]) continue;
          text = spell(wanted[index].type, column.values, row);
        }
      }
    }
  }
  return read;
}

std::vector<sn::column_spec> age_and_job() {
  return {{"age", type::float64, true}, {"job", type::string, true}};
}

rows parse(std::string_view text, sn::csv_options options = {},
           std::vector<sn::column_spec> const& wanted = age_and_job()) {
  support::scratch_folder const folder;
  return scan_all(sn::csv(folder.write("f.csv", text), std::move(options)), wanted);
}

std::string failure(std::string_view text, sn::csv_options const& options = {},
                    std::vector<sn::column_spec> const& wanted = age_and_job()) {
  support::scratch_folder const folder;
  return folder.error_of([&] { scan_all(sn::csv(folder.write("f.csv", text), options), wanted); });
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
           "age,job\n\n39.5,Sales\n,\n , \n,Craft\n\n,,,,\n7,\n,\n\n",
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
  CHECK((parse("age,job\n1,\"\"\n2,NA\n3,?\n4,\" a,\"\"b\"\"\r\nc \"\n5,5\" nail\n6,\xE9\0x\n"s) ==
         rows{{"1", ""},
              {"2", "NA"},
              {"3", "?"},
              {"4", " a,\"b\"\r\nc "},
              {"5", "5\" nail"},
              {"6", "\xE9\0x"s}}));
  CHECK(
      (parse("age,job\n-1,-1\n", {.missing = {sn::missing_in("job", "-1")}}) == rows{{"-1", {}}}));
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
       {"12kg", "1 000", "1.2.3", "0x10", "--1", "+-1", "1e", "$5", "5%", "-", "1:"}) {
    CHECK(read_as(type::float64, field).find("is not a valid double") != std::string::npos);
    CHECK(read_as(type::int32, field).find("is not a valid int32") != std::string::npos);
  }
  CHECK(read_as(type::boolean, "2").find("is not a valid bool") != std::string::npos);
}

TEST_CASE("an error gives the file, line, column and cause") {
  CHECK(failure("title\r\nage,job\r\n1,\"two\nlines\"\r\n\r\nold,x\r\n") ==
        "f.csv, line 6, column 'age': 'old' is not a valid double; if it stands for a missing "
        "value, list it in .missing");
  CHECK(failure("age,job\n1,a\n2\nx,c\n") == "f.csv, line 3: expected 2 fields, found 1");
  CHECK(failure("age,job\n1,a,b\n2\n") ==
        "f.csv, line 2: expected 2 fields, found 3; quote a field that holds the separator");
  CHECK(failure("age,job\n1,\nx,a\n", {},
                {{"age", type::int32, false}, {"job", type::string, false}}) ==
        "f.csv, line 2, column 'job': the value is missing; declare the column as std::optional to "
        "allow that");
  CHECK(failure("age,job\n1,a\n2,\"open\n3,c\n") ==
        "f.csv, line 3: a quote in this row is never closed");
  CHECK(failure("age,job\n1,\"a\"b\n")
            .starts_with("f.csv, line 2, column 'job': text follows the closing quote"));
  CHECK(failure("age;job\n1.5;a\n2,5;b\n")
            .starts_with("f.csv, line 3, column 'age': '2,5' has another decimal mark"));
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
  CHECK(failure("\"age,job\n").starts_with("f.csv: the first row never ends"));
  CHECK(failure("\xFF\xFE"
                "a\0g\0e\0"s) == "f.csv: the file is UTF-16, UTF-32 or binary; save it as UTF-8");
  CHECK(failure("age,job\n1,\"" + std::string(300'000, 'x'), {.max_row_bytes = 100'000}) ==
        "f.csv, line 2: the row is longer than 100000 bytes; close its quote, or raise "
        ".max_row_bytes");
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
  CHECK(failure(text + "short\n", {}, wanted) ==
        "f.csv, line " + std::to_string(line) + ": expected 3 fields, found 1");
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
