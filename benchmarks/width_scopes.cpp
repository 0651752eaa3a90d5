// Statistics by key, by position and with weights, and the ways into a model, beside plain loops.

#include "support/width.hpp"

#include <boost/hana/define_struct.hpp>

namespace bench::width {
namespace {

template <class T>
using by_shop = boost::unordered_flat_map<std::string_view, T, std::hash<std::string_view>>;

struct sums {
  double count = 0;
  double total = 0;
  double squares = 0;

  void add(double value) {
    if (std::isnan(value)) return;
    ++count;
    total += value;
    squares += value * value;
  }
  [[nodiscard]] double mean() const { return total / count; }
  [[nodiscard]] double deviation() const {
    double const found = std::sqrt(std::max(0.0, squares / count - mean() * mean()));
    return found == 0 ? 1 : found;
  }
};

by_shop<sums> sums_by_shop(dataset const& d) {
  by_shop<sums> found;
  for (std::size_t i = 0; i < d.shops.size(); ++i) found[d.shops[i]].add(d.precises[i]);
  return found;
}

void time_statistics(dataset const& d) {
  time_analyzer("count_per_key", d, sn::count_per_key(shop), [&] {
    by_shop<std::int64_t> counts;
    for (std::string_view const each : d.shops) ++counts[each];
    return counts;
  });
  using per_shop = sn::detail::keyed_scope<false, std::remove_const_t<decltype(shop)>>;
  time_analyzer("var per key", d,
                sn::detail::var_of::type<per_shop, std::remove_const_t<decltype(precise)>>{},
                [&] { return sums_by_shop(d); });
  time_analyzer("weighted mean", d, sn::mean(precise, sn::weights(real)), [&] {
    double total = 0;
    double weight = 0;
    for (std::size_t i = 0; i < d.reals.size(); ++i) {
      if (!(d.reals[i] > 0) || std::isnan(d.precises[i])) continue;
      total += d.precises[i] * d.reals[i];
      weight += d.reals[i];
    }
    return total / weight;
  });
  time_analyzer("weighted quantiles", d,
                sn::quantiles<{.buckets = 100}>(real, sn::weights(precise)), [&] {
                  std::vector<std::pair<float, double>> sorted(d.reals.size());
                  for (std::size_t i = 0; i < sorted.size(); ++i)
                    sorted[i] = {d.reals[i], d.precises[i]};
                  std::sort(sorted.begin(), sorted.end());
                  sorted.resize(99);
                  return sorted;
                });
  static constexpr std::array edges{0.0F, 0.5F, 1.0F, 2.0F, 4.0F, 8.0F, 16.0F, 64.0F, 1e9F};
  time_analyzer("histogram", d, sn::histogram(real, sn::constant<edges>), [&] {
    std::array<std::int64_t, edges.size() + 1> counts{};
    for (float const value : d.reals)
      ++counts[static_cast<std::size_t>(std::upper_bound(edges.begin(), edges.end(), value) -
                                        edges.begin())];
    return counts[1];
  });
}

void time_keyed_mappers(dataset const& d) {
  time_mapper("z-score per key", d, sn::scale_to_z_score_per_key(precise, shop),
              [&](auto const& /*fitted*/) {
                by_shop<std::pair<double, double>> terms;
                for (auto const& [key, each] : sums_by_shop(d))
                  terms[key] = {each.mean(), each.deviation()};
                return [&, terms](std::size_t i) {
                  auto const [mean, deviation] = terms.find(d.shops[i])->second;
                  return (d.precises[i] - mean) / deviation;
                };
              });
  time_mapper("target_encode", d, sn::target_encode<{.smoothing = 0}>(shop, sn::labels(precise)),
              [&](auto const& /*fitted*/) {
                by_shop<float> means;
                for (auto const& [key, each] : sums_by_shop(d))
                  means[key] = static_cast<float>(each.mean());
                return [&, means](std::size_t i) { return means.find(d.shops[i])->second; };
              });
}

/// The floats of the dataset, as rows of 100.
void time_vecs(dataset const& d) {
  constexpr std::size_t width = 100;
  static constexpr auto point = sn::column<"point", sn::vec<float>>;
  constexpr sn::statistic_options each{.elementwise = true};
  auto const source = sn::columns(point = sn::matrix(d.reals, width));
  std::size_t const size = d.reals.size();
  auto const by_hand = [&d] {
    std::vector<sums> found(width);
    for (std::size_t first = 0; first < d.reals.size(); first += width) {
      for (std::size_t i = 0; i < width; ++i) found[i].add(d.reals[first + i]);
    }
    return found;
  };
  std::string label = "elementwise var|" + std::to_string(size);
  time_case(label + "|sinter", size, [=](bool /*check*/) {
    return std::sqrt(std::get<0>(sn::analyze(source, {.threads = 1}, sn::var<each>(point)))[0]);
  });
  time_case(label + "|loop", size, [=](bool /*check*/) { return by_hand()[0].deviation(); });

  constexpr auto features = sn::pipeline(sn::output<"z">(sn::scale_to_z_score<each>(point)));
  auto const fitted = std::make_shared<sn::fitted<decltype(features)>>(sn::fit(features, source));
  auto const table = std::make_shared<sn::table<decltype(features)>>();
  auto const out = std::make_shared<std::vector<float>>(size);
  std::array<float, width> means{};
  std::array<float, width> deviations{};
  for (std::size_t i = 0; sums const& position : by_hand()) {
    means[i] = static_cast<float>(position.mean());
    deviations[i++] = static_cast<float>(position.deviation());
  }
  label = "elementwise z-score|" + std::to_string(size);
  time_case(label + "|sinter", size, [=](bool /*check*/) {
    fitted->transform(source, *table, {.threads = 1});
    return double{sn::get<"z">(*table)[1][1]};
  });
  time_case(label + "|loop", size, [=, &d](bool /*check*/) {
    for (std::size_t first = 0; first < size; first += width) {
      for (std::size_t i = 0; i < width; ++i)
        (*out)[first + i] = (d.reals[first + i] - means[i]) / deviations[i];
    }
    return double{(*out)[width + 1]};
  });
}

struct candidate {
  BOOST_HANA_DEFINE_STRUCT(candidate, (float, real));
};

/// One request's link and count, with each float as a candidate.
void time_broadcast(dataset const& d) {
  constexpr auto features = sn::pipeline(sn::output<"link">(sn::compute_and_apply_vocabulary(link)),
                                         sn::output<"whole">(sn::log1p(whole)),
                                         sn::output<"ratio">(real / sn::cast<float>(whole + 1_k)));
  auto const fitted =
      std::make_shared<sn::fitted<decltype(features)>>(sn::fit(features, d.source()));
  std::size_t const size = d.reals.size();
  auto const candidates = std::make_shared<std::vector<candidate>>(size);
  for (std::size_t i = 0; i < size; ++i) (*candidates)[i].real = d.reals[i];
  auto const out = std::make_shared<std::vector<float>>(3 * size);

  std::string const label = "broadcast and stack|" + std::to_string(size);
  time_case(label + "|sinter", size, [=, &d](bool check) {
    auto const request = fitted->broadcast(sn::row(link = d.links[0], whole = d.wholes[0]));
    sn::stack<float>(request, *candidates, *out, sn::allow_unknown_ids);
    return check ? checksum_of(*out) : 0;
  });
  time_case(label + "|loop", size, [=, &d](bool check) {
    auto const id = static_cast<float>(fitted->value(sn::vocabulary(link)).id_of(d.links[0]));
    auto const logarithm = static_cast<float>(std::log1p(d.wholes[0]));
    float* next = out->data();
    for (candidate const& each : *candidates) {
      *next++ = id;
      *next++ = logarithm;
      *next++ = each.real / static_cast<float>(d.wholes[0] + 1);
    }
    return check ? checksum_of(*out) : 0;
  });
}

}  // namespace
}  // namespace bench::width

int main(int argc, char** argv) {
  using namespace bench::width;
  run(argc, argv, {time_statistics, time_keyed_mappers, time_vecs, time_broadcast});
}
