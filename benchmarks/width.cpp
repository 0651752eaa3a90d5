// The basic analyzers and mappers beside plain loops.

#include "support/width.hpp"

namespace bench::width {
namespace {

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
}  // namespace bench::width

int main(int argc, char** argv) {
  using namespace bench::width;
  run(argc, argv, {time_analyzers, time_mappers});
}
