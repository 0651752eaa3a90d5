// The mappers of numbers, and a model's input.

#include "suite.hpp"

#include "by_hand.hpp"

#include <sinter/analyzers/pca.hpp>
#include <sinter/mappers/gaussian.hpp>

namespace bench::width {
namespace {

constexpr sn::statistic_options each{.elementwise = true};

template <class T>
struct affine {
  T centre = 0;
  T spread = 1;

  float operator()(auto value) const {
    return static_cast<float>((static_cast<T>(value) - centre) / spread);
  }
};

template <class T = float>
affine<T> scaling(double centre, double spread) {
  return {static_cast<T>(centre), static_cast<T>(spread == 0 ? 1 : spread)};
}

template <class T = float>
constexpr auto z_score_of(auto column) {
  return [=](auto const& fitted) {
    return scaling<T>(fitted.value(sn::mean(column)), std::sqrt(fitted.value(sn::var(column))));
  };
}

/// How many edges are at most the value.
std::int32_t bucket_of(float value, std::vector<float> const& edges) {
  if (std::isnan(value)) return -1;
  return static_cast<std::int32_t>(std::ranges::upper_bound(edges, value) - edges.begin());
}

void add_scalers(suite& s) {
  s.fitted_mapper("scale_to_z_score", sn::scale_to_z_score(x), z_score_of(x), x);
  s.fitted_mapper("scale_to_z_score, int64", sn::scale_to_z_score(whole), z_score_of<double>(whole),
                  whole);
  s.fitted_mapper(
      "scale_to_z_score, missing", sn::scale_to_z_score(sparse),
      [](auto const& fitted) {
        return [scale = z_score_of(sparse)(fitted)](std::optional<float> a) {
          return a ? std::optional(scale(*a)) : a;
        };
      },
      sparse);
  s.fitted_mapper(
      "scale_to_z_score, lists", sn::scale_to_z_score(readings),
      [](auto const& fitted) {
        return each_of<float>(
            [scale = z_score_of(readings)(fitted)](float a, auto) { return scale(a); });
      },
      readings);
  s.fitted_mapper(
      "scale_to_z_score, elementwise", sn::scale_to_z_score<each>(point),
      [](auto const& fitted) {
        auto const& means = fitted.value(sn::mean<each>(point));
        std::vector<float> deviations;
        for (double const variance : fitted.value(sn::var<each>(point)))
          deviations.push_back(static_cast<float>(std::sqrt(variance)));
        return each_of<float>(
            [deviations, means = std::vector<float>(means.begin(), means.end())](
                float a, std::size_t i) { return (a - means[i]) / deviations[i]; });
      },
      point);
  s.fitted_mapper(
      "scale_to_0_1", sn::scale_to_0_1(x),
      [](auto const& fitted) {
        return scaling<double>(fitted.value(sn::min(x)),
                               fitted.value(sn::max(x)) - fitted.value(sn::min(x)));
      },
      x);
  s.fitted_mapper(
      "scale_by_min_max, double", sn::scale_by_min_max<{.output_min = -1}>(precise),
      [](auto const& fitted) {
        double const low = fitted.value(sn::min(precise));
        return [low, range = fitted.value(sn::max(precise)) - low](double a) {
          return static_cast<float>((a - low) / range * 2 - 1);
        };
      },
      precise);
  s.fitted_mapper(
      "scale_robust", sn::scale_robust(x),
      [](auto const& fitted) {
        return scaling(fitted.value(sn::median(x)),
                       fitted.value(sn::quantile<0.75>(x)) - fitted.value(sn::quantile<0.25>(x)));
      },
      x);
  s.fitted_mapper(
      "scale_to_gaussian", sn::scale_to_gaussian(x),
      [](auto const& fitted) {
        return [scale = scaling<double>(fitted.value(sn::tukey_location(x)),
                                        fitted.value(sn::tukey_scale(x))),
                tails = fitted.value(sn::tukey_h_params(x))](float a) {
          using in_double =
              boost::math::policies::policy<boost::math::policies::promote_double<false>>;
          double const z = scale(a);
          double const h = tails[z < 0 ? 0 : 1];
          if (h == 0 || !std::isfinite(z)) return static_cast<float>(z);
          double const w = boost::math::lambert_w0(h * z * z, in_double{});
          return static_cast<float>(std::copysign(std::sqrt(w / h), z));
        };
      },
      x);
  s.fitted_mapper(
      "project", sn::project(point, sn::pca<{.output_dim = 4}>(point)),
      [](auto const& fitted) {
        sn::dense_matrix const& axes = fitted.value(sn::pca<{.output_dim = 4}>(point));
        return listing<float>([&axes](std::vector<float>& out, std::vector<float> const& row) {
          out.resize(axes.columns);
          for (std::size_t k = 0; k < axes.columns; ++k) {
            double sum = 0;
            for (std::size_t i = 0; i < row.size(); ++i) sum += row[i] * axes(i, k);
            out[k] = static_cast<float>(sum);
          }
        });
      },
      point);
}

void add_repairs(suite& s) {
  s.mapper(
      "is_missing", sn::is_missing(sparse),
      [](std::optional<float> a) { return !a || std::isnan(*a); }, sparse);
  s.fitted_mapper(
      "fill_missing", sn::fill_missing(sparse, sn::mean(sparse)),
      [](auto const& fitted) {
        return [mean = static_cast<float>(fitted.value(sn::mean(sparse)))](std::optional<float> a) {
          return a && !std::isnan(*a) ? *a : mean;
        };
      },
      sparse);
  s.mapper("clip", sn::clip(x, 1_k, 5_k), [](float a) { return std::clamp(a, 1.0F, 5.0F); }, x);
  s.fitted_mapper(
      "clip_to_quantiles", sn::clip_to_quantiles(y),
      [](auto const& fitted) {
        return [low = static_cast<float>(fitted.value(sn::quantile<0.01>(y))),
                high = static_cast<float>(fitted.value(sn::quantile<0.99>(y)))](float a) {
          return std::clamp(a, low, high);
        };
      },
      y);
}

void add_buckets(suite& s) {
  static constexpr std::array edges{0.5F, 1.0F, 2.0F, 4.0F, 8.0F, 16.0F};
  auto const among = [](auto const& given) {
    return [sorted = std::vector<float>(given.begin(), given.end())](float a) {
      return bucket_of(a, sorted);
    };
  };
  s.mapper("apply_buckets", sn::apply_buckets(x, sn::constant<edges>), among(edges), x);
  s.fitted_mapper(
      "bucketize", sn::bucketize<{.buckets = 100}>(x),
      [=](auto const& fitted) {
        std::vector<float> sorted = fitted.value(sn::quantiles<{.buckets = 100}>(x));
        for (std::size_t i = sorted.size() - 1; i != 0; --i) {
          if (sorted[i] == sorted[i - 1]) sorted[i] = std::nextafter(sorted[i], HUGE_VALF);
        }
        return among(sorted);
      },
      x);
  s.fitted_mapper(
      "bucketize_equal_width", sn::bucketize_equal_width<{.buckets = 20}>(y),
      [=](auto const& fitted) {
        double const low = fitted.value(sn::min(y));
        std::vector<double> even;
        for (int i = 1; i < 20; ++i)
          even.push_back(low + (fitted.value(sn::max(y)) - low) * i / 20);
        return among(even);
      },
      y);
  s.mapper(
      "apply_buckets_with_interpolation",
      sn::apply_buckets_with_interpolation(x, sn::constant<edges>),
      [sorted = std::vector(edges.begin(), edges.end())](float a) {
        if (std::isnan(a)) return a;
        if (a < sorted.front() || a >= sorted.back()) return a < sorted.front() ? 0.0F : 1.0F;
        auto const i = static_cast<std::size_t>(bucket_of(a, sorted) - 1);
        float const within = (a - sorted[i]) / (sorted[i + 1] - sorted[i]);
        return (static_cast<float>(i) + within) / static_cast<float>(sorted.size() - 1);
      },
      x);
  s.fitted_mapper(
      "estimated_probability_density", sn::estimated_probability_density(x, sn::constant<edges>),
      [=](auto const& fitted) {
        auto const& bins = fitted.value(sn::histogram(x, sn::constant<edges>));
        std::vector<float> densities{NAN, 0};
        for (std::size_t i = 0; i < bins.counts.size(); ++i) {
          float const share = static_cast<float>(bins.counts[i]) / static_cast<float>(bins.total());
          densities.push_back(share / (edges[i + 1] - edges[i]));
        }
        densities.push_back(0);
        return [densities, bin = among(edges)](float a) { return densities.data()[bin(a) + 1]; };
      },
      x);
}

/// A hash map from each key to `terms_of(key)`, which fills up in the first run.
template <class TermsOf>
auto remembering(TermsOf terms_of) {
  using terms = decltype(terms_of(std::string_view()));
  return [terms_of, map = text_map<terms>()](std::string_view name) mutable -> terms const& {
    auto found = map.known.find(name);
    if (found == map.known.end()) [[unlikely]]
      found = map.known.emplace(name, terms_of(name)).first;
    return found->second;
  };
}

/// The terms of each key are read off the fitted pipeline. Its peer checks them.
void add_keyed(suite& s) {
  constexpr auto scale_by_key = [](auto const& fitted) {
    auto terms = remembering([&fitted](std::string_view name) {
      constexpr float far = 1e4F;
      double const at_zero = sn::get<"out">(fitted(sn::row(x = 0.0F, key = name)));
      double const spread = far / (sn::get<"out">(fitted(sn::row(x = far, key = name))) - at_zero);
      return scaling(-at_zero * spread, spread);
    });
    return [terms](float a, std::string const& name) mutable { return terms(name)(a); };
  };
  s.fitted_mapper("scale_to_z_score_per_key", sn::scale_to_z_score_per_key(x, key), scale_by_key, x,
                  key);
  s.fitted_mapper("scale_to_0_1_per_key", sn::scale_to_0_1_per_key(x, key), scale_by_key, x, key);
  s.fitted_mapper("scale_robust_per_key", sn::scale_robust_per_key(x, key), scale_by_key, x, key);

  s.fitted_mapper(
      "bucketize_per_key", sn::bucketize_per_key<{.buckets = 10}>(x, key),
      [](auto const& fitted) {
        auto edges_of = remembering([&fitted](std::string_view name) {
          auto const bucket_at = [&](int bits) {
            return sn::get<"out">(fitted(sn::row(x = std::bit_cast<float>(bits), key = name)));
          };
          constexpr auto positive_floats = std::views::iota(0, std::bit_cast<int>(HUGE_VALF));
          std::vector<float> edges;
          for (int bucket = 1; bucket < 10; ++bucket) {
            int const first = *std::ranges::lower_bound(positive_floats, bucket, {}, bucket_at);
            edges.push_back(std::bit_cast<float>(first));
          }
          return edges;
        });
        return [edges_of](float a, std::string const& name) mutable {
          return bucket_of(a, edges_of(name));
        };
      },
      x, key);

  s.fitted_mapper(
      "target_encode", sn::target_encode(key, sn::labels(y)),
      [](auto const& fitted) {
        return remembering([&fitted](std::string_view name) {
          return sn::get<"out">(fitted(sn::row(key = name)));
        });
      },
      key);
}

/// One request, with each row as a candidate. A batch is a table on its way into a matrix.
void add_stack(suite& s) {
  static constexpr auto features = sn::pipeline(
      sn::output<"key">(sn::compute_and_apply_vocabulary(key)),
      sn::output<"whole">(sn::log1p(whole)), sn::output<"ratio">(x / sn::cast<float>(whole + 1_k)));
  s.add("broadcast and stack", features,
        [](trial& made, sn::arrow_source const& source, std::size_t limit) {
          auto const& fitted = made.keep(sn::fit(features, source));
          auto const& request = made.keep(first_rows(source, 1, key, whole))[0];
          auto const& candidates = made.keep(first_rows(source, limit, x));
          auto& ours = made.keep(std::vector<float>(3 * candidates.size()));
          auto& theirs = made.keep(ours);
          made.runs["row"] = [&] {
            sn::stack<float>(fitted.broadcast(request), candidates, ours, sn::allow_unknown_ids);
          };
          made.runs["row by hand"] = [&] {
            auto const id = static_cast<float>(
                fitted.value(sn::vocabulary(key)).id_of(sn::get<"key">(request)));
            auto const logarithm = static_cast<float>(std::log1p(sn::get<"whole">(request)));
            auto const divisor = static_cast<float>(sn::get<"whole">(request) + 1);
            float* next = theirs.data();
            for (auto const& candidate : candidates) {
              *next++ = id;
              *next++ = logarithm;
              *next++ = sn::get<"x">(candidate) / divisor;
            }
          };
          for (auto const& [name, run] : made.runs) run();
          require(agree(ours, theirs), "stack");
        });

  static constexpr auto three =
      sn::pipeline(sn::output<"x">(x), sn::output<"y">(y), sn::output<"label">(label));
  s.add("stack", three, [](trial& made, sn::arrow_source const& source, std::size_t /*limit*/) {
    auto const& fitted = made.keep(sn::fit(three, source));
    auto const& table = made.keep(fitted.transform(source));
    py::buffer const matrix =
        py::module_::import("numpy").attr("empty")(table.size() * 3, "float32");
    std::span const values(static_cast<float*>(matrix.request(true).ptr), table.size() * 3);
    auto const stacked = [&, values] { sn::stack<float>(fitted, table, values); };
    made.digest = fitted.digest();
    made.runs["batch"] = stacked;
    made.batch_result = [stacked, matrix] {
      stacked();
      return py::object(matrix);
    };
  });
}

}  // namespace
}  // namespace bench::width

PYBIND11_MODULE(bench_width_scalers, module) {
  using namespace bench::width;
  suite cases(module);
  add_scalers(cases);
  add_repairs(cases);
  add_buckets(cases);
  add_keyed(cases);
  add_stack(cases);
}
