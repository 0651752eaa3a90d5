// Each analyzer and mapper on one thread, beside a plain loop that does the same, at two sizes and
// on the row path. Benchmarks are named "case|size|who".

#include "support/harness.hpp"

#include <sinter/sinter.hpp>

#include <boost/unordered/unordered_flat_map.hpp>

#include <algorithm>
#include <random>

namespace {

namespace sn = sinter;
using namespace sinter::literals;

constexpr auto real = sn::column<"real", float>;
constexpr auto precise = sn::column<"precise", double>;
constexpr auto sparse = sn::column<"sparse", std::optional<float>>;
constexpr auto whole = sn::column<"whole", std::int64_t>;
constexpr auto link = sn::column<"link", std::string_view>;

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
      links.emplace_back(texts[static_cast<std::size_t>(wholes.back()) % texts.size()]);
    }
  }

  [[nodiscard]] auto source() const {
    return sn::columns(real = reals, precise = precises, sparse = sparses, whole = wholes,
                       link = links);
  }
  [[nodiscard]] auto row(std::size_t i) const {
    return sn::row(real = reals[i], precise = precises[i], sparse = sparses[i], whole = wholes[i],
                   link = links[i]);
  }

  std::vector<std::string> texts;
  std::vector<float> reals;
  std::vector<double> precises;
  std::vector<std::optional<float>> sparses;
  std::vector<std::int64_t> wholes;
  std::vector<std::string_view> links;
};

/// Out of line, so that each case does not compile its own copy.
[[gnu::noinline]] void time_case(std::string const& name, std::size_t rows,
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
    benchmark::DoNotOptimize(value);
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

template <class T>
auto ranked_tokens(std::vector<T> const& tokens) {
  boost::unordered_flat_map<T, std::int64_t, std::hash<T>> counts;
  for (T const& token : tokens) ++counts[token];
  std::vector<std::pair<std::int64_t, T>> ranked;
  for (auto const& [token, count] : counts) ranked.emplace_back(count, token);
  std::sort(ranked.begin(), ranked.end(), std::greater{});
  boost::unordered_flat_map<T, std::int32_t, std::hash<T>> ids;
  for (auto const& [count, token] : ranked)
    ids.emplace(token, static_cast<std::int32_t>(ids.size()));
  return ids;
}

void time_analyzers(dataset const& d) {
  time_analyzer("mean, half missing", d, sn::mean(sparse), [&] {
    double total = 0;
    double count = 0;
    for (auto const value : d.sparses) {
      if (!value || std::isnan(*value)) continue;
      total += *value;
      ++count;
    }
    return total / count;
  });
  time_analyzer("var, double", d, sn::var(precise), [&] {
    double total = 0;
    double squares = 0;
    double count = 0;
    for (double const value : d.precises) {
      if (std::isnan(value)) continue;
      total += value - d.precises[0];
      squares += (value - d.precises[0]) * (value - d.precises[0]);
      ++count;
    }
    return (squares - total * total / count) / count;
  });
  time_analyzer("max, int64", d, sn::max(whole),
                [&] { return *std::max_element(d.wholes.begin(), d.wholes.end()); });
  time_analyzer("sum, float", d, sn::sum(real), [&] {
    double total = 0;
    for (float const value : d.reals) total += std::isnan(value) ? 0 : value;
    return total;
  });
  time_analyzer("quantiles, double", d, sn::quantiles<{.buckets = 100}>(precise), [&] {
    std::vector<double> sorted = d.precises;
    std::sort(sorted.begin(), sorted.end());
    for (std::size_t i = 1; i < 100; ++i) sorted[i - 1] = sorted[i * sorted.size() / 100];
    sorted.resize(99);
    return sorted;
  });
  time_analyzer("vocabulary, int64", d, sn::vocabulary(whole),
                [&] { return ranked_tokens(d.wholes); });
  time_analyzer("vocabulary, long strings", d, sn::vocabulary(link),
                [&] { return ranked_tokens(d.links); });
}

void time_mappers(dataset const& d) {
  time_mapper("z-score, int64", d, sn::scale_to_z_score(whole), [&](auto const& fitted) {
    return [&, mean = fitted.value(sn::mean(whole)),
            deviation = std::sqrt(fitted.value(sn::var(whole)))](std::size_t i) {
      return static_cast<float>((static_cast<double>(d.wholes[i]) - mean) / deviation);
    };
  });
  time_mapper("0 to 1, float", d, sn::scale_to_0_1(real), [&](auto const& fitted) {
    return [&, low = fitted.value(sn::min(real)), high = fitted.value(sn::max(real))](
               std::size_t i) { return (d.reals[i] - low) / (high - low); };
  });
  time_mapper(
      "fill, log1p", d, sn::log1p(sn::fill_missing(sparse, 0_k)), [&](auto const& /*fitted*/) {
        return [&](std::size_t i) {
          return std::log1p(d.sparses[i] && !std::isnan(*d.sparses[i]) ? *d.sparses[i] : 0.0F);
        };
      });
  time_mapper("where", d, sn::where(real > 2_k, real * 0.5_k, real), [&](auto const& /*fitted*/) {
    return [&](std::size_t i) { return d.reals[i] > 2 ? d.reals[i] * 0.5F : d.reals[i]; };
  });
  time_mapper("bucketize", d, sn::bucketize<{.buckets = 100}>(real), [&](auto const& fitted) {
    return [&, edges = fitted.value(sn::quantiles<{.buckets = 100}>(real))](std::size_t i) {
      return static_cast<std::int32_t>(std::upper_bound(edges.begin(), edges.end(), d.reals[i]) -
                                       edges.begin());
    };
  });
  time_mapper("ids, long strings", d, sn::compute_and_apply_vocabulary(link),
              [&](auto const& /*fitted*/) {
                return [&, ids = ranked_tokens(d.links)](std::size_t i) {
                  return ids.find(d.links[i])->second;
                };
              });
}

}  // namespace

int main(int argc, char** argv) {
  bench::start(argc, argv);
  dataset const small(1000);
  dataset const large(10'000'000);
  for (dataset const* data : {&small, &large}) {
    time_analyzers(*data);
    time_mappers(*data);
  }
  bench::run_all();
}
