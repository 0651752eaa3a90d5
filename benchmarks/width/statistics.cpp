// The analyzers.

#include "suite.hpp"

#include <sinter/analyzers/pca.hpp>
#include <sinter/analyzers/tukey.hpp>

namespace bench::width {
namespace {

/// A plain loop: `step(state, cells...)` for each row that has its values, then `finish(state)`.
template <class State, class Step, class Finish>
struct fold {
  State state;
  Step step;
  Finish finish;

  void operator()(auto... cells) {
    if ((!std::isnan(cells) && ...)) step(state, cells...);
  }
  void operator()(std::optional<float> cell) {
    if (cell) (*this)(*cell);
  }
  void operator()(std::vector<float> const& items) {
    for (float const item : items) (*this)(item);
  }
  [[nodiscard]] auto result() const { return finish(state); }
};

template <class State, class Step, class Finish = std::identity>
fold<State, Step, Finish> folding(State start, Step step, Finish finish = {}) {
  return {start, step, finish};
}

struct sums {
  double weight = 0;
  double values = 0;
  double squares = 0;
};

constexpr auto add_up = [](sums& so_far, double value, double weight = 1) {
  if (weight < 0 || std::isinf(weight)) throw std::range_error("a bad weight");
  so_far.weight += weight;
  so_far.values += weight * value;
  so_far.squares += weight * value * value;
};
constexpr auto mean_of = [](sums const& all) { return all.values / all.weight; };
constexpr auto variance_of = [](sums const& all) {
  return all.squares / all.weight - mean_of(all) * mean_of(all);
};

void add_moments(suite& s) {
  constexpr auto add = [](auto& total, auto value) { total += value; };
  s.analyzer("size", sn::size(sparse), folding(0L, [](long& count, float) { ++count; }), sparse);
  s.analyzer("sum", sn::sum(x), folding(0.0, add), x);
  s.analyzer("sum, int64", sn::sum(whole), folding(__int128_t{0}, add), whole);
  s.analyzer("min", sn::min(x),
             folding(HUGE_VALF, [](float& low, float a) { low = std::min(low, a); }), x);
  s.analyzer("max, int64", sn::max(whole),
             folding(INT64_MIN, [](auto& high, auto a) { high = std::max(high, a); }), whole);
  s.analyzer("mean", sn::mean(x), folding(sums{}, add_up, mean_of), x);
  s.analyzer("mean, missing", sn::mean(sparse), folding(sums{}, add_up, mean_of), sparse);
  s.analyzer("mean, weighted", sn::mean(x, sn::weights(weight)), folding(sums{}, add_up, mean_of),
             x, weight);
  s.analyzer("mean, lists", sn::mean(readings), folding(sums{}, add_up, mean_of), readings);
  s.analyzer("var, double", sn::var(precise), folding(sums{}, add_up, variance_of), precise);
  s.analyzer("var, weighted", sn::var(x, sn::weights(weight)), folding(sums{}, add_up, variance_of),
             x, weight);
}

void add_ranks(suite& s) {
  s.analyzer("quantiles", sn::quantiles<{.buckets = 100}>(x), no_loop{}, x);
  s.analyzer("quantile, double", sn::quantile<0.9>(precise), no_loop{}, precise);
  s.analyzer("median, missing", sn::median(sparse), no_loop{}, sparse);
  s.analyzer("median, weighted", sn::median(x, sn::weights(weight)), no_loop{}, x, weight);
  s.analyzer("histogram", sn::histogram<{.bins = 20}>(y), no_loop{}, y);
  s.analyzer("tukey_location", sn::tukey_location(x), no_loop{}, x);
  s.analyzer("tukey_scale", sn::tukey_scale(x), no_loop{}, x);
  s.analyzer("tukey_h_params", sn::tukey_h_params(x), no_loop{}, x);
}

void add_vecs(suite& s) {
  constexpr sn::statistic_options each{.elementwise = true};
  s.analyzer("var, elementwise", sn::var<each>(point), no_loop{}, point);
  s.analyzer("max, elementwise", sn::max<each>(point), no_loop{}, point);
  s.analyzer("median, elementwise", sn::median<{.elementwise = true}>(point), no_loop{}, point);
  s.analyzer("covariance", sn::covariance(point), no_loop{}, point);
  s.analyzer("pca", sn::pca<{.output_dim = 4}>(point), no_loop{}, point);
}

void add_counts(suite& s) {
  s.analyzer("count_per_key", sn::count_per_key(key), no_loop{}, key);
  s.analyzer("count_per_key, int32", sn::count_per_key(label), no_loop{}, label);
  s.analyzer("mode", sn::mode(word), no_loop{}, word);
  s.analyzer("vocabulary", sn::vocabulary(word), no_loop{}, word);
  s.analyzer("vocabulary, int64", sn::vocabulary(whole), no_loop{}, whole);
  s.analyzer("vocabulary, weighted", sn::vocabulary(word, sn::weights(weight)), no_loop{}, word,
             weight);
  s.analyzer("vocabulary, labels",
             sn::vocabulary<{.min_diff_from_avg = 0}>(word, sn::labels(label)), no_loop{}, word,
             label);
  s.analyzer("approximate_vocabulary", sn::approximate_vocabulary<{.top_k = 10'000}>(word),
             no_loop{}, word);
}

}  // namespace
}  // namespace bench::width

PYBIND11_MODULE(bench_width_statistics, module) {
  using namespace bench::width;
  suite cases(module);
  add_moments(cases);
  add_ranks(cases);
  add_vecs(cases);
  add_counts(cases);
}
