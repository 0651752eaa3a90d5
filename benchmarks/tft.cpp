// tf.Transform's census and taxi examples from CSV, and loading a large vocabulary. See tft.py.

#include "census.hpp"
#include "support/harness.hpp"

#include <sinter/mappers/farmhash.hpp>
#include <sinter/sinter.hpp>

namespace {

namespace sn = sinter;
using namespace sinter::literals;

namespace taxi {

using number = std::optional<float>;
using whole = std::optional<std::int64_t>;

constexpr auto amounts = sn::group<number, "trip_miles", "fare", "trip_seconds">();
constexpr auto names = sn::group<std::optional<std::string_view>, "payment_type", "company">();
constexpr auto places = sn::group<number, "pickup_latitude", "pickup_longitude", "dropoff_latitude",
                                  "dropoff_longitude">();
constexpr auto codes = sn::group<whole, "trip_start_hour", "trip_start_day", "trip_start_month",
                                 "pickup_community_area", "dropoff_community_area">();

constexpr auto definition = sn::pipeline(
    sn::each(amounts, [](auto x) { return sn::scale_to_z_score(sn::fill_missing(x, 0_k)); }),
    sn::each(names,
             [](auto x) {
               return sn::compute_and_apply_vocabulary<{
                   .top_k = 1000, .num_oov_buckets = 10, .hash = sn::hash::farmhash}>(
                   sn::fill_missing(x, "none"_k));
             }),
    sn::each(places,
             [](auto x) { return sn::bucketize<{.buckets = 10}>(sn::fill_missing(x, 0_k)); }),
    sn::each(codes, [](auto x) { return sn::fill_missing(x, 0_k); }),
    sn::output<"big_tip">(sn::fill_missing(sn::column<"tips", number>, 0_k) >
                          sn::fill_missing(sn::column<"fare", number>, 0_k) * 0.2_k));
struct features : decltype(definition) {};

}  // namespace taxi

/// Each output's mean size goes in a counter of its own, since Beam keeps no order of rows.
template <class Features, class Source>
void time_example(std::string const& name, Source const& source) {
  auto const timed = [=](benchmark::State& state) {
    for ([[maybe_unused]] auto const iteration : state) {
      auto const table = sn::fit_transform(Features{}, source, {.threads = 1}).second;
      state.PauseTiming();
      using table_type = std::remove_const_t<decltype(table)>;
      auto const count = [&]<int Index>(std::integral_constant<int, Index> /*output*/) {
        double total = 0;
        for (auto const value : sn::get<sn::detail::column_name<table_type, Index>>(table))
          total += std::abs(static_cast<double>(value));
        state.counters["mean " + std::string(table_type::schema[Index].name)] =
            total / static_cast<double>(table.size());
      };
      [&]<int... Index>(std::integer_sequence<int, Index...> /*all*/) {
        (count(std::integral_constant<int, Index>{}), ...);
      }(std::make_integer_sequence<int, sn::detail::schema_size<table_type>>{});
      state.ResumeTiming();
    }
  };
  benchmark::RegisterBenchmark(name.c_str(), timed)->Iterations(1)->Repetitions(5)->UseRealTime();
}

constexpr auto token = sn::column<"token", std::string_view>;
constexpr auto one_vocabulary =
    sn::pipeline(sn::output<"id">(sn::compute_and_apply_vocabulary(token)));

/// Distinct tokens of 4 to 20 bytes.
void save_vocabulary(std::string const& path, std::size_t size) {
  std::vector<std::string> tokens(size);
  for (std::size_t i = 0; i < size; ++i)
    tokens[i] = std::to_string(i).append(3 + sn::mix(0, i) % 11, 'x');
  sn::fit(one_vocabulary, sn::columns(token = tokens)).save(path);
}

}  // namespace

/// After the folder may come the number of tokens.
int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  std::filesystem::path const folder = argc > 1 ? argv[1] : ".";
  for (std::string const size : {"small", "large"}) {
    time_example<census::features>("census " + size, census::read(folder / (size + ".census")));
    if (std::filesystem::exists(folder / (size + ".taxi")))
      time_example<taxi::features>("taxi " + size, sn::csv(folder / (size + ".taxi")));
  }

  std::string const saved = folder / "vocabulary.sinter";
  save_vocabulary(saved, argc > 2 ? std::stoul(argv[2]) : 10'000'000);
  bench::time_once(
      "load", [&] { return sn::load(one_vocabulary, saved); },
      [](auto const& fitted) {
        return static_cast<double>(fitted.value(sn::vocabulary(token)).size());
      });
  bench::run_all();
}
