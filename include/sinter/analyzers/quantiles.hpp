#pragma once

#include <sinter/analyzers/scope.hpp>
#include <sinter/analyzers/weighted_sketch.hpp>

namespace sinter {

struct quantile_options {
  /// Gives `buckets - 1` boundaries. From 2 to 1,000,000.
  int buckets = 0;
  /// The most that a boundary's rank may be off, as a share of the values: from 1e-7 to under 1.
  /// 0 means the smaller of 0.01 and 1 / buckets.
  double epsilon = 0;
  bool elementwise = false;

  [[nodiscard]] constexpr double resolved_epsilon() const {
    return epsilon != 0 ? epsilon : std::min(0.01, 1.0 / std::max(buckets, 1));
  }
};

/// For `quantile`, `median` and what is built on them.
struct rank_options {
  double epsilon = 0.001;
  bool elementwise = false;
};

namespace combiners {

template <class Sketch, double Epsilon, class T, class... Weight>
struct fill_sketch {
  using State = Sketch;
  using value_type = T;
  using shared = fill_sketch;
  static constexpr bool is_weighted = sizeof...(Weight) != 0;
  static constexpr std::string_view name = is_weighted ? "weighted_sketch" : "quantile_sketch";
  static constexpr int version = 1;
  static constexpr bool skips_nan = !is_weighted;
  static constexpr attribute attributes[] = {{"epsilon", Epsilon}};

  static auto add(State& sketch, std::span<T const> batch, std::span<Weight const>... weights) {
    return sketch.add(batch, weights..., Epsilon);
  }
  static void seal(State& sketch)
    requires(!is_weighted)
  {
    sketch.sort();
  }
  static void merge(State& into, State&& from) { into.merge(std::move(from), Epsilon); }

  static auto ranked(State const& sketch) {
    if (sketch.empty()) fail<undefined_statistic>({"there are no values to fit"});
    return sketch.ranked(Epsilon);
  }
  static detail::interpolated<T> quantile_in(detail::ranked_values<T> const& values, double share) {
    return is_weighted ? detail::weighted_quantile(values, share)
                       : detail::interpolated_quantile(values, share);
  }
};

template <class T, double Epsilon, bool Weighted>
using sketch_for =
    std::conditional_t<Weighted, fill_sketch<detail::weighted_sketch<T>, Epsilon, T, double>,
                       fill_sketch<detail::quantile_sketch<T>, Epsilon, T>>;

template <class Sketching, class Buckets>
struct quantiles : Sketching {
  static constexpr std::string_view name = "quantiles";
  static constexpr attribute attributes[] = {{"buckets", Buckets::value}, Sketching::attributes[0]};

  static auto extract(typename Sketching::State const& sketch) {
    using rank = std::conditional_t<Sketching::is_weighted, detail::fine_rank, double>;
    return detail::boundaries_of<rank>(Sketching::ranked(sketch), Buckets::value);
  }
};

template <class Sketching, double Share>
struct quantile : Sketching {
  static constexpr std::string_view name = Share == 0.5 ? "median" : "quantile";
  static constexpr attribute attributes[] = {{"share", Share}, Sketching::attributes[0]};

  static double extract(typename Sketching::State const& sketch) {
    double const found = Sketching::quantile_in(Sketching::ranked(sketch), Share).value();
    if (std::isnan(found)) fail<undefined_statistic>({"it lies between two infinite values"});
    return found;
  }
};

}  // namespace combiners

namespace mistakes {

template <text Column, int Buckets, double Epsilon>
struct bad_quantile_options {
  static_assert(
      accepts<Column>,
      "sinter: quantiles need .buckets from 2 to 1000000, and an .epsilon, if given, from "
      "1e-7 to under 1; write for example <{.buckets = 10}>");
};

template <text Column, double Share, double Epsilon>
struct bad_rank {
  static_assert(accepts<Column>,
                "sinter: a quantile is a share from 0 to 1, such as 0.99, and its .epsilon is from "
                "1e-7 to under 1");
};

}  // namespace mistakes

namespace detail {

constexpr bool valid_epsilon(double epsilon) { return epsilon >= 1e-7 && epsilon < 1; }

/// Conditions are ranked as the numbers 0 and 1.
template <class X>
using ranked_input = std::conditional_t<std::is_same_v<value_t<X>, bool>,
                                        call_t<functions::identity<std::uint8_t>, X>, X>;

template <class X, double Epsilon, class... Weights>
using sketching = combiners::sketch_for<value_t<ranked_input<X>>, Epsilon, sizeof...(Weights) != 0>;

template <int Buckets, double Epsilon>
struct quantiles_of {
  static constexpr bool valid = Buckets >= 2 && Buckets <= 1'000'000 && valid_epsilon(Epsilon);

  template <class X>
  using bad_options = mistakes::bad_quantile_options<subject_of<X>, Buckets, Epsilon>;

  template <class Scope, class X, class... Weights>
  using type = typename Scope::template statistic<
      combiners::quantiles<sketching<X, Epsilon, Weights...>, std::integral_constant<int, Buckets>>,
      ranked_input<X>, weight_input<Weights>...>;
};

template <double Share, double Epsilon>
struct quantile_of {
  static constexpr bool valid = Share >= 0 && Share <= 1 && valid_epsilon(Epsilon);

  template <class X>
  using bad_options = mistakes::bad_rank<subject_of<X>, Share, Epsilon>;

  template <class Scope, class X, class... Weights>
  using type = typename Scope::template statistic<
      combiners::quantile<sketching<X, Epsilon, Weights...>, Share>, ranked_input<X>,
      weight_input<Weights>...>;
};

}  // namespace detail

/// The boundaries of equally full buckets, as a `std::vector` of observed values. Duplicates are
/// kept.
template <quantile_options Options = quantile_options{}, class X, class... Weights>
constexpr auto quantiles(X /*x*/, Weights... /*weights*/) {
  return detail::scoped<"quantiles",
                        detail::quantiles_of<Options.buckets, Options.resolved_epsilon()>,
                        detail::whole_scope<Options.elementwise>, X, Weights...>{};
}

/// The double below which that share of the values lies, interpolated as in NumPy.
template <double Share, rank_options Options = rank_options{}, class X, class... Weights>
constexpr auto quantile(X /*x*/, Weights... /*weights*/) {
  return detail::scoped<"quantile", detail::quantile_of<Share, Options.epsilon>,
                        detail::whole_scope<Options.elementwise>, X, Weights...>{};
}

template <rank_options Options = rank_options{}, class X, class... Weights>
constexpr auto median(X /*x*/, Weights... /*weights*/) {
  return detail::scoped<"median", detail::quantile_of<0.5, Options.epsilon>,
                        detail::whole_scope<Options.elementwise>, X, Weights...>{};
}

}  // namespace sinter
