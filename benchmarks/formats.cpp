// `bench_formats FOLDER WORK...` times formats, in and out. formats.py writes the inputs, runs the
// peers and checks the files that are written. A work is "digits", "arrow", "stages", "npy",
// "records", or "read", "write", "rows-from" or "rows-to" with a colon and the name of a file of
// trips.

#include "support/batches.hpp"

#include <sinter/io/arrow.hpp>
#include <sinter/io/csv.hpp>
#include <sinter/io/csv_writer.hpp>
#include <sinter/io/npy.hpp>
#include <sinter/io/tfrecord.hpp>
#include <sinter/sinter.hpp>
#include <sinter/stream/sources/tfrecords.hpp>

#if defined(WITH_PARQUET)
#include <sinter/io/parquet.hpp>
#endif

namespace bench {
namespace {

namespace sn = sinter;

constexpr auto fare = sn::column<"fare", float>;
constexpr auto miles = sn::column<"miles", float>;
constexpr auto start = sn::column<"start", int64_t>;
constexpr auto seconds = sn::column<"seconds", std::optional<int64_t>>;
constexpr auto payment = sn::column<"payment", std::string_view>;
constexpr auto rider = sn::column<"rider", std::optional<std::string_view>>;

constexpr auto definition = sn::pipeline(
    sn::output<"fare">(fare), sn::output<"miles">(miles), sn::output<"start">(start),
    sn::output<"seconds">(seconds), sn::output<"payment">(payment), sn::output<"rider">(rider));
struct unchanged : decltype(definition) {};
using trips = sn::table<unchanged>;
using trip = decltype(st::rows(std::declval<trips const&>()))::element;

constexpr double budget = 0.1;

/// A file of any format, so that each kind of work is compiled once.
struct any_file {
  std::string path;

  [[nodiscard]] std::unique_ptr<sn::scan> open(std::span<sn::column_spec const> columns) const {
#if defined(WITH_PARQUET)
    if (path.ends_with(".parquet")) return sn::from_parquet(path).open(columns);
#endif
    return is_records() ? sn::tfrecord(path).open(columns) : sn::csv(path).open(columns);
  }
  [[nodiscard]] std::unique_ptr<sn::table_writer> open_writer(
      std::span<sn::column_spec const> columns) const {
#if defined(WITH_PARQUET)
    if (path.ends_with(".parquet")) return sn::to_parquet(path).open_writer(columns);
#endif
    if (is_records()) return sn::to_tfrecord(path).open_writer(columns);
    return sn::to_csv<sn::csv_text::verbatim>(path).open_writer(columns);
  }
  [[nodiscard]] bool is_records() const {
    return path.ends_with(".tfrecord") || path.ends_with(".tfrecord.gz");
  }
};

/// Text counts as its length, and a missing value as 0. Out of line, as a consumer of rows is.
[[gnu::noinline]] double sum_of(trip const& row) {
  auto const whole = sn::get<"start">(row) + sn::get<"seconds">(row).value_or(0);
  auto const& name = sn::get<"rider">(row);
  auto const bytes = sn::get<"payment">(row).size() + (name ? name->size() : 0);
  return double{sn::get<"fare">(row)} + double{sn::get<"miles">(row)} + static_cast<double>(whole) +
         static_cast<double>(bytes);
}

/// The plain loop over a table, which gives rows that own their text.
template <class Table, class Use>
void for_each_trip(Table const& table, Use use) {
  for (std::size_t i = 0; i < table.size(); ++i) {
    trip row;
    auto& fields = row.fields;
    boost::hana::at_c<0>(fields).value = sn::get<"fare">(table)[i];
    boost::hana::at_c<1>(fields).value = sn::get<"miles">(table)[i];
    boost::hana::at_c<2>(fields).value = sn::get<"start">(table)[i];
    boost::hana::at_c<3>(fields).value = sn::get<"seconds">(table)[i];
    boost::hana::at_c<4>(fields).value = std::string(sn::get<"payment">(table)[i]);
    if (auto const name = sn::get<"rider">(table)[i])
      boost::hana::at_c<5>(fields).value.emplace(*name);
    use(std::move(row));
  }
}

template <class Table>
double checksum_of(Table const& table) {
  double total = 0;
  for_each_trip(table, [&](trip const& row) { total += sum_of(row); });
  return total;
}

double sum_of_rows(auto const& rows) {
  double total = 0;
  for (trip const& row : rows) total += sum_of(row);
  return total;
}

/// `work()` gives its checksum.
contender summing(char const* who, auto work) {
  return {who, [work]() -> checksum_later { return [total = work()] { return total; }; }};
}

/// Reads four of the six columns, and keeps none.
double summarize(auto const& source) {
  auto const [fares, distance, duration, payments] = sn::analyze(
      source, sn::mean(fare), sn::max(miles), sn::mean(seconds), sn::vocabulary(payment));
  return fares + distance + duration + static_cast<double>(payments.size());
}

class races {
 public:
  explicit races(std::string const& folder) : folder_(folder + '/') {}

  void run(std::string const& work) {
    std::string const name = work.substr(work.find(':') + 1);
    if (work == "digits") digits();
    if (work == "arrow") arrow();
    if (work == "stages") stages();
    if (work == "npy") npy();
    if (work == "records") records();
    if (work.starts_with("read:")) read(name);
    if (work.starts_with("write:")) write(name);
    if (work.starts_with("rows-from:")) rows_from(name);
    if (work.starts_with("rows-to:")) rows_to(name);
  }

 private:
  [[nodiscard]] any_file file(std::string const& name) const { return {folder_ + name}; }

  std::shared_ptr<trips const> const& table() {
    if (!table_) table_ = std::make_shared<trips const>(copying_.transform(file("trips.csv")));
    return table_;
  }

