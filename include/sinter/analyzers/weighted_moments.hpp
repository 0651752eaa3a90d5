#pragma once

#include <sinter/core/serialize.hpp>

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

  /// Two passes: a first value of little weight may lie far from the mean.
  static void add(State& state, std::span<T const> values, std::span<double const> weights) {
    if (values.empty()) return;
    auto const origin = static_cast<double>(values[0]);
    spread part;
    for (std::size_t i = 0; i < values.size(); ++i) {
      part.weight += weights[i];
      part.mean += weights[i] * (static_cast<double>(values[i]) - origin);
    }
    part.mean = origin + part.mean / part.weight;
    for (std::size_t i = 0; i < values.size(); ++i) {
      double const distance = static_cast<double>(values[i]) - part.mean;
      part.squares += weights[i] * distance * distance;
    }
    state.merge(part);
  }
  static void merge(State& into, State const& from) { into.merge(from); }
};

}  // namespace sinter::combiners
