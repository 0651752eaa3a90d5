// Arrow, Parquet and TFRecord, in and out. binary_formats.py writes the inputs and runs the peers.

#include "support/harness.hpp"

#include <sinter/io/arrow.hpp>
#include <sinter/io/csv.hpp>
#include <sinter/io/tfrecord.hpp>
#include <sinter/sinter.hpp>
#include <sinter/stream.hpp>
#include <sinter/stream/sources/tfrecords.hpp>

#if defined(WITH_PARQUET)
#include <sinter/io/parquet.hpp>
#endif

namespace {

namespace sn = sinter;
namespace st = sinter::stream;

constexpr auto fare = sn::column<"fare", float>;
constexpr auto miles = sn::column<"miles", float>;
constexpr auto start = sn::column<"start", std::int64_t>;
constexpr auto seconds = sn::column<"seconds", std::optional<std::int64_t>>;
constexpr auto payment = sn::column<"payment", std::string_view>;
constexpr auto rider = sn::column<"rider", std::string_view>;

constexpr auto definition = sn::pipeline(
    sn::output<"fare">(fare), sn::output<"miles">(miles), sn::output<"start">(start),
    sn::output<"seconds">(seconds), sn::output<"payment">(payment), sn::output<"rider">(rider));
struct unchanged : decltype(definition) {};
using trips = sn::table<unchanged>;

trips load(auto const& source) { return sn::fit(unchanged{}, source).transform(source); }

double checksum_of(trips const& table) {
  double total = 0;
  for (std::size_t row = 0; row < table.size(); ++row) {
    auto const whole = sn::get<"start">(table)[row] + sn::get<"seconds">(table)[row].value_or(0);
    auto const bytes = sn::get<"payment">(table)[row].size() + sn::get<"rider">(table)[row].size();
    total += double{sn::get<"fare">(table)[row]} + double{sn::get<"miles">(table)[row]} +
             static_cast<double>(whole) + static_cast<double>(bytes);
  }
  return total;
}

/// Reads four of the six columns, and keeps none.
double summarize(auto const& source) {
  auto const [fares, distance, duration, payments] = sn::analyze(
      source, sn::mean(fare), sn::max(miles), sn::mean(seconds), sn::vocabulary(payment));
  return fares + distance + duration + static_cast<double>(payments.size());
}

constexpr auto itself = [](double checksum) { return checksum; };

void time_arrow(std::shared_ptr<trips const> const& table) {
  auto const exported = [table] {
    ArrowArrayStream stream;
    sn::to_arrow(table, &stream);
    return sn::from_arrow(&stream);
  };
  bench::time_once("arrow_summarize", [source = exported()] { return summarize(source); }, itself);
  bench::time_once("arrow_write", exported,
                   [](auto const& source) { return checksum_of(load(source)); });
}

/// `read` and `write` take a path. The peer checks what was written.
void time_files(std::string const& name, std::filesystem::path const& input,
                std::shared_ptr<trips const> const& table, auto read, auto write) {
  std::string const output = input.parent_path() / ("written-" + input.filename().string());
  bench::time_once(name + "_read", [=] { return load(read(input)); }, checksum_of);
  auto const refill = [=, reused = std::make_shared<trips>()]() -> trips const& {
    auto const source = read(input);
    sn::fit(unchanged{}, source).transform(source, *reused);
    return *reused;
  };
  bench::time_once(name + "_refill", refill, checksum_of);
  bench::time_once(name + "_summarize", [=] { return summarize(read(input)); }, itself);
  auto const write_all = [=] {
    sn::write(*table, write(output));
    return 0.0;
  };
  bench::time_once(name + "_write", write_all, itself);
}

constexpr auto image = sn::column<"image_floats", sn::vec<float>>;
constexpr auto label = sn::column<"image_class", std::int64_t>;

double consume(auto const& batches) {
  double total = 0;
  for (auto const& batch : batches) {
    for (std::int64_t const digit : sn::get<"image_class">(batch))
      total += static_cast<double>(digit);
    for (sn::vec<float> const pixels : sn::get<"image_floats">(batch)) total += pixels[400];
  }
  return total;
}

void time_digits(std::string const& path) {
  auto const batches = st::tfrecords(path) | st::batch(256) | st::parse_examples(image, label);
  bench::time_once("digits", [=] { return consume(batches); }, itself);
}

}  // namespace

int main(int argc, char** argv) {
  std::filesystem::path const folder = bench::start(argc, argv);
  time_digits(folder / "digits.tfrecord");
  if (std::filesystem::exists(folder / "trips.csv")) {
    auto const table = std::make_shared<trips const>(load(sn::csv(folder / "trips.csv")));
    time_arrow(table);
    auto const read = [](std::string const& path) { return sn::tfrecord(path); };
    auto const write = [](std::string const& path) { return sn::to_tfrecord(path); };
    time_files("tfrecord", folder / "trips.tfrecord", table, read, write);
    time_files("gzip", folder / "trips.gz", table, read, write);
#if defined(WITH_PARQUET)
    time_files(
        "parquet", folder / "trips.parquet", table,
        [](std::string const& path) { return sn::from_parquet(path); },
        [](std::string const& path) { return sn::to_parquet(path); });
#endif
  }
  bench::run_all();
}