  void read(std::string const& name) {
    auto const load = [&]() -> checksum_later {
      return [made = std::make_shared<trips>(copying_.transform(file(name)))] {
        return checksum_of(*made);
      };
    };
    race("read " + name, {{"sinter", load}}, budget);
    trips reused;
    auto const refill = [&]() -> checksum_later {
      copying_.transform(file(name), reused);
      return [&] { return checksum_of(reused); };
    };
    if (name.ends_with(".parquet")) race("refill " + name, {{"sinter", refill}}, budget);
    race("summarise " + name, {summing("sinter", [&] { return summarize(file(name)); })}, budget);
  }

  /// `work` writes a file, which is checked later.
  static contender writing(char const* who, auto work) {
    return summing(who, [work] { return work(), 0.0; });
  }

  void write(std::string const& name) {
    auto const write_all = [&, &all = *table()] { sn::write(all, file("written-" + name)); };
    race("write " + name, {writing("sinter", write_all)}, budget);
  }

  void npy() {
    constexpr auto numbers = sn::select<"fare", "miles", "start", "seconds">(definition);
    auto const part = sn::fit_transform(numbers, *table()).second;
    auto const write_all = [&] { sn::write(part, sn::to_npy<double>(folder_ + "written.npy")); };
    race("write npy", {writing("sinter", write_all)}, budget);
  }

  void arrow() {
    auto const exported = [all = table()] {
      ArrowArrayStream stream;
      sn::to_arrow(all, &stream);
      return sn::from_arrow(&stream);
    };
    auto const source = exported();
    auto const export_all = [&]() -> checksum_later {
      return [made = exported(), this] { return checksum_of(copying_.transform(made)); };
    };
    race("summarise arrow", {summing("sinter", [&] { return summarize(source); })}, budget);
    race("write arrow", {{"sinter", export_all}}, budget);
  }

  /// The loop has a whole table read first, on one thread as a stream is.
  void rows_from(std::string const& name) {
    if (name != "arrow") return race_rows_from(name, file(name));
    ArrowArrayStream stream;
    sn::to_arrow(table(), &stream);
    race_rows_from(name, sn::from_arrow(&stream));
  }
  void race_rows_from(std::string const& name, auto const& source) {
    trips reused;
    auto const streams = [&] {
      return sum_of_rows(st::rows(source, fare, miles, start, seconds, payment, rider));
    };
    auto const loop = [&] {
      copying_.transform(source, reused, {.threads = 1});
      return checksum_of(reused);
    };
    race("rows from " + name, {summing("sinter", streams), summing("loop", loop)}, budget);
  }

  /// The loop gathers the rows in a vector first.
  void rows_to(std::string const& name) {
    std::vector<trip> reused;
    auto const streams = [&] { copying_.transform(st::rows(*table()), file("streamed-" + name)); };
    auto const loop = [&] {
      reused.clear();
      for_each_trip(*table(), [&](trip&& row) { reused.push_back(std::move(row)); });
      copying_.transform(reused, file("gathered-" + name));
    };
    race("rows to " + name, {writing("sinter", streams), writing("loop", loop)}, budget);
  }

  void stages() {
    trips const& all = *table();
    race("rows from a table",
         {summing("sinter", [&] { return sum_of_rows(st::rows(all)); }),
          summing("loop", [&] { return checksum_of(all); })},
         budget);

    auto const transformed = st::rows(all) | st::batch(batch_size) | st::transform(copying_);
    auto const streams = [&] {
      double total = 0;
      for (trips const& batch : transformed) total += sn::get<"fare">(batch).back();
      return total;
    };
    auto const loop = [&] {
      double total = 0;
      std::vector<trip> batch;
      std::size_t left = all.size();
      for_each_trip(all, [&](trip&& row) {
        batch.push_back(std::move(row));
        if (--left != 0 && batch.size() < batch_size) return;
        trips const made = copying_.transform(batch, {.threads = 1});
        total += sn::get<"fare">(made).back();
        batch.clear();
      });
      return total;
    };
    race("rows, batch, transform", {summing("sinter", streams), summing("loop", loop)}, budget);
  }

  /// Each is beside tf.data.
  void records() {
    for (std::string const name : {"trips.tfrecord", "trips.tfrecord.gz"}) {
      auto const batches =
          st::tfrecords(folder_ + name) | st::batch(4096) |
          st::parse_examples({.threads = 2}, fare, miles, start, seconds, payment, rider);
      auto const parse = [&] {
        double total = 0;
        for (auto const& batch : batches) total += checksum_of(batch);
        return total;
      };
      race("parse " + name, {summing("sinter", parse)}, budget);
    }
  }

  void digits() {
    auto const batches = st::tfrecords(folder_ + "digits.tfrecord") | st::batch(batch_size) |
                         st::parse_examples(sn::column<"image_floats", sn::vec<float>>,
                                            sn::column<"image_class", int64_t>);
    auto const consume_digits = [&] {
      double total = 0;
      for (auto const& batch : batches) {
        for (int64_t const digit : sn::get<"image_class">(batch))
          total += static_cast<double>(digit);
        for (sn::vec<float> const pixels : sn::get<"image_floats">(batch)) total += pixels[400];
      }
      return total;
    };
    race("digits", {summing("sinter", consume_digits)}, 5 * budget);
  }

  std::string folder_;
  sn::fitted<unchanged> copying_ = sn::fit(unchanged{}, trips());
  std::shared_ptr<trips const> table_;
};

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  if (argc < 3) return 2;
  bench::races all(argv[1]);
  for (char const* const work : std::span(argv + 2, argv + argc)) all.run(work);
}
