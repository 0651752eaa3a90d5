// Fitting in parts. It prints JSON, which parts.py turns into tables.
//
//   bench_parts census|tokens CACHE FILE...   a fit from scratch, and one after a new day
//   bench_parts states ROWS                   what workers of ROWS rows send, and merging that

#include "census.hpp"

#include <sinter/cache.hpp>
#include <sinter/sinter.hpp>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <filesystem>
#include <functional>
#include <random>

namespace {

namespace sn = sinter;

constexpr auto amount = sn::column<"amount", float>;
constexpr auto token = sn::column<"token", std::string_view>;
constexpr auto moments = sn::pipeline(sn::keep(sn::mean(amount)), sn::keep(sn::var(amount)));
constexpr auto quantiles =
    sn::pipeline(sn::keep(sn::quantiles<{.buckets = 100, .epsilon = 0.001}>(amount)));
constexpr auto tokens = sn::pipeline(sn::keep(sn::vocabulary<{.top_k = 10'000}>(token)));
constexpr auto common_tokens =
    sn::pipeline(sn::keep(sn::approximate_vocabulary<{.top_k = 10'000}>(token)));

double seconds_of(std::function<void()> const& work) {
  auto const start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// Each figure is the best of three. `agree` compares a cached fit with one from scratch.
template <class Features, class Agree>
void time_cache(Features const& features, std::string const& cache,
                std::vector<std::string> const& days, Agree agree) {
  std::vector<std::string> const earlier(days.begin(), days.end() - 1);
  double scratch = INFINITY;
  double filling = INFINITY;
  double refit = INFINITY;
  for (int round = 0; round < 3; ++round) {
    std::filesystem::remove_all(cache);
    std::optional<sn::fitted<Features>> plain;
    std::optional<sn::cached_fit<sn::fitted<Features>>> cached;
    scratch = std::min(scratch, seconds_of([&] { plain = sn::fit(features, sn::csv(days)); }));
    filling = std::min(
        filling, seconds_of([&] { cached = sn::fit_cached(features, sn::csv(earlier), cache); }));
    cached.reset();
    refit = std::min(refit,
                     seconds_of([&] { cached = sn::fit_cached(features, sn::csv(days), cache); }));
    if (cached->report.parts_read.size() != 1) throw sn::error("the refit read an old day");
    if (!agree(*plain, cached->fitted)) throw sn::error("the cached fit differs");
  }
  std::printf("{\"scratch\": %g, \"filling\": %g, \"refit\": %g}\n", scratch, filling, refit);
}

template <class Statistic>
constexpr auto same_tokens = [](auto const& plain, auto const& cached) {
  return std::ranges::equal(plain.value(Statistic{}), cached.value(Statistic{})) &&
         std::ranges::equal(plain.value(Statistic{}).counts(), cached.value(Statistic{}).counts());
};

constexpr auto same_census = [](auto const& plain, auto const& cached) {
  constexpr auto spread = sn::var(sn::column<"age", float>);
  using countries = decltype(sn::vocabulary(sn::column<"native-country", std::string_view>));
  return std::abs(plain.value(spread) / cached.value(spread) - 1) < 1e-9 &&
         same_tokens<countries>(plain, cached);
};

/// One worker's rows: log-normal amounts, and tokens of 8 characters, Zipf over 4M values.
struct worker_rows {
  std::vector<float> amounts;
  std::vector<std::string> tokens;

  worker_rows(std::size_t count, unsigned seed) {
    std::mt19937_64 random(seed);
    std::lognormal_distribution<float> size(2, 1.5F);
    std::uniform_real_distribution<double> log_rank(0, std::log(4e6));
    for (std::size_t row = 0; row < count; ++row) {
      amounts.push_back(size(random));
      auto const scrambled = static_cast<std::uint32_t>(std::exp(log_rank(random))) * 2654435761U;
      std::string& digits = tokens.emplace_back();
      for (unsigned shift = 0; shift < 32; shift += 4)
        digits += "0123456789abcdef"[scrambled >> shift & 15U];
    }
  }
};

/// One branch of the tree that merges 1,000 states ten at a time, on one thread. It has 100
/// workers, and the root gets their state in place of that of each other branch.
template <class Features>
class merge_tree {
 public:
  static constexpr std::size_t fan_in = 10;

  explicit merge_tree(Features const& /*features*/) {}

  void add_worker(worker_rows const& rows) {
    auto const source = sn::columns(amount = rows.amounts, token = rows.tokens);
    sn::state<Features> state;
    accumulating_ += seconds_of([&] { state = sn::accumulate(Features{}, source, alone_); });
    send(0, [&] { return state.to_bytes(); });
  }

  void print(char const* name) const {
    std::vector<std::string> const branches(fan_in, levels_[2].waiting.at(0));
    double const root =
        seconds_of([&] { static_cast<void>(sn::fit(Features{}, merged(branches), alone_)); });
    std::printf(R"({"name": "%s", "accumulate": %g, "bytes": [%zu, %zu, %zu], )"
                R"("seconds": [%g, %g, %g, %g]})"
                "\n",
                name, accumulating_ / 100, levels_[0].bytes, levels_[1].bytes, levels_[2].bytes,
                levels_[0].seconds / 100, levels_[1].seconds / 10, levels_[2].seconds, root);
  }

 private:
  /// The states of 1, 10 or 100 workers.
  struct level {
    std::vector<std::string> waiting;
    std::size_t bytes = 0;
    double seconds = 0;
  };

  void send(std::size_t height, std::function<std::string()> const& make) {
    level& at = levels_.at(height);
    at.seconds += seconds_of([&] { at.waiting.push_back(make()); });
    at.bytes = std::max(at.bytes, at.waiting.back().size());
    if (at.waiting.size() < fan_in) return;
    send(height + 1, [&] { return merged(at.waiting).to_bytes(); });
    at.waiting.clear();
  }

  [[nodiscard]] sn::state<Features> merged(std::vector<std::string> const& sent) const {
    sn::state<Features> total;
    for (std::string const& bytes : sent)
      total = sn::merge(std::move(total), sn::load_state_bytes(Features{}, bytes), alone_);
    return total;
  }

  sn::run_options alone_{.threads = 1};
  std::array<level, 3> levels_;
  double accumulating_ = 0;
};

void time_states(std::size_t rows) {
  merge_tree of_moments(moments);
  merge_tree of_quantiles(quantiles);
  merge_tree of_common_tokens(common_tokens);
  merge_tree of_tokens(tokens);
  for (unsigned worker = 0; worker < 100; ++worker) {
    worker_rows const data(rows, worker);
    of_moments.add_worker(data);
    of_quantiles.add_worker(data);
    of_common_tokens.add_worker(data);
    of_tokens.add_worker(data);
  }
  of_moments.print("mean and variance");
  of_quantiles.print("quantiles, epsilon 0.001");
  of_common_tokens.print("approximate vocabulary, top 10,000");
  of_tokens.print("exact vocabulary, 4M tokens");
}

}  // namespace

int main(int argc, char** argv) {
  std::vector<std::string> const words(argv + 1, argv + argc);
  if (words.size() == 2 && words[0] == "states") {
    time_states(std::stoul(words[1]));
  } else if (words.size() > 3 && words[0] == "census") {
    time_cache(census::features{}, words[1], {words.begin() + 2, words.end()}, same_census);
  } else if (words.size() > 3 && words[0] == "tokens") {
    time_cache(tokens, words[1], {words.begin() + 2, words.end()},
               same_tokens<decltype(sn::vocabulary<{.top_k = 10'000}>(token))>);
  } else {
    return 2;
  }
}
