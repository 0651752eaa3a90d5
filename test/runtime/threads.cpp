#include <support/tables.hpp>

#include <numeric>
#include <thread>

namespace {

namespace sn = sinter;
using namespace sinter::literals;

constexpr auto n = sn::column<"n", std::int32_t>;

std::vector<std::int32_t> counting_up(std::size_t chunks) {
  std::vector<std::int32_t> values(chunks * sn::chunk_rows);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

struct own_failure {
  std::int32_t value;
};

constexpr auto picky = [](std::int32_t value) {
  if (value >= 70'000) throw own_failure{value};
  return value;
};
constexpr auto features =
    sn::pipeline(sn::output<"n">(sn::apply<"picky">(picky, n) - sn::mean(n - sn::min(n))));

TEST_CASE("an exception on a worker reaches the caller, and it is the earliest row's") {
  std::vector<std::int32_t> const values = counting_up(12);
  auto const fitted = sn::fit(features, sn::columns(n = values));
  sn::table<decltype(features)> table;
  for (int trial = 0; trial < 10; ++trial) {
    fitted.transform(sn::columns(n = std::span(values).first(100)), table);
    try {
      fitted.transform(sn::columns(n = values), table, {.threads = 6});
      FAIL("no exception");
    } catch (own_failure const& failure) {
      CHECK(failure.value == 70'000);
    }
    CHECK(table.empty());
  }
}

TEST_CASE("cheap chunks, which threads claim in bundles, keep their order and their failures") {
  std::vector<std::int32_t> values = counting_up(80);
  auto const source = sn::columns(n = values);
  constexpr auto cheap = sn::pipeline(sn::output<"n">(sn::after(n, sn::check<"whole">(n >= 0_k))),
                                      sn::keep(sn::var(n)), sn::keep(sn::sum(n)));
  auto const fitted = sn::fit(cheap, source, {.threads = 3});
  CHECK(fitted.digest() == sn::fit(cheap, source, {.threads = 1}).digest());
  CHECK(fitted.value(sn::sum(n)) == std::ssize(values) * (std::ssize(values) - 1) / 2);
  auto const table = fitted.transform(source, {.threads = 3});
  CHECK(std::ranges::equal(sn::get<"n">(table), values));

  for (std::size_t row = 1'000'000; row < values.size(); row += 20'000) values[row] = -1;
  CHECK(support::error_of([&] {
          std::ignore = fitted.transform(source, {.threads = 3});
        }).starts_with("row 1000000: "));
}

TEST_CASE("the threads of a pass may run on all the cores that their caller may") {
  std::size_t const cores = sn::detail::usable_cores();
  std::array<std::size_t, 4> seen{};
  sn::detail::run_tasks({}, seen.size(),
                        [&](std::size_t i) { seen[i] = sn::detail::usable_cores(); });
  CHECK(seen == std::array{cores, cores, cores, cores});
}

/// Asks for a stop in the middle of a claim, as another thread might during a long read.
struct slow_source {
  std::stop_source* stop;
  bool* interrupted;

  struct stalling final : sn::scan, sn::chunk_reader {
    slow_source const& source;

    explicit stalling(slow_source const& owner) : source(owner) {}
    std::unique_ptr<sn::chunk_reader> make_reader() override {
      return std::make_unique<stalling>(source);
    }
    [[nodiscard]] sn::scan_extent extent() const override { return {}; }
    void interrupt() noexcept override { *source.interrupted = true; }
    std::size_t claim() override {
      source.stop->request_stop();
      throw sn::stopped();
    }
    void next_tile(std::size_t /*rows*/) override {}
    sn::tile column(std::size_t /*index*/, sn::tile_target /*scratch*/) override { return {}; }
  };

  [[nodiscard]] std::unique_ptr<sn::scan> open(std::span<sn::column_spec const> /*wanted*/) const {
    return std::make_unique<stalling>(*this);
  }
};

TEST_CASE("a request to stop reaches a source that is in the middle of a read") {
  std::stop_source stop;
  bool interrupted = false;
  CHECK(support::error_of([&] {
          static_cast<void>(sn::fit(features, slow_source{&stop, &interrupted},
                                    {.threads = 1, .stop = stop.get_token()}));
        }) == "stopped on request");
  CHECK(interrupted);
}

TEST_CASE("progress comes in order, and a stop token ends the run") {
  std::vector<std::int32_t> const values = counting_up(3);
  std::vector<std::pair<int, std::uint64_t>> seen;
  auto const note = [&](sn::progress const& now) {
    CHECK((now.phases == 2 && now.total_rows == values.size()));
    seen.emplace_back(now.phase, now.rows / sn::chunk_rows);
  };
  static_cast<void>(
      sn::fit_transform(features, sn::columns(n = values), {.threads = 3, .on_progress = note}));
  CHECK((seen ==
         decltype(seen){{0, 1}, {0, 2}, {0, 3}, {1, 1}, {1, 2}, {1, 3}, {2, 1}, {2, 2}, {2, 3}}));

  std::stop_source stop;
  int reports = 0;
  auto const give_up = [&](sn::progress const& /*now*/) {
    reports += stop.request_stop() ? 1 : 100;
  };
  sn::run_options const options{.threads = 1, .on_progress = give_up, .stop = stop.get_token()};
  CHECK_THROWS_AS(static_cast<void>(sn::fit(features, sn::columns(n = values), options)),
                  sn::stopped);
  CHECK(reports == 1);
}

TEST_CASE("threads can share one fitted pipeline") {
  std::vector<std::int32_t> const values = counting_up(2);
  auto const fitted = sn::fit(features, sn::columns(n = values));
  std::array<double, 4> results{};
  {
    std::vector<std::jthread> users;
    users.reserve(results.size());
    for (double& result : results) {
      users.emplace_back([&] {
        auto const table = fitted.transform(sn::columns(n = values));
        result = sn::get<"n">(table)[0] + sn::get<"n">(fitted(sn::row(n = 32'768)));
      });
    }
  }
  CHECK((results == std::array{1.0, 1.0, 1.0, 1.0}));
}

TEST_CASE("a table too large for the cache is written right") {
  constexpr auto wide =
      sn::pipeline(sn::output<"half">(n / 2_k), sn::output<"twice">(n / 2_k + n / 2_k),
                   sn::output<"odd">(n > 5_k));
  auto const values = std::views::iota(0, 2'100'001);
  auto const table = sn::fit_transform(wide, sn::columns(n = values), {.threads = 2}).second;
  for (std::size_t row = 0; row < table.size(); row += 1000)
    REQUIRE(sn::get<"twice">(table)[row] == static_cast<double>(row));
  CHECK(sn::get<"half">(table).back() == 1'050'000);
}

}  // namespace
