// Files as people and their programs write them. Where a message names an option, the test sets it.

#include <sinter/cache.hpp>
#include <sinter/io/csv_writer.hpp>
#include <sinter/stream.hpp>

#include <support/csv_cells.hpp>
#include <support/tables.hpp>

#include <random>

namespace {

namespace sn = sinter;
using support::csv_in_memory;
using support::rows;
using type = sn::element_type;
using specs = std::vector<sn::column_spec>;

specs name_and(type amount = type::float64) {
  return {{"name", type::string, true}, {"amount", amount, true}};
}

/// The rows as "a|1 / b|-", with a hyphen for a missing value; or else the error. It also checks
/// that the result does not depend on how the file is cut.
std::string read(std::string const& text, sn::csv_options const& options = {},
                 specs const& wanted = name_and()) {
  auto const read_in = [&](sn::detail::csv::cut_sizes sizes) {
    std::string shown;
    try {
      for (auto const& row : support::scan_all(csv_in_memory(text, options, sizes), wanted)) {
        shown += shown.empty() ? "" : " / ";
        for (auto const& cell : row)
          shown += cell.value_or("-") + (&cell == &row.back() ? "" : "|");
      }
    } catch (sn::error const& failure) {
      return std::string(failure.what());
    }
    return shown;
  };
  std::string const whole = read_in({});
  CHECK(read_in({.rows = 1, .read_bytes = 3}) == whole);
  CHECK(read_in({.rows = 2, .read_bytes = 70}) == whole);
  return whole;
}

std::string value_of(type element, std::string const& field, sn::csv_options const& options = {}) {
  return read("v|w\n" + field + "|w\n", options, {{"v", element, true}});
}

void check_says(std::string const& message, std::initializer_list<std::string_view> parts) {
  CAPTURE(message);
  for (std::string_view const part : parts) CHECK(message.find(part) != std::string::npos);
}

std::string repeated(std::string const& text, int count) {
  std::string all;
  for (; count != 0; --count) all += text;
  return all;
}

TEST_CASE("one awkward table reads the same from every program that wrote it") {
  // The table is in csv_writers/make.py. The counts of seconds are from `date -u -d ... +%s`.
  rows const table{{"10000000000000000", "1234.5", "say \"hi\", twice", "1709285400", "1"},
                   {{}, "-0.125", "two\nlines", "946684799", "0"},
                   {{}, {}, {}, {}, {}},
                   {"-7", {}, "a,\\b;\tc", {}, "1"},
                   {"123456789012345", "1e-07", {}, "1709164800", {}},
                   {"25", "3", "Le\u00F3n C:\\new", "1", "0"}};
  specs const all{{"id", type::int64, true},
                  {"amount", type::float64, true},
                  {"note", type::string, true},
                  {"seen", type::time_s, true},
                  {"paid", type::boolean, true}};
  int files = 0;
  for (auto const& entry : std::filesystem::directory_iterator(SINTER_TEST_DIR "/io/csv_writers")) {
    if (entry.path().extension() != ".csv") continue;
    std::string const name = entry.path().stem();
    CAPTURE(name);
    std::vector<std::size_t> kept{0, 1, 2, 3, 4};
    if (name.starts_with("numpy")) kept = {0, 1, 4};
    if (name.ends_with("_one")) kept = {1};
    specs wanted;
    rows expected(table.size());
    sn::csv_options options;
    for (std::size_t const column : kept) {
      wanted.push_back(all[column]);
      for (std::size_t row = 0; row < table.size(); ++row)
        expected[row].push_back(table[row][column]);
    }
    auto const failure = [&] {
      return support::error_of([&] { support::scan_all(sn::csv(entry.path(), options), wanted); });
    };
    if (name == "numpy" || name == "spark" || name == "postgresql_text") {
      check_says(failure(), {".names"});
      for (sn::column_spec const& spec : wanted) options.names.emplace_back(spec.name);
    }
    if (name.starts_with("spark") || name.starts_with("postgresql_text") ||
        name.starts_with("r_tab")) {
      check_says(failure(), {".escape"});
      options.escape = '\\';
    }
    CHECK(failure() == "no error");
    CHECK((support::scan_all(sn::csv(entry.path(), options), wanted) == expected));
    ++files;
  }
  CHECK(files == 23);
}

TEST_CASE("a row with no value is a row if every column is optional, unless it is at the end") {
  specs const one{{"a", type::int32, true}};
  for (std::string const end : {"\n", "\r\n", "\r", "\r\r\n"}) {
    auto const ended = [&](std::string_view lines) {
      std::string text;
      for (char const byte : lines) text += byte == '\n' ? end : std::string(1, byte);
      return text;
    };
    CHECK(read(ended("name,amount\nx,1\n,\n\ny,3\n,\n")) == "x|1 / -|- / y|3");
    CHECK(read(ended("a\n\n1\n\n \n3\n\n"), {}, one) == "- / 1 / - / - / 3");
    CHECK(read(ended("a\n1\n\n\n"), {.keep_trailing_rows = true}, one) == "1 / - / -");
  }
  CHECK(read("name,amount\nx,1\n,\n\n,", {.keep_trailing_rows = true}) == "x|1 / -|- / -|-");
  CHECK(read("a\n1", {.keep_trailing_rows = true}, one) == "1");
  CHECK(read("\n1\n", {.names = {"a"}}, one) == "- / 1");
  CHECK(read("a,b\n1,1\n,\n3,3\n", {}, {{"a", type::int32, true}, {"b", type::int32, false}}) ==
        "1|1 / 3|3");
  CHECK(read("a\n" + repeated("\n", 300) + "1\n" + repeated("\n", 300), {}, one) ==
        repeated("- / ", 300) + "1");
}

TEST_CASE("every pass, part and stream sees the layout that the whole pipeline settles") {
  using namespace sinter::literals;
  constexpr auto day = sn::column<"day", std::optional<std::string_view>>;
  constexpr auto count = sn::column<"count", std::optional<int>>;
  constexpr auto id = sn::column<"id", int>;
  constexpr auto days = sn::compute_and_apply_vocabulary(sn::fill_missing(day, "none"_k));
  constexpr auto features = sn::pipeline(sn::output<"day">(days), sn::output<"count">(count));
  support::scratch_folder const folder;
  auto const file = sn::csv(folder.write(
      "a.csv", "day,2024-01-31,\nprinted,2024-02-01,\nid,day,count\n1,mon,5\n,,\n2,mon,6\n"));

  auto const [fitted, table] = sn::fit_transform(features, file);
  CHECK(support::to_vector(sn::get<"day">(table)) == std::vector{0, 1, 0});
  CHECK(support::bytes_of(sn::fit(features, file).transform(file)) == support::bytes_of(table));
  int streamed = 0;
  for (auto const& row : sn::stream::rows(file, features))
    streamed += get<"count">(row).value_or(100);
  CHECK(streamed == 111);

  auto const cached = sn::fit_cached(features, file, folder.path("cache"));
  CHECK(support::bytes_of(cached.fitted.transform(file)) == support::bytes_of(table));
  CHECK(sn::fit_cached(features, file, folder.path("cache")).report.misses == 0);
  // With a column that is not optional the empty row is no row, so the vocabulary is another.
  constexpr auto with_id = sn::pipeline(sn::output<"day">(days), sn::output<"id">(id));
  CHECK(sn::fit_cached(with_id, file, folder.path("cache")).report.hits == 0);
}

TEST_CASE("the header is told from titles, summaries and comments that share its names") {
  specs const amount{{"amount", type::int32, true}};
  for (std::string const above : {"amount,30\n\n", "amount,30\nby,me\n,\n", "amount\n",
                                  "# id,amount\n# more\n", "amount,30,\n,,\n"})
    CHECK(read(above + "name,amount\nA,10\nB,20\n", {}, amount) == "10 / 20");
  CHECK(read("#,name,amount\n1,amount,10\n", {}, amount) == "10");
  CHECK(read("text\n\"a\n\nb,text,c\"\n", {}, {{"text", type::string, true}}) == "a\n\nb,text,c");
  // A file to be transformed lacks the label.
  specs const pipeline{amount[0], {"name", type::string, true}, {"label", type::int8, false}};
  auto const source = csv_in_memory("amount,30\nname,amount\nA,10\n,\nB,20\n");
  CHECK(source.open(amount, pipeline)->make_reader()->claim() == 3);
}

TEST_CASE("a footer is never taken for data in silence") {
  std::string const table = "name,amount\nA,10\nB,20\nC,5\n";
  std::string const clean = read(table);
  for (auto const& [footer, count] : std::vector<std::pair<std::string, std::size_t>>{
           {"Total,35\n", 1},
           {"Grand Total,34", 1},
           {",\nTOTAL:,35\n,\n\n", 1},
           {"\u5408\u8BA1,35\n", 1},
           {"All,35\n", 1},
           {"TRAILER,3\n", 1},
           {"EOF,", 1},
           {"Printed on Monday, by the till\n", 1},
           {"Total sales,35\nAverage,11.67\n", 2},
           {",35\n", 1},
           {"(3 rows)\n", 1},
           {"\n3 rows selected.\n", 1},
           {"\x1A", 1},
           {"Source: the till,\n", 1},
           {",\nThese figures are provisional,\n", 1},
           {"Total,35\n\nPrinted today\n", 2},
           {"\n\"Notes:\n1. Sales, in euros\n\n2. Provisional\"\nAsk the office\n", 2}}) {
    CAPTURE(footer);
    check_says(read(table + footer), {"f.csv, line ", ".skip_footer = " + std::to_string(count)});
    CHECK(read(table + footer, {.skip_footer = count}) == clean);
  }
  CHECK(read(table + "Total,35\n") ==
        "f.csv, line 5: 'Total,35' looks like a footer; set .skip_footer = 1 to drop it, or "
        ".skip_footer = 0 if it is data");
  CHECK(read(table + "Total,35\n", {.skip_footer = 0}) == clean + " / Total|35");
  check_says(read(table + "Total,35\n", {}, {{"amount", type::int8, false}}), {".skip_footer = 1"});
  check_says(read("name\nA\n(1 row)\n", {}, {{"name", type::string, false}}), {".skip_footer = 1"});
  check_says(read("name,amount\n" + repeated("some name,1\n", 6000) + "All,6000\n"), {"line 6002"});

  for (std::string const row : {"Total Recall,7", "All,7", ",7", "Average,", "New York City,"})
    CHECK(read(table + row).starts_with(clean + " / "));
  CHECK(read("name,amount\nMen,1\nTotal,3\nMen,2\nTotal,4\n").ends_with("Total|4"));
  CHECK(read(table, {.skip_footer = 9}).empty());
  check_says(read(table + "\"D,1\nE,2\n\"A note\"\n", {.skip_footer = 1}),
             {"line 5", "closing quote"});
  CHECK(read("name,amount\nA,1\n,\nx\n,\ny\n", {.keep_trailing_rows = true, .skip_footer = 2}) ==
        "A|1 / -|-");
}

TEST_CASE("files that were joined read as one") {
  for (std::string const part : {"name,amount\nA,1\n", "\xEF\xBB\xBFname,amount\r\nA,1\r\n",
                                 "\"name\";\"amount\"\n\"A\";1\n\n", "# name amount\nA 1\n"}) {
    CHECK(read(repeated(part, 30)) == repeated("A|1 / ", 29) + "A|1");
    CHECK(read(repeated(part, 2), {.names = {"name", "amount"}}) == "A|1 / A|1");
  }
  CHECK(read("name,amount\nsurname,amount\n", {}, {{"name", type::string, false}}) == "surname");
  CHECK(read("0,1\n0,1\n1,1\n", {}, {{"0", type::int8, false}}) == "0 / 1");
  CHECK(read("a\n1\na\n2\n", {}, {{"a", type::int8, true}}) == "1 / 2");
  check_says(read("name,amount\nA,1\n\"name\",\"amount\"\nB,2\n"), {"line 3", "another header"});

  sn::csv_options renamed{.names = {"name", "amount"}, .skip = 1};
  CHECK(read(repeated("who,sum\r\nA,1\r\n", 2), renamed) == "A|1 / A|1");
  check_says(read(repeated("who,sum\nA,x\n", 2), renamed, name_and(type::string)),
             {"line 3", ".skip_repeated_headers"});
  renamed.skip_repeated_headers = true;
  CHECK(read(repeated("who,sum\nA,x\n", 2), renamed, name_and(type::string)) == "A|x / A|x");

  specs const word{{"word", type::string, true}};
  check_says(read("word\na\nword\nb\n", {}, word), {"line 3", ".skip_repeated_headers"});
  CHECK(read("word\na\nword\nb\n", {.skip_repeated_headers = true}, word) == "a / b");
  CHECK(read("word\na\nword\nb\n", {.skip_repeated_headers = false}, word) == "a / word / b");
}

TEST_CASE("only numbers show the decimal mark, and a doubt names .thousands") {
  std::string const drinks = "name;amount\nCola 1.5 l;1.234\n1.5;980\n";
  check_says(read(drinks), {"line 2", ".thousands = '.'", ".decimal = '.'"});
  CHECK(read(drinks, {.thousands = '.'}) == "Cola 1.5 l|1234 / 1.5|980");
  CHECK(read(drinks, {.decimal = '.'}) == "Cola 1.5 l|1.234 / 1.5|980");

  check_says(read("name,amount\nA,25.000\n", {}, name_and(type::int32)), {".thousands = '.'"});
  check_says(read("name;amount\nA;25,000\n", {}, name_and(type::int32)), {".thousands = ','"});
  CHECK(read("name;amount\nA;25,000\n", {.thousands = ','}, name_and(type::int32)) == "A|25000");
  CHECK(read("name;amount\nA;25,000\n", {.decimal = ','}, name_and(type::int32)) == "A|25");
  CHECK(read("name,amount\nA,25.000\nB,1234.000\n", {}, name_and(type::int32)) == "A|25 / B|1234");
  CHECK(read("name;amount\nA;1.234\nB;1.5") == "A|1.234 / B|1.5");  // with no last line end
  check_says(read("name;amount\nA;1,234\nB;1.5\n"), {"line 2", ".thousands"});
}

TEST_CASE("the options that a message gives for a number read it") {
  auto const check = [](std::string const& field, std::string const& advice,
                        sn::csv_options const& options, std::string const& value) {
    CAPTURE(field);
    check_says(value_of(type::float64, field), {advice});
    CHECK(value_of(type::float64, field, options) == value);
  };
  check("1.299,99", "set .thousands = '.'", {.thousands = '.'}, "1299.99");
  check("-1,200.75", "set .thousands = ','", {.thousands = ','}, "-1200.75");
  check("1 200,75", "set .thousands = ' '", {.thousands = ' '}, "1200.75");
  check("1\u202F200\u00A0000.5", "set .thousands = ' '", {.thousands = ' '}, "1200000.5");
  check("1\u2019200.5", "set .thousands = '\\''", {.thousands = '\''}, "1200.5");
  check("12,34,567", "set .thousands = ','", {.thousands = ','}, "1234567");
  check("1,200", "set .thousands = ',', or .decimal = ','", {.decimal = ','}, "1.2");
  check("\u2212100,00", "set .decimal = ','", {.decimal = ','}, "-100");
  check("($4,533.50)", "set .thousands = ',' and .currency = \"$\"",
        {.thousands = ',', .currency = "$"}, "-4533.5");
  check("-1.299,00\u00A0\u20AC", "set .thousands = '.' and .currency = \"\u20AC\"",
        {.thousands = '.', .currency = "\u20AC"}, "-1299");
  check("CHF -5", "set .currency = \"CHF\"", {.currency = "CHF"}, "-5");
  check("7.25-", "set .currency = \"\"", {.currency = ""}, "-7.25");
  check_says(value_of(type::float64, "1.299,99", {.decimal = ','}), {"set .thousands = '.'"});
  CHECK(value_of(type::float64, "$ -", {.currency = "$"}) == "0");
  CHECK(read("name;amount\nA;\u2212100,00\n") == "A|-100");
  CHECK(read("amount\n1,200.75\n", {.thousands = ','}, {{"amount", type::float64, false}}) ==
        "1200.75");
  for (char const* const field : {"1,20", "1,2000", "0,200", ",200", "1234,567", "1,,200", "(-5)",
                                  "\u20AC5", "$$5", "$", "5%", "1.5,000"})
    check_says(value_of(type::float64, field, {.thousands = ',', .currency = "$"}),
               {"is not a valid double"});
}

TEST_CASE("whole numbers, flags and missing values have many spellings") {
  CHECK(value_of(type::int64, "1e+16") == "10000000000000000");
  CHECK(value_of(type::int64, "-9.223372036854775807E18") == "-9223372036854775807");
  CHECK(value_of(type::uint64, "18446744073709551615000e-3") == "18446744073709551615");
  CHECK(value_of(type::int8, "0e999999999") == "0");
  check_says(value_of(type::int64, "1e19"), {"does not fit"});
  check_says(value_of(type::int64, "1.00000000000000001e16"), {"not a whole number"});
  check_says(value_of(type::int64, "1.23457E+17"), {"has lost its last digits"});
  CHECK(value_of(type::boolean, "1.0") == "1");
  CHECK(value_of(type::boolean, "0.0") == "0");
  check_says(value_of(type::boolean, "0.5"), {"not a valid bool"});
  // pandas' STR_NA_VALUES, which hold pyarrow's null_values.
  for (std::string const word :
       {"-1.#IND", "1.#QNAN", "1.#IND", "-1.#QNAN", "#N/A N/A", "#N/A", "N/A", "n/a", "NA", "<NA>",
        "#NA", "NULL", "null", "NaN", "-NaN", "nan", "-nan", "None"}) {
    for (type const element : {type::float32, type::int64, type::boolean, type::time_s})
      CHECK(value_of(element, word) == "-");
    CHECK(value_of(type::string, word) == word);
  }
}

TEST_CASE("a numeric marker matches by value") {
  for (sn::csv_options const& options : {sn::csv_options{.missing = {"-200", "999"}},
                                         {.missing = {-200, 999.0}},
                                         {.missing = {"-200,0", sn::missing_in("amount", 999)}}}) {
    for (type const element : {type::float32, type::float64, type::int16, type::uint16}) {
      CHECK(read("name;amount\nA;-200,0\nB;-200\nC;999\nD;9,99e2\nE;\"0999\"\nF;200\n", options,
                 name_and(element)) == "A|- / B|- / C|- / D|- / E|- / F|200");
      CHECK(read("name,amount\n-200.0,-200.0\n", options, name_and(element)) == "-200.0|-");
    }
  }
  CHECK(value_of(type::float32, "-999.90", {.missing = {-999.9}}) == "-");
  CHECK(value_of(type::int64, "9007199254740992", {.missing = {"9007199254740993"}}) ==
        "9007199254740992");
  CHECK(value_of(type::float64, "-0.0", {.missing = {0}}) == "-");
}

TEST_CASE("a quote that may be plain text is not allowed to join rows") {
  for (std::string const text : {"amount\tname\n1\t\"\n2\t\"\n", "amount,name\n1,\"\n2,\"\n",
                                 "name\tamount\n\"\t1\n\"\t2\n"}) {
    check_says(read(text), {"line 2", ".quote = no_quote"});
    CHECK(read(text, {.quote = sn::no_quote}) == "\"|1 / \"|2");
  }
  std::string const nails = "amount\tname\n1\t\"big\n2\tnail 5\"\n";
  check_says(read(nails), {".quote = no_quote", ".quote = '\"'"});
  CHECK(read(nails, {.quote = '"'}) == "big\n2\tnail 5|1");
  CHECK(read("amount\tname\n1\t\"two\nlines\tand a tab\"\n") == "two\nlines\tand a tab|1");
  std::string const singer = "name\tamount\n\"Weird Al\" Y\t1\n";
  check_says(read(singer), {".quote = no_quote"});
  CHECK(read(singer, {.quote = sn::no_quote}) == "\"Weird Al\" Y|1");
  CHECK(read("name,amount\n'it''s, \"x','1'\n\"y,2\n", {.quote = '\''}) == "it's, \"x|1 / \"y|2");
}

TEST_CASE("what quotes say about missing text depends on what else is quoted") {
  std::string const all_quoted = "\"name\",\"amount\"\n\"\",\"1\"\n\"NA\",\"\"\n";
  CHECK(read(all_quoted) == "-|1 / NA|-");
  CHECK(read(all_quoted, {}, {{"name", type::string, true}}) == "- / NA");
  CHECK(read(all_quoted, {.quote = '"'}) == "|1 / NA|-");
  CHECK(read("\"name\",\"amount\"\n\"\",1\nNA,2\n\"NA\",3\n") == "|1 / -|2 / NA|3");
  CHECK(read("\"name\",\"amount\"\nEU,1\nNA,2\n") == "EU|1 / NA|2");
}

TEST_CASE("escapes count inside quotes for Spark, and everywhere for PostgreSQL") {
  sn::csv_options const escaped{.escape = '\\'};
  CHECK(read("name,amount\n\"a,\\\\b\",1\n\\\\host\\new,2\n\"\\\"\\\\\",3\n", escaped) ==
        "a,\\b|1 / \\\\host\\new|2 / \"\\|3");
  std::string const doubled = R"("a,\\b",1)";
  check_says(read(doubled, {.names = {"name", "amount"}}), {"line 1", ".escape", ".quote"});
  CHECK(read(doubled, {.names = {"name", "amount"}, .escape = '\\'}) == R"(a,\b|1)");
  CHECK(read(doubled, {.names = {"name", "amount"}, .quote = '"'}) == R"(a,\\b|1)");
  CHECK(read("name,amount\n" + doubled) == R"(a,\\b|1)");
  support::scratch_folder const folder;
  auto const part = sn::csv(folder.write("part-00000-c000.csv", "name,amount\n" + doubled));
  check_says(support::error_of([&] { support::scan_all(part, name_and()); }),
             {"line 2", ".escape"});

  std::string const with_null = "name\tamount\n\\N\t1\n\t2\n\"a\\\tb\\\\\t3\n";
  check_says(read("name\tamount\n\\N\t1\n"), {"line 2", ".escape", ".missing", ".quote"});
  CHECK(read("name\tamount\n\\N\t1\n", {.missing = {"\\N"}}) == "-|1");
  CHECK(read("name\tamount\n\\N\t1\n", {.quote = '"'}) == "\\N|1");
  CHECK(read(with_null, escaped) == "-|1 / |2 / \"a\tb\\|3");
  std::string const either = "name\tamount\nC:\\new\t1\n";
  check_says(read(either, escaped), {".quote = no_quote", ".quote = '\"'"});
  CHECK(read(either, {.quote = '"', .escape = '\\'}) == "C:\\new|1");
  CHECK(read(either + "a\tx\n", {.quote = sn::no_quote, .escape = '\\'})
            .starts_with("f.csv, line 3,"));
  CHECK(read(either, {.quote = sn::no_quote, .escape = '\\'}) == "C:\new|1");
  check_says(read("amount\tname\n1\t\\N\n2\ta\\", escaped), {"line 3", "ends in an escape"});
}

TEST_CASE("text that is not UTF-8 is refused where it is read") {
  std::string const text = "name,amount\n" + repeated("Le\u00F3n,1\n", 200) + "Le\xF3n,2\n";
  check_says(read(text), {"line 202, column 'name'", ".encoding"});
  CHECK(read(text, {.encoding = "windows-1252"}).ends_with("Le\u00F3n|2"));
  CHECK(read(text, {.encoding = "bytes"}).ends_with("Le\xF3n|2"));
  CHECK(read(text, {}, {{"amount", type::int8, false}}).ends_with("2"));
  check_says(read(text, {.skip_bad_rows = sn::bad_rows(name_and())}), {".encoding"});
  check_says(read("a\xF1o\n1\n", {}, {{"a\u00F1o", type::int8, false}}),
             {"is absent", ".encoding"});
  check_says(value_of(type::int32,
                      "1\xA0"
                      "200"),
             {".encoding"});
}

TEST_CASE("comments, aligned columns, short rows and kept spaces each have an option") {
  std::string const comments = "# \"about\nname,amount\nA,1\n  # B,\"2,3\n\"x\n# y\",3\n#\n";
  check_says(read("name,amount\nA,1\n# later\nB,2\n"), {"line 3", ".comment = '#'"});
  CHECK(read(comments, {.comment = '#'}) == "A|1 / x\n# y|3");
  CHECK(read("% a, b, c\nA,1\n", {.names = {"name", "amount"}, .comment = '%'}) == "A|1");
  CHECK(read("a\n1\n# x\n\n2\n", {.comment = '#'}, {{"a", type::int8, true}}) == "1 / - / 2");

  std::string const aligned = "  name   amount\n  \"A b\"     1.5  \n\nCD\t  20\n";
  check_says(read(aligned), {".separator = ' '"});
  CHECK(read(aligned, {.separator = ' '}) == "A b|1.5 / CD|20");
  check_says(read("A   1\n", {.names = {"name", "amount"}}), {".separator = ' '"});
  check_says(read("name amount\nA   \nB 2\n", {.separator = ' '}), {"line 2", "found 1"});
  check_says(read("full name\nAda Byron\n", {}, {{"name", type::string, false}}), {"line 1"});

  std::string const ragged = "id,name,amount\n1\n2,B\n3,C,3\n";
  check_says(read(ragged), {"line 2", ".short_rows = true"});
  CHECK(read(ragged, {.short_rows = true}) == "-|- / B|- / C|3");
  CHECK(read("A\nB,2\n", {.names = {"name", "amount"}, .short_rows = true}) == "A|- / B|2");

  std::string const padded = "name,amount\r\n\r\n WD , 1 \r\n \"q\" ,2\r\n\t,3\r\n,4\r\n";
  CHECK(read(padded) == "WD|1 / q|2 / -|3 / -|4");
  CHECK(read(padded, {.trim = false}) == " WD |1 / q|2 / \t|3 / -|4");
  CHECK(csv_in_memory(padded).open({})->trims_text());
  CHECK(!csv_in_memory(padded, {.trim = false}).open({})->trims_text());
  check_says(read("", {.quote = ','}), {"must differ"});
}

TEST_CASE("a time that cannot be misread needs no format") {
  // `date -u -d '2024-03-01 09:30' +%s`. It is Friday of week 9, and day 61.
  for (std::string const field : {"2024/3/1 9:30",
                                  "\"Mar 1, 2024 9:30 AM\"",
                                  "20240301T093000Z",
                                  "20240301T1030+01",
                                  "2024-03-01T09,5",
                                  "2024-03-01T09:30.0",
                                  "2024-W09-5T09:30",
                                  "2024W095T0930",
                                  "2024-061T09:30",
                                  "2024061T0930Z",
                                  "+002024-03-01T09:30:00Z",
                                  "2024-03-01T04:30\u221205:00",
                                  "2024-03-01T10:30:00+01:00[Europe/Paris]",
                                  "2024-03-01 10:23:28+00:53:28",
                                  "2024-03-01 10:30:00 +0100 CET",
                                  "Fri, 01 Mar 2024 09:30:00 GMT",
                                  "1 Mar 2024 04:30 EST",
                                  "Fri, 1 Mar 2024 02:30:00 PDT",
                                  "Fri, 1 Mar 24 10:30:00 +0100 (CET)",
                                  "Friday, 01-Mar-24 09:30:00 GMT",
                                  "Fri Mar  1 09:30:00 2024",
                                  "Fri Mar 01 10:30:00 +0100 2024",
                                  "Fri Mar  1 09:30:00 UTC 2024",
                                  "01/Mar/2024:02:30:00 -0700",
                                  "Fri Mar 01 2024 10:30:00 GMT+0100 (Central European Time)",
                                  "March 1st, 2024 at 9:30\u202Fa.m.",
                                  "Feb 29, 2024, 11:30 PM GMT-10",
                                  "01MAR2024:09:30:00",
                                  "2024\u5E743\u67081\u65E5 9:30"}) {
    CAPTURE(field);
    CHECK(value_of(type::time_s, field) == "1709285400");
  }
  for (std::string const field : {"20240301", "2024-03", "Mar 2024", "2024-02-29T24:00",
                                  "2024-03-01T00", "2024-Mar-01", "Mar. 1, 2024 12 AM"})
    CHECK(value_of(type::time_s, field) == "1709251200");
  CHECK(value_of(type::time_s, "2020-W53-7") == "1609632000");
  CHECK(value_of(type::time_s, "2016-12-31T23:59:60Z") == "1483228800");
  for (std::string const field :
       {"2021-W53-1", "2023-366", "2024111", "2024-03-01 9.30", "2024-03-01 13:00 PM",
        "Sat, 01 Mar 2024 09:30:00 GMT", "Fri Mar  1 09:30:00 CST 2024", "2024-03-01T09:30:60",
        "2024-03-01T09:30[Europe/Paris]", "0044-03-15 00:00:00+00 BC", "1-Mar-24", "202403"})
    check_says(value_of(type::time_s, field), {"is not a valid ISO 8601 time"});

  for (char const* const format : {"%d/%m/%Y %H:%M:%S.%f", "%d/%m/%Y %T"})
    CHECK(value_of(type::time_ms, "01/03/2024 09:30:00.25", {.time_formats = {format}}) ==
          "1709285400250");
  CHECK(value_of(type::time_ms, "01/03/2024 09:30:00",
                 {.time_formats = {"%d/%m/%Y %H:%M:%S.%f"}}) == "1709285400000");
  CHECK(value_of(type::time_ms, "20240301093000250", {.time_formats = {"%Y%m%d%H%M%S%f"}}) ==
        "1709285400250");
  CHECK(value_of(type::time_s, "2024061", {.time_formats = {"%Y%j"}}) == "1709251200");
}

TEST_CASE("every option is part of a source's identity") {
  std::vector<std::string> identities;
  for (sn::csv_options const& options :
       std::vector<sn::csv_options>{{},
                                    {.quote = '"'},
                                    {.quote = sn::no_quote},
                                    {.escape = '\\'},
                                    {.comment = '#'},
                                    {.thousands = ','},
                                    {.currency = ""},
                                    {.currency = "$"},
                                    {.trim = false},
                                    {.short_rows = true},
                                    {.keep_trailing_rows = true},
                                    {.skip_footer = 0},
                                    {.skip_footer = 1},
                                    {.skip_repeated_headers = true},
                                    {.skip_repeated_headers = false}}) {
    std::string const identity = csv_in_memory("a\n", options).identity();
    CHECK(std::ranges::count(identities, identity) == 0);
    identities.push_back(identity);
  }
}

constexpr auto copied =
    sn::pipeline(sn::output<"name">(sn::column<"name", std::optional<std::string_view>>),
                 sn::output<"amount">(sn::column<"amount", std::optional<double>>));

TEST_CASE("bad rows are skipped on any number of threads, and written once with their reasons") {
  std::mt19937 random(5);
  std::string text = "name,amount\n=A,x\n,\nB,1,2\n";
  std::string clean = "name,amount\n,\n";
  std::uint64_t bad = 2;
  for (int row = 0; row < 3000; ++row) {
    bool const is_bad = random() % 4 == 0 || (row >= 1000 && row < 1300);
    std::string const line =
        R"("n"")" + std::to_string(row) + "\"," + (is_bad ? "bad" : std::to_string(row)) + "\r\n";
    text += line;
    clean += is_bad ? "" : line;
    bad += is_bad ? 1 : 0;
  }
  auto const [fitted, expected] = sn::fit_transform(copied, csv_in_memory(clean));
  support::scratch_folder const folder;
  std::string first_report;
  for (std::size_t const threads : {1U, 4U}) {
    sn::bad_rows const skipped(copied);
    skipped.write_to(folder.path("skipped.csv"));
    auto const source = csv_in_memory(text, {.skip_bad_rows = skipped}, {.rows = 100});
    for (int pass = 0; pass < 2; ++pass)
      CHECK((support::bytes_of(fitted.transform(source, {.threads = threads})) ==
             support::bytes_of(expected)));
    CHECK(skipped.count() == bad);
    std::string const report = support::read_file(folder.path("skipped.csv"));
    CHECK((report == (first_report.empty() ? first_report = report : first_report)));
  }
  rows const report =
      support::scan_all(sn::csv(folder.path("skipped.csv")), {{"line", type::int32, false},
                                                              {"column", type::string, true},
                                                              {"cause", type::string, false},
                                                              {"row", type::string, false}});
  REQUIRE(report.size() == bad);
  CHECK((report[0] ==
         rows{{"2", "amount",
               "''x' is not a valid double; if it stands for a missing value, list it in .missing",
               "'=A,x"}}[0]));
  CHECK((report[1] == rows{{"4",
                            {},
                            "expected 2 fields, found 3; quote a field that holds the separator",
                            "B,1,2"}}[0]));

