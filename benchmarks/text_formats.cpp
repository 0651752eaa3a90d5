// Reading and writing kinds of CSV, and how long a request to stop takes. text_formats.py writes
// the inputs. The files that are written here go into the same folder.

#include "support/harness.hpp"

#include <sinter/io/csv.hpp>
#include <sinter/io/csv_writer.hpp>
#include <sinter/io/gzip.hpp>
#include <sinter/sinter.hpp>

#include <chrono>
#include <thread>

namespace {

namespace sn = sinter;
namespace fs = std::filesystem;
using clock_type = std::chrono::steady_clock;
using moment = std::chrono::sys_time<std::chrono::microseconds>;

template <sn::text Name, class T>
constexpr auto copied = sn::output<Name>(sn::column<Name, T>);

constexpr auto orders =
    sn::pipeline(copied<"id", std::int64_t>, copied<"count", std::optional<std::int32_t>>,
                 copied<"price", float>, copied<"score", double>, copied<"city", std::string_view>);
constexpr auto notes = sn::pipeline(copied<"id", std::int64_t>, copied<"text", std::string_view>);
constexpr auto visits =
    sn::pipeline(copied<"id", std::int64_t>, copied<"start", moment>, copied<"end", moment>);

/// Text counts as its length, a time as its count, and a missing value as 0.
double checksum_of(sn::detail::table_data const& table) {
  double total = 0;
  for (std::size_t index = 0; index < table.schema().size(); ++index) {
    sn::detail::column_data const& column = *table.find(static_cast<int>(index));
    std::vector<double> values(table.rows());
    sn::detail::visit_scalar(column.type(), [&]<class T>(std::type_identity<T>) {
      using stored = std::conditional_t<sn::number<T>, T, std::int64_t>;
      for (std::size_t row = 0; row < values.size(); ++row) {
        if (!column.present(row)) continue;
        values[row] = column.holds_text() ? static_cast<double>(column.text(row).size())
                                          : static_cast<double>(column.values<stored>()[row]);
      }
    });
    total += std::log(bench::checksum_of(values));
  }
  return total;
}

template <class Features>
auto read(Features const& features, fs::path const& path) {
  return sn::fit_transform(features, sn::csv(path)).second;
}

template <class Features>
void time_reading(std::string const& name, Features const& features, fs::path const& path) {
  bench::time_once(
      name, [=] { return read(features, path); },
      [](auto const& table) { return checksum_of(table.data()); });
}

/// The script checks the file.
template <class Features>
void time_writing(std::string const& name, Features const& features, fs::path const& folder,
                  std::string const& file) {
  auto const timed = [=](benchmark::State& state) {
    auto const table = read(features, folder / file);
    fs::path const output = folder / ("sinter-" + file);
    for ([[maybe_unused]] auto const iteration : state)
      sn::write(table, sn::to_csv<sn::csv_text::verbatim>(output));
    state.counters["checksum"] = 0;
  };
  benchmark::RegisterBenchmark(name.c_str(), timed)->Iterations(1)->Repetitions(7)->UseRealTime();
}

/// The longest wait for `job` to end, of requests to stop that are spread over its whole run.
void time_stopping(std::string const& name,
                   std::function<void(sn::run_options const&)> const& job) {
  auto const timed = [=](benchmark::State& state) {
    constexpr int requests = 16;
    auto const start = clock_type::now();
    job({});
    auto const whole_run = clock_type::now() - start;
    std::chrono::duration<double> longest{};
    for (int i = 0; i < requests; ++i) {
      std::stop_source stop;
      clock_type::time_point asked;
      std::thread asker([&] {
        std::this_thread::sleep_for(whole_run * i / requests);
        asked = clock_type::now();
        stop.request_stop();
      });
      try {
        job({.stop = stop.get_token()});
      } catch (sn::stopped const&) {  // NOLINT(bugprone-empty-catch): that is the point
      }
      auto const ended = clock_type::now();
      asker.join();
      longest = std::max<std::chrono::duration<double>>(longest, ended - asked);
    }
    for ([[maybe_unused]] auto const iteration : state) state.SetIterationTime(longest.count());
    state.counters["checksum"] = std::chrono::duration<double>(whole_run).count();
  };
  benchmark::RegisterBenchmark(name.c_str(), timed)->Iterations(1)->UseManualTime();
}

void time_stopping_vocabulary(std::string const& name, fs::path const& path) {
  time_stopping(name, [=](sn::run_options const& options) {
    static_cast<void>(
        sn::analyze(sn::csv(path), options, sn::vocabulary(sn::column<"city", std::string_view>)));
  });
}

}  // namespace

int main(int argc, char** argv) {
  fs::path const folder = bench::start(argc, argv);
  time_reading("read numbers", orders, folder / "orders.csv");
  time_reading("read quoted text", notes, folder / "notes.csv");
  time_reading("read timestamps", visits, folder / "visits.csv");

  time_writing("write numbers", orders, folder, "orders.csv");
  time_writing("write quoted text", notes, folder, "notes.csv");
  time_writing("write timestamps", visits, folder, "visits.csv");

  time_stopping_vocabulary("stop plain", folder / "orders.csv");
  time_stopping_vocabulary("stop gzip", folder / "orders.csv.gz");
  time_stopping_vocabulary("stop long rows", folder / "long.csv.gz");
  time_stopping_vocabulary("stop vocabulary", folder / "tokens.csv");
  bench::run_all();
}
