#pragma once

#include <sinter/core/error.hpp>
#include <sinter/core/fingerprint.hpp>
#include <sinter/stream/core/archive.hpp>

#include <cmath>
#include <cstdint>
#include <numbers>

namespace sinter::stream {

/// Random numbers (SplitMix64) that are the same with any compiler and standard library. It also
/// suits the standard distributions, but their results differ between libraries.
class random_draws {
 public:
  using result_type = std::uint64_t;

  constexpr random_draws() = default;
  constexpr explicit random_draws(std::uint64_t state) : state_(state) {}

  static constexpr result_type min() { return 0; }
  static constexpr result_type max() { return UINT64_MAX; }

  constexpr result_type operator()() {
    std::uint64_t bits = state_ += 0x9E3779B97F4A7C15U;
    bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EBU;
    return bits ^ (bits >> 31U);
  }

  /// Each of 0 to `bound` - 1 with equal probability.
  constexpr std::uint64_t below(std::uint64_t bound) {
    if (bound == 0) fail({"random_draws::below: the bound must be at least 1"});
    for (;;) {
      __uint128_t const scaled = __uint128_t{(*this)()} * bound;
      auto const fraction = static_cast<std::uint64_t>(scaled);
      // Drawing again for the first 2^64 mod bound fractions removes the bias.
      if (fraction >= bound || fraction >= (0 - bound) % bound) {
        return static_cast<std::uint64_t>(scaled >> 64U);
      }
    }
  }

  /// In [0, 1).
  constexpr double uniform() { return static_cast<double>((*this)() >> 11U) * 0x1p-53; }

  /// Mean 0 and variance 1. Its last bits depend on the platform's `log` and `cos`.
  double normal() {
    double const radius = std::sqrt(-2 * std::log(1 - uniform()));
    return radius * std::cos(2 * std::numbers::pi * uniform());
  }

  void transfer(archive& saved) { saved(state_); }

 private:
  std::uint64_t state_ = 0;
};

namespace detail {

/// Keeps different stages with one seed from drawing the same numbers.
enum class purpose : std::uint8_t { shuffle = 1, sample, element, split, inner };

constexpr random_draws draws_for(purpose use, std::uint64_t seed, std::uint64_t epoch,
                                 std::uint64_t index = 0) {
  return random_draws(mix(mix(mix(static_cast<fingerprint>(use), seed), epoch), index));
}

}  // namespace detail
}  // namespace sinter::stream
