#include <support/tables.hpp>

#include <sinter/io/csv.hpp>

#include <random>

namespace {

namespace sn = sinter;
using namespace sinter::literals;
using support::bytes_of;
using scans = std::vector<std::string>;

constexpr auto n = sn::column<"n", std::optional<std::int32_t>>;
constexpr auto label = sn::column<"label", std::int32_t>;
constexpr auto few = sn::column<"few", std::optional<std::string_view>>;
constexpr auto many = sn::column<"many", std::string_view>;

/// It has two phases. Only the first needs the label, and only the transform needs `n`.
constexpr auto definition = sn::pipeline(
    sn::output<"n">(sn::after(n, sn::check<"small">(sn::fill_missing(n, 0_k) < 1000_k))),
    sn::output<"few">(sn::compute_and_apply_vocabulary(few)), sn::output<"text">(few),
    sn::output<"many">(sn::compute_and_apply_vocabulary(many)), sn::keep(sn::sum(label)),
    sn::keep(sn::max(sn::compute_and_apply_vocabulary(many))));
struct features : decltype(definition) {};

/// `many` has few tokens at first, and then more than can be coded.
std::string rows_of_text(std::size_t count, unsigned seed) {
  std::mt19937 random(seed);
  std::string text = "A title\nn,label,few,many\n";
  for (std::size_t row = 0; row < count; ++row) {
    text += random() % 5 == 0 ? "" : std::to_string(random() % 1000);
    text += ",1,";
    text += random() % 9 == 0 ? "" : std::string(random() % 40, 'a') + std::to_string(row / 9000);
    text += ",t" + std::to_string(random() % (row < 20'000 ? 50 : 30'000)) + "\n";
  }
  return text;
}

TEST_CASE("fit_transform reads files once if their columns fit, with the result of reading anew") {
  support::scratch_folder const folder;
  for (std::size_t const first_rows : {2 * sn::chunk_rows, std::size_t{20'001}}) {
    auto const files = sn::csv({folder.write("a.csv", rows_of_text(first_rows, 1)),
                                folder.write("b.csv", rows_of_text(45'003, 2))});
    auto const fitted = sn::fit(features{}, files);
    std::string const expected = bytes_of(fitted.transform(files));

    auto const scans_with = [&](sn::run_options const& options) {
      support::counting_source const counted{files};
      auto const [same_fit, table] = sn::fit_transform(features{}, counted, options);
      CHECK(same_fit.digest() == fitted.digest());
      CHECK((bytes_of(table) == expected));
      return counted.scans;
    };
    CHECK(scans_with({.threads = 1}) == scans{"few many label n"});
    CHECK(scans_with({.threads = 3}).size() == 1);
    CHECK(scans_with({.threads = 3, .kept_bytes = 500'000}).size() == 3);
    CHECK(scans_with({.kept_bytes = 0}) == scans{"few many label", "many", "n few many"});
  }
}

TEST_CASE("an error in a kept row names its file and line") {
  support::scratch_folder const folder;
  std::string const second = folder.write("b.csv", rows_of_text(27'000, 2) + "\n1000,1,a,b\n");
  auto const files = sn::csv({folder.write("a.csv", rows_of_text(10, 1)), second});
  std::string const message =
      support::error_of([&] { static_cast<void>(sn::fit_transform(features{}, files)); });
  CHECK(message.starts_with(second + ", line 27004: "));
}

TEST_CASE("text in memory is coded where it has few tokens, with the same result") {
  constexpr auto columns = sn::pipeline(sn::output<"n">(n), sn::output<"label">(label),
                                        sn::output<"few">(few), sn::output<"many">(many));
  support::scratch_folder const folder;
  auto const file = sn::csv(folder.write("a.csv", rows_of_text(16 * sn::chunk_rows + 7, 3)));
  auto const source = sn::fit_transform(columns, file).second;
  auto const fitted = sn::fit(features{}, source);
  auto const [same_fit, table] = sn::fit_transform(features{}, source, {.threads = 3});
  CHECK(same_fit.digest() == fitted.digest());
  CHECK((bytes_of(table) == bytes_of(fitted.transform(source))));
}

/// A file that hands on codes of its own, as Parquet does.
struct coded_source {
  sn::detail::any_source inner;

  [[nodiscard]] std::unique_ptr<sn::scan> open(std::span<sn::column_spec const> wanted) const {
    return inner.open(inner.source, wanted, wanted);
  }
};

TEST_CASE("a source's own codes are renumbered") {
  support::scratch_folder const folder;
  auto const file = sn::csv(folder.write("a.csv", rows_of_text(45'003, 4)));
  sn::detail::kept_source coding(
      sn::detail::any_source::of(file),
      {{"few", sn::element_type::string, true}, {"many", sn::element_type::string}},
      &sn::detail::text_coder::code_with, 1U << 30U);
  auto const table =
      sn::fit_transform(features{}, coded_source{coding.erased()}, {.threads = 3}).second;
  CHECK((bytes_of(table) == bytes_of(sn::fit(features{}, file).transform(file))));
}

TEST_CASE("kept lists own their items") {
  sn::detail::tile_store store;
  std::vector<std::string> words{std::string(40, 'a'), "", "b"};
  std::vector<std::string_view> views(words.begin(), words.end());
  using cell = sn::list<std::string_view>;
  cell const given[] = {{views.data(), 2}, {}, {views.data() + 2, 1}};
  auto const* const kept =
      static_cast<cell const*>(store.copy_cells(list_of(sn::element_type::string), given, 3));
  words.assign(3, "x");
  views.assign(3, "y");
  CHECK(std::ranges::equal(kept[0], scans{std::string(40, 'a'), ""}));
  CHECK(kept[1].empty());
  CHECK(std::ranges::equal(kept[2], scans{"b"}));
}

}  // namespace