  std::string const path = folder.write("in.csv", text);
  sn::bad_rows const into_input(copied);
  into_input.write_to(path);
  check_says(support::error_of([&] {
               support::scan_all(sn::csv(path, {.skip_bad_rows = into_input}), name_and());
             }),
             {"is being read"});
  CHECK((support::read_file(path) == text));
}

TEST_CASE("what sinter writes is never taken for a footer, a header or a missing value") {
  support::scratch_folder const folder;
  std::string const path = folder.path("out.csv");
  for (std::string const last : {"Total,3", "All,3", "Source: me,", "(2 rows),", "\\N,1"}) {
    sn::csv_options const as_it_is{.quote = '"', .skip_footer = 0};
    std::string const text = "name,amount\nA,1\n,\nB,2\n" + last;
    sn::write(sn::fit_transform(copied, csv_in_memory(text, as_it_is)).second,
              sn::to_csv<sn::csv_text::verbatim>(path));
    CHECK(read(support::read_file(path)) == read(text, as_it_is));
  }
  auto const names =
      sn::fit_transform(sn::select<"name">(copied), csv_in_memory("name\n\"name\"\n\"\"\n")).second;
  sn::write(names, sn::to_csv<sn::csv_text::verbatim>(path));
  CHECK(read(support::read_file(path), {}, {name_and()[0]}) == "name / ");
  auto const table = sn::fit_transform(copied, csv_in_memory("name,amount\nA,-7\n")).second;
  check_says(support::error_of([&] {
               sn::write(table, sn::to_csv<sn::csv_text::verbatim>(path, {.missing = "-7"}));
             }),
             {"the value equals .missing"});
}

}  // namespace
