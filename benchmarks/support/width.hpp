#pragma once

// Times a statistic or a mapper on one thread, beside a plain loop that does the same, at two sizes
// and on the row path. Benchmarks are named "case|size|who".

#include "harness.hpp"

#include <sinter/sinter.hpp>

#include <boost/unordered/unordered_flat_map.hpp>

#include <algorithm>
#include <random>

namespace bench::width {

namespace sn = sinter;
using namespace sinter::literals;

inline constexpr auto real = sn::column<"real", float>;
inline constexpr auto precise = sn::column<"precise", double>;
inline constexpr auto sparse = sn::column<"sparse", std::optional<float>>;
inline constexpr auto whole = sn::column<"whole", std::int64_t>;
inline constexpr auto link = sn::column<"link", std::string_view>;
inline constexpr auto shop = sn::column<"shop", std::string_view>;

struct dataset {
  explicit dataset(std::size_t rows) {
    std::mt19937_64 random(std::random_device{}());
    std::lognormal_distribution<double> skewed(1, 2);
    for (int i = 0; i < 5000; ++i)
      texts.push_back("https://example.org/catalogue/item/" + std::to_string(random()));
    for (std::size_t row = 0; row < rows; ++row) {
      precises.push_back(skewed(random));
      reals.push_back(static_cast<float>(precises.back()));
      sparses.push_back(random() % 2 == 0 ? std::optional(reals.back()) : std::nullopt);
      wholes.push_back(static_cast<std::int64_t>(precises.back() * 10));
      shops.emplace_back(std::string_view(texts[random() % 200]).substr(40));
      links.emplace_back(texts[static_cast<std::size_t>(wholes.back()) % texts.size()]);
    }
  }

  [[nodiscard]] auto source() const {
    return sn::columns(real = reals, precise = precises, sparse = sparses, whole = wholes,
                       link = links, shop = shops);
  }
  [[nodiscard]] auto row(std::size_t i) const {
    return sn::row(real = reals[i], precise = precises[i], sparse = sparses[i], whole = wholes[i],
                   link = links[i], shop = shops[i]);
  }

  std::vector<std::string> texts;
  std::vector<float> reals;
  std::vector<double> precises;
  std::vector<std::optional<float>> sparses;
  std::vector<std::int64_t> wholes;
  std::vector<std::string_view> links;
  std::vector<std::string_view> shops;
};

/// Out of line, so that each case does not compile its own copy.
[[gnu::noinline]] inline void time_case(std::string const& name, std::size_t rows,
                                        std::function<double(bool)> const& work) {
  auto const timed = [=](benchmark::State& state) {
    for ([[maybe_unused]] auto const iteration : state) benchmark::DoNotOptimize(work(false));
    state.counters["checksum"] = work(true);
  };
  auto const iterations = static_cast<std::int64_t>(1 + 500'000 / rows);
  benchmark::RegisterBenchmark(name.c_str(), timed)->Iterations(iterations)->Repetitions(3);
}

template <class Result>
double summary_of(Result const& result) {
  if constexpr (std::is_arithmetic_v<Result>) {
    return static_cast<double>(result);
  } else if constexpr (requires { result.total(); }) {
    return static_cast<double>(result.counts[0]);
  } else {
    return static_cast<double>(result.size());
  }
}

template <class Statistic, class Loop>
void time_analyzer(std::string const& name, dataset const& data, Statistic statistic, Loop loop) {
  std::string const label = name + '|' + std::to_string(data.reals.size());
  time_case(label + "|sinter", data.reals.size(), [=, source = data.source()](bool /*check*/) {
    return summary_of(std::get<0>(sn::analyze(source, {.threads = 1}, statistic)));
  });
  time_case(label + "|loop", data.reals.size(), [=](bool /*check*/) { return summary_of(loop()); });
}

/// `by_hand(fitted)` gives the function of a row number that a person would write.
template <class Expression, class ByHand>
void time_mapper(std::string const& name, dataset const& data, Expression expression,
                 ByHand by_hand) {
  constexpr auto features = sn::pipeline(sn::output<"out">(expression));
  std::size_t const rows = data.reals.size();
  auto const fitted =
      std::make_shared<sn::fitted<decltype(features)>>(sn::fit(features, data.source()));
  auto const table = std::make_shared<sn::table<decltype(features)>>();
  auto const values = std::make_shared<std::vector<sn::value_t<Expression>>>(rows);
  auto const each_row = [=](auto const& compute) {
    return [=](bool check) {
      for (std::size_t i = 0; i < rows; ++i) (*values)[i] = compute(i);
      return check ? bench::checksum_of(*values) : 0.0;
    };
  };
  // The barrier stands for a caller that serves one request at a time.
  auto const alone = [](auto value) {
    benchmark::ClobberMemory();
    return value;
  };
  auto const plain = by_hand(*fitted);

  std::string const label = name + '|' + std::to_string(rows);
  time_case(label + "|sinter", rows, [=, source = data.source()](bool check) {
    fitted->transform(source, *table, {.threads = 1});
    return check ? bench::checksum_of(sn::get<"out">(*table)) : 0.0;
  });
  time_case(label + "|loop", rows, each_row(plain));
  if (rows < 1'000'000) return;
  time_case(name + "|row|sinter", rows, each_row([=, &data](std::size_t i) {
              return alone(sn::get<"out">((*fitted)(data.row(i))));
            }));
  time_case(name + "|row|loop", rows, each_row([=](std::size_t i) { return alone(plain(i)); }));
}

/// Registers `cases` at both sizes, and runs them.
inline void run(int argc, char** argv, std::initializer_list<void (*)(dataset const&)> cases) {
  start(argc, argv);
  dataset const small(1000);
  dataset const large(10'000'000);
  for (dataset const* data : {&small, &large}) {
    for (auto* const time : cases) time(*data);
  }
  run_all();
}

}  // namespace bench::width
