#include <support/tables.hpp>

#include <sinter/cache.hpp>
#include <sinter/io/csv.hpp>

#include <sys/wait.h>

#include <filesystem>
#include <random>

namespace {

namespace sn = sinter;
namespace fs = std::filesystem;
using namespace sinter::literals;
using texts = std::vector<std::string>;
using positions = std::vector<std::size_t>;

constexpr auto price = sn::column<"price", float>;
constexpr auto visits = sn::column<"visits", std::optional<std::int32_t>>;
constexpr auto city = sn::column<"city", std::optional<std::string_view>>;

template <class... Statistics>
constexpr auto keeping(Statistics... statistics) {
  return sn::pipeline(sn::keep(statistics)...);
}

constexpr auto towns = sn::vocabulary<{.top_k = 5}>(city);
constexpr auto basic = keeping(sn::mean(price), towns);

/// Notes "FILE: COLUMNS" for each scan of a part.
struct watched {
  sn::csv_source inner;
  texts* scans;
  std::size_t position = 0;

  [[nodiscard]] std::unique_ptr<sn::scan> open(std::span<sn::column_spec const> wanted) const {
    std::string& note = scans->emplace_back(std::to_string(position) + ":");
    for (sn::column_spec const& spec : wanted) (note += ' ') += spec.name;
    return inner.open(wanted);
  }
  [[nodiscard]] std::string identity() const { return inner.identity(); }
  [[nodiscard]] std::vector<watched> parts() const {
    std::vector<watched> all;
    for (sn::csv_source const& each : inner.parts()) all.push_back({each, scans, all.size()});
    return all;
  }
};

/// Some days of data, and a cache beside them.
struct days {
  support::scratch_folder folder;
  std::string cache = folder.path("deep/cache");
  texts files;
  texts scans;
  sn::cache_report report;

  void add(int count) {
    for (; count != 0; --count) {
      std::mt19937 random(static_cast<unsigned>(files.size()));
      std::string text = "price,visits,city\n";
      for (int row = 0; row < 40; ++row) {
        text += std::to_string(random() % 1000) + ".25,";
        text += row % 5 == 0 ? "" : std::to_string(random() % 100);
        text += ",town " + std::to_string(random() % (10 + files.size())) + '\n';
      }
      add_text(text);
    }
  }
  void add_text(std::string const& text) {
    files.push_back(folder.write(std::to_string(files.size()) + ".csv", text));
  }

  template <class Features, class Params = sn::param_list<>>
  auto fit(Features const& features, Params const& params = {},
           sn::csv_options const& options = {}) {
    scans.clear();
    auto result = sn::fit_cached(features, watched{sn::csv(files, options), &scans}, cache, params);
    report = result.report;
    return std::move(result.fitted);
  }

