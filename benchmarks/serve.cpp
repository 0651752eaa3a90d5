// One census row at a time, beside the same transform written by hand.

#include "census.hpp"
#include "support/harness.hpp"

#include <sinter/sinter.hpp>

#include <boost/unordered/unordered_flat_map.hpp>

#include <algorithm>
#include <array>
#include <chrono>
#include <unordered_map>

namespace {

namespace sn = sinter;

struct request {
  std::array<float, census::numbers.size()> numbers;
  std::array<std::string_view, census::categories.size()> categories;
};

struct response {
  std::array<float, census::numbers.size()> numbers;
  std::array<std::int32_t, census::categories.size()> ids;
};

template <class Map>
class by_hand {
 public:
  template <class... Numbers, class... Categories>
  by_hand(sn::fitted<census::features> const& fitted, sn::column_group<Numbers...> /*numbers*/,
          sn::column_group<Categories...> /*categories*/)
      : means_{static_cast<float>(fitted.value(sn::mean(Numbers{})))...},
        scales_{static_cast<float>(1 / std::sqrt(fitted.value(sn::var(Numbers{}))))...},
        ids_{index(fitted.value(sn::vocabulary(Categories{})))...} {}

  response operator()(request const& in) const {
    response out;
    for (std::size_t i = 0; i < means_.size(); ++i)
      out.numbers[i] = (in.numbers[i] - means_[i]) * scales_[i];
    for (std::size_t i = 0; i < ids_.size(); ++i) {
      auto const found = ids_[i].find(in.categories[i]);
      out.ids[i] = found == ids_[i].end() ? -1 : found->second;
    }
    return out;
  }

 private:
  static Map index(sn::token_list<std::string_view> const& tokens) {
    Map ids;
    for (std::string_view const token : tokens)
      ids.emplace(token, static_cast<std::int32_t>(ids.size()));
    return ids;
  }

  decltype(request::numbers) means_;
  decltype(request::numbers) scales_;
  std::array<Map, census::categories.size()> ids_;
};

struct xxh3_hash {
  using is_avalanching = void;
  std::size_t operator()(std::string_view text) const {
    return XXH3_64bits(text.data(), text.size());
  }
};

template <class Values, class... Numbers, class... Categories>
response as_response(Values const& values, sn::column_group<Numbers...> /*numbers*/,
                     sn::column_group<Categories...> /*categories*/) {
  return {{sn::get<Numbers::name>(values)...}, {sn::get<Categories::name>(values)...}};
}

template <class Table, class... Numbers, class... Categories>
std::vector<request> requests_in(Table const& raw, sn::column_group<Numbers...> /*numbers*/,
                                 sn::column_group<Categories...> /*categories*/) {
  std::vector<request> requests(raw.size());
  for (std::size_t row = 0; row < raw.size(); ++row) {
    requests[row] = {{sn::get<Numbers::name>(raw)[row]...},
                     {sn::get<Categories::name>(raw)[row]...}};
  }
  return requests;
}

/// Times each row by itself.
template <class Serve>
void note_latencies(benchmark::State& state, std::vector<request> const& requests,
                    Serve const& serve) {
  std::vector<double> seconds(1'000'000);
  for (std::size_t i = 0; i < seconds.size(); ++i) {
    request const& next = requests[i % requests.size()];
    auto const start = std::chrono::steady_clock::now();
    response out = serve(next);
    benchmark::DoNotOptimize(out);
    seconds[i] = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }
  std::sort(seconds.begin(), seconds.end());
  state.counters["median"] = seconds[seconds.size() / 2];
  state.counters["99.9th percentile"] = seconds[seconds.size() / 1000 * 999];
}

/// Goes through all the rows in turn, so that branches cannot be learnt.
template <class Serve>
void time_rows(char const* name, std::vector<request> const& requests, Serve const& serve) {
  auto const timed = [&](benchmark::State& state) {
    std::size_t next = 0;
    for ([[maybe_unused]] auto const iteration : state) {
      response out = serve(requests[next]);
      benchmark::DoNotOptimize(out);
      next = next + 1 == requests.size() ? 0 : next + 1;
    }
    double total = 0;
    for (request const& each : requests)
      total += bench::checksum_of(serve(each).numbers) + bench::checksum_of(serve(each).ids);
    state.counters["checksum"] = total;
    note_latencies(state, requests, serve);
  };
  benchmark::RegisterBenchmark(name, timed)->Iterations(2'000'000)->Repetitions(7);
}

}  // namespace

int main(int argc, char** argv) {
  using census::categories;
  using census::numbers;
  auto const source = census::read(bench::start(argc, argv) / "census-once.csv");
  auto const fitted = sn::fit(census::features{}, source);
  constexpr auto unchanged =
      sn::pipeline(sn::each(sn::group(numbers, categories), [](auto x) { return x; }));
  auto const raw = sn::fit(unchanged, source).transform(source);
  auto const requests = requests_in(raw, numbers, categories);

  auto const with_sinter = [&](request const& in) {
    return as_response(fitted(sn::row(numbers = in.numbers, categories = in.categories)), numbers,
                       categories);
  };
  by_hand<std::unordered_map<std::string_view, std::int32_t>> const plain(fitted, numbers,
                                                                          categories);
  by_hand<boost::unordered_flat_map<std::string_view, std::int32_t, xxh3_hash>> const tuned(
      fitted, numbers, categories);

  time_rows("sinter", requests, with_sinter);
  time_rows("std::unordered_map", requests, plain);
  time_rows("Boost flat map with XXH3", requests, tuned);
  auto const nothing = [](request const& /*in*/) { return response{}; };
  time_rows("nothing", requests, nothing);
  bench::run_all();
}
