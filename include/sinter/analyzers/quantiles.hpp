#pragma once

#include <sinter/analyzers/quantile_sketch.hpp>
#include <sinter/core/error.hpp>
#include <sinter/expr/combine.hpp>

namespace sinter {

struct quantile_options {
  /// Gives `buckets - 1` boundaries. From 2 to 1,000,000.
  int buckets = 0;
  /// The most that a boundary's rank may be off, as a share of the values: from 1e-7 to under 1.
  /// 0 means the smaller of 0.01 and 1 / buckets.
  double epsilon = 0;

  [[nodiscard]] constexpr bool valid() const {
    return buckets >= 2 && buckets <= 1'000'000 &&
           (epsilon == 0 || (epsilon >= 1e-7 && epsilon < 1));
  }
  [[nodiscard]] constexpr double resolved_epsilon() const {
    return epsilon != 0 ? epsilon : std::min(0.01, 1.0 / buckets);
  }
};

namespace combiners {

template <class T, double Epsilon>
struct sketch_quantiles {
  using State = detail::quantile_sketch<T>;
  using shared = sketch_quantiles;
  static constexpr std::string_view name = "quantile_sketch";
  static constexpr int version = 1;
  static constexpr attribute attributes[] = {{"epsilon", Epsilon}};

  static void add(State& sketch, std::span<T const> batch) { sketch.add(batch, Epsilon); }
  static void seal(State& sketch) { sketch.sort(); }
  static void merge(State& into, State&& from) { into.merge(std::move(from), Epsilon); }
};

template <class T, int Buckets, double Epsilon>
struct quantiles : sketch_quantiles<T, Epsilon> {
  static constexpr std::string_view name = "quantiles";
  static constexpr attribute attributes[] = {{"buckets", Buckets}, {"epsilon", Epsilon}};

  static std::vector<T> extract(detail::quantile_sketch<T> const& sketch) {
    if (sketch.count() == 0) fail<undefined_statistic>({"there are no values to fit"});
    return sketch.boundaries(Buckets);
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

}  // namespace mistakes

namespace detail {

template <text Function, quantile_options Options, class X>
constexpr auto find_quantiles() {
  if constexpr (!numeric_expression<X> || !row_expression<X>) {
    return found<analyzer_mistake<Function, need::numbers, X>>{};
  } else if constexpr (!number<value_t<X>>) {
    return found<mistake<mistakes::needs_numbers<Function, subject_of<X>>>>{};
  } else if constexpr (!Options.valid()) {
    return found<
        mistake<mistakes::bad_quantile_options<subject_of<X>, Options.buckets, Options.epsilon>>>{};
  } else {
    return found<statistic_t<
        combiners::quantiles<value_t<X>, Options.buckets, Options.resolved_epsilon()>, X>>{};
  }
}

}  // namespace detail

/// The boundaries of equally full buckets, as a `std::vector` of observed values. Duplicates are
/// kept.
template <quantile_options Options = quantile_options{}, class X>
constexpr auto quantiles(X /*x*/) {
  return typename decltype(detail::find_quantiles<"quantiles", Options, X>())::type{};
}

}  // namespace sinter