  [[nodiscard]] texts entries() const {
    texts paths;
    for (auto const& each : fs::recursive_directory_iterator(cache)) {
      if (each.is_regular_file()) paths.push_back(each.path());
    }
    return paths;
  }
};

TEST_CASE_FIXTURE(days, "adding a day to 30 cached days reads one file") {
  add(30);
  std::string const first = fit(basic).digest();
  CHECK(report.hits == 0);
  CHECK(report.misses == 60);
  CHECK(fit(basic).digest() == first);
  CHECK(scans.empty());

  add(1);
  auto const fitted = fit(basic);
  CHECK(scans == texts{"30: price city"});
  CHECK(report.hits == 60);
  CHECK(report.misses == 2);
  CHECK(report.damaged == 0);
  CHECK(report.parts_read == positions{30});

  auto const plain = sn::fit(basic, sn::csv(files));
  CHECK(fitted.value(sn::mean(price)) ==
        doctest::Approx(plain.value(sn::mean(price))).epsilon(1e-13));
  CHECK(std::ranges::equal(fitted.value(towns), plain.value(towns)));
  CHECK(std::ranges::equal(fitted.value(towns).counts(), plain.value(towns).counts()));

  files.erase(files.begin());
  CHECK(fit(basic).value(sn::mean(price)) ==
        doctest::Approx(sn::fit(basic, sn::csv(files)).value(sn::mean(price))).epsilon(1e-13));
  CHECK(scans.empty());
}

TEST_CASE_FIXTURE(days, "a new analyzer reads only its columns, and a new top_k reads nothing") {
  add_text("price,visits,city\n1,10,a\n3,,b\n");
  add_text("price,visits,city\n");
  add_text("price,visits,city\n8,5,b\n");
  static_cast<void>(fit(basic));

  constexpr auto commonest = sn::vocabulary<{.top_k = 1}>(city);
  auto const changed = fit(keeping(commonest, sn::var(price), sn::max(price)));
  CHECK(scans.empty());
  CHECK(std::ranges::equal(changed.value(commonest), texts{"b"}));
  CHECK(changed.value(sn::var(price)) == doctest::Approx(26.0 / 3));
  CHECK(changed.value(sn::max(price)) == 8);

  CHECK(fit(keeping(sn::mean(price), sn::sum(visits), towns)).value(sn::sum(visits)) == 15);
  CHECK(scans == texts{"0: visits", "1: visits", "2: visits"});
  CHECK(report.hits == 6);
}

TEST_CASE_FIXTURE(days, "new contents under an old name, size and time are read again") {
  add_text("price,visits,city\n1,1,a\n");
  for (int value = 2; value <= 9; ++value) {
    static_cast<void>(fit(basic));
    auto const written = fs::last_write_time(files[0]);
    folder.write("0.csv", "price,visits,city\n" + std::to_string(value) + ",1,a\n");
    fs::last_write_time(files[0], written);
    CHECK(fit(basic).value(sn::mean(price)) == value);
  }
}

TEST_CASE_FIXTURE(days, "other operations, settings, params and source options are misses") {
  add_text("price,visits,city\n3,1,a\n5,1,?\n");
  constexpr auto rate = sn::param<"rate", float>;
  constexpr auto before = keeping(sn::max(price + 2_k), sn::max(price * rate),
                                  sn::quantiles<{.buckets = 2, .epsilon = 0.1}>(price));
  constexpr auto after = keeping(sn::max(price * 2_k), sn::max(price * rate),
                                 sn::quantiles<{.buckets = 2, .epsilon = 0.01}>(price));
  CHECK(fit(before, sn::params(rate = 3.0F)).value(sn::max(price + 2_k)) == 7);
  CHECK(fit(after, sn::params(rate = 3.0F)).value(sn::max(price * 2_k)) == 10);
  CHECK(report.hits == 1);

  CHECK(fit(after, sn::params(rate = 4.0F)).value(sn::max(price * rate)) == 20);
  CHECK(report.misses == 1);
  CHECK(fit(after, sn::params(rate = 3.0F)).value(sn::max(price * rate)) == 15);
  CHECK(report.misses == 0);

  CHECK(fit(basic).value(towns).size() == 2);
  CHECK(fit(basic, sn::params(), {.missing = {"?"}}).value(towns).size() == 1);
}

TEST_CASE_FIXTURE(days, "a later phase is a hit only while the statistics that it uses stay") {
  constexpr auto filled = sn::mean(sn::fill_missing(visits, sn::max(visits)));
  constexpr auto features = keeping(filled, sn::mean(price));
  add_text("price,visits,city\n1,10,a\n2,,a\n");
  CHECK(fit(features).value(filled) == 10);

  add_text("price,visits,city\n3,4,a\n");
  CHECK(fit(features).value(filled) == 8);
  CHECK(report.parts_read == positions{1});

  add_text("price,visits,city\n3,13,a\n");
  CHECK(fit(features).value(filled) == 10);
  CHECK(scans == texts{"2: visits price", "0: visits", "1: visits", "2: visits"});
  CHECK(entries().size() == 9);
}

TEST_CASE_FIXTURE(days, "a damaged entry is a miss, and is mended") {
  add(3);
  std::string const expected = fit(basic).digest();
  texts const paths = entries();
  REQUIRE(paths.size() == 6);
  std::string const good = support::read_file(paths[0]);
  std::string flipped = good;
  flipped[good.size() - 12] ^= 1;

  for (std::string const& bytes : {std::string(), good.substr(0, good.size() / 2), flipped,
                                   support::read_file(paths[1]), support::read_file(paths[5])}) {
    std::ofstream(paths[0], std::ios::binary) << bytes;
    CHECK(fit(basic).digest() == expected);
    CHECK(report.misses == 1);
    CHECK(report.damaged == 1);
    CHECK((support::read_file(paths[0]) == good));
  }
}

TEST_CASE_FIXTURE(days, "counts that pass their checksum but end badly are in no total") {
  add(3);
  std::string const expected = fit(basic).digest();
  for (std::string const& path : entries()) {
    sn::detail::unsealer frame(sn::detail::cache_format);
    REQUIRE(frame.open_file(path).empty());
    std::string identity;
    std::uint64_t numbers[3]{};
    std::string state;
    sn::byte_reader(frame.payload())(identity, numbers[0], numbers[1], numbers[2], state);
    sn::byte_writer longer;
    longer(identity, numbers[0], numbers[1], numbers[2], state + '!');
    std::ofstream(path, std::ios::binary)
        << sn::detail::sealed_bytes(sn::detail::cache_format, longer.bytes());
    CHECK(fit(basic).digest() == expected);
    CHECK(report.damaged == 1);
  }
}

TEST_CASE_FIXTURE(days, "two processes can fill one folder at once") {
  add(20);
  std::string const expected = fit(basic).digest();
  for (int round = 0; round < 5; ++round) {
    fs::remove_all(folder.path("deep"));
    auto const fits_cleanly = [&]() noexcept {
      return fit(basic).digest() == expected && report.damaged == 0;
    };
    pid_t const child = ::fork();
    REQUIRE(child >= 0);
    if (child == 0) ::_exit(fits_cleanly() ? 0 : 1);
    CHECK(fits_cleanly());
    int status = -1;
    ::waitpid(child, &status, 0);
    CHECK(status == 0);
    CHECK(entries().size() == 40);
  }
}

TEST_CASE_FIXTURE(days, "a refit through the cache keeps every id") {
  add_text("price,visits,city\n1,1,a\n1,1,a\n1,1,b\n");
  auto const earlier = fit(basic);
  add_text("price,visits,city\n1,1,c\n1,1,c\n1,1,c\n1,1,b\n1,1,b\n1,1,b\n");
  auto const [fitted, second] = sn::refit_cached(earlier, watched{sn::csv(files), &scans}, cache);
  CHECK(std::ranges::equal(fitted.value(towns), texts{"a", "b", "c"}));
  CHECK(second.parts_read == positions{1});
  CHECK(std::ranges::equal(fit(basic).value(towns), texts{"b", "c", "a"}));
}

TEST_CASE_FIXTURE(days, "a bad file is reported and not cached, and the days before it are") {
  add(2);
  add_text("price,visits,city\n1,1,a\ncheap,1,a\n");
  CHECK(folder.error_of([&] { static_cast<void>(fit(basic)); }).starts_with("2.csv, line 3"));
  CHECK(entries().size() == 4);
}

TEST_CASE_FIXTURE(days, "the folder is private, and one that cannot be made is an error") {
  add(1);
  static_cast<void>(fit(basic));
  CHECK(fs::status(cache).permissions() == fs::perms::owner_all);

  cache = files[0] + "/cache";
  CHECK(folder.error_of([&] { static_cast<void>(fit(basic)); }) ==
        "0.csv/cache: cannot make the cache folder: Not a directory");
}

}  // namespace
