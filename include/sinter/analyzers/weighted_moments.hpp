#pragma once

#include <sinter/core/serialize.hpp>
#include <sinter/core/simd.hpp>

#include <span>

namespace sinter::combiners {

/// A total weight, a mean, and the weighted sum of squared distances from it.
struct spread {
  double weight = 0;
  double mean = 0;
  double squares = 0;

  /// Chan, Golub and LeVeque's update.
  void merge(spread const& other) {
    if (other.weight == 0) return;
    if (weight == 0) {
      *this = other;
      return;
    }
    double const distance = other.mean - mean;
    double const share = other.weight / (weight + other.weight);
    squares += other.squares + distance * distance * share * weight;
    mean += distance * share;
    weight += other.weight;
  }

  void write(byte_writer& out) const { out(weight, mean, squares); }
  void read(byte_reader& in) { in(weight, mean, squares); }
};

template <class T>
struct weighted_moments {
  using State = spread;
  using shared = weighted_moments;
  static constexpr std::string_view name = "weighted_moments";
  static constexpr int version = 1;

  /// The mean comes first, since a first value of little weight may lie far from the mean.
  static void add(State& state, std::span<T const> values, std::span<double const> weights) {
    if (values.empty()) return;
    auto const origin = static_cast<double>(values[0]);
    spread part;
    part.weight = total(values, weights, [](auto /*value*/, auto weight) { return weight; });
    double const offset =
        total(values, weights, [=](auto value, auto weight) { return weight * (value - origin); });
    double const mean = part.mean = origin + offset / part.weight;
    part.squares = total(values, weights, [=](auto value, auto weight) {
      return weight * (value - mean) * (value - mean);
    });
    state.merge(part);
  }
  static void merge(State& into, State const& from) { into.merge(from); }

 private:
  /// The sum of `term(value, weight)`, which takes vectors and single values.
  template <class Term>
  static double total(std::span<T const> values, std::span<double const> weights, Term term) {
    using doubles = detail::simd<double>;
    doubles lanes = 0.0;
    std::size_t i = 0;
    for (; i + doubles::size <= values.size(); i += doubles::size)
      lanes += term(detail::load_as<double>(&values[i]), detail::load_as<double>(&weights[i]));
    double sum = xsimd::hadd(lanes);
    for (; i < values.size(); ++i) sum += term(static_cast<double>(values[i]), weights[i]);
    return sum;
  }
};

}  // namespace sinter::combiners
