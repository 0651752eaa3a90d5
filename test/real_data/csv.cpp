// The csv-spectrum suite and the BANKING77 queries, from the folder SINTER_DATA.

#include <support/csv_cells.hpp>
#include <support/tables.hpp>

namespace {

namespace sn = sinter;
namespace fs = std::filesystem;

fs::path data_folder() {
  char const* const folder = std::getenv("SINTER_DATA");
  if (folder == nullptr || *folder == '\0') std::_Exit(77);  // CTest reports that as skipped
  return folder;
}

/// The suite's expected results are lists of objects of strings, so this is name, value, name, ...
std::vector<std::string> strings_in(std::string_view json) {
  std::vector<std::string> strings;
  for (std::size_t at = json.find('"'); at != std::string_view::npos; at = json.find('"', at + 1)) {
    std::string& text = strings.emplace_back();
    while (json[++at] != '"')
      text += json[at] == '\\' ? "\n\r\"\\"[std::string_view("nr\"\\").find(json[++at])] : json[at];
  }
  return strings;
}

TEST_CASE("every case of csv-spectrum gives its expected result") {
  int cases = 0;
  for (auto const& entry : fs::directory_iterator(data_folder() / "csv-suite/csvs")) {
    fs::path const& file = entry.path();
    CAPTURE(file);
    auto const strings = strings_in(
        support::read_file(data_folder() / "csv-suite/json" / file.stem().concat(".json")));
    std::vector<sn::column_spec> wanted;
    support::rows expected;
    for (std::size_t i = 0; i < strings.size(); i += 2) {
      if (strings[i] == strings[0]) expected.emplace_back();
      if (expected.size() == 1) wanted.push_back({strings[i], sn::element_type::string, false});
      expected.back().emplace_back(strings[i + 1]);
    }
    CHECK((support::scan_all(sn::csv(file), wanted) == expected));
    ++cases;
  }
  CHECK(cases == 11);
}

TEST_CASE("text with quoted line breaks reads the same at any thread count and chunk size") {
  constexpr auto features =
      sn::pipeline(sn::output<"text">(sn::column<"text", std::string_view>),
                   sn::output<"category">(sn::column<"category", std::string_view>));
  std::string const path = data_folder() / "text/train.csv";
  auto const [fitted, table] = sn::fit_transform(features, sn::csv(path));

  // From Python's csv module.
  auto const texts_with = [texts = sn::get<"text">(table)](char byte) {
    return std::ranges::count_if(
        texts, [&](std::string_view text) { return text.find(byte) != std::string_view::npos; });
  };
  CHECK(table.size() == 10'003);
  CHECK(texts_with(',') == 1341);
  CHECK(texts_with('"') == 21);
  CHECK(texts_with('\n') == 10);

  std::string const expected = support::bytes_of(table);
  std::string const text = support::read_file(path);
  for (sn::detail::csv::cut_sizes const sizes :
       {sn::detail::csv::cut_sizes{3, 64}, {64, 17}, {129, 4096}, {9000, 100'003}}) {
    for (std::size_t const threads : {1U, 2U, 5U}) {
      auto const again =
          fitted.transform(support::csv_in_memory(text, {}, sizes), {.threads = threads});
      CHECK((support::bytes_of(again) == expected));
    }
  }
}

}  // namespace
