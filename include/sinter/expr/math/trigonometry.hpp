#pragma once

#include <sinter/expr/math/series.hpp>

#include <cmath>
#include <numbers>

// xsimd's trigonometry picks a method by looking at all lanes, so that a row's result would depend
// on its neighbours. These work on doubles, to the precision of `T`.

namespace sinter::detail {

/// Pi / 2 in three parts. The first two are short, so that their products are exact.
inline constexpr double quarter_turn[] = {0x1.921fb544p0, 0x1.0b4611a6p-34, 0x1.3198a2e037073p-69};

/// An angle as whole quarter turns and a rest of at most an eighth of a turn.
template <class T>
class reduced_angle {
 public:
  explicit reduced_angle(doubles x) : quarters_(x * (2 / std::numbers::pi)) {
    doubles rest = x;
    for (double const part : quarter_turn) rest -= quarters_.value * part;
    constexpr int terms = sizeof(T) == 4 ? 6 : 9;
    sine_ = rest * polynomial<sine_term, terms>(rest * rest);
    cosine_ = polynomial<cosine_term, terms>(rest * rest);
  }

  /// The sine of the angle plus `more` quarter turns.
  [[nodiscard]] doubles sine(std::uint64_t more) const {
    using words = simd<std::uint64_t>;
    words const quarters = quarters_.bits + words(more);
    auto const is_odd = std::bit_cast<doubles>(words(0) - (quarters & words(1)));
    return ((cosine_ & is_odd) | (sine_ & ~is_odd)) ^ std::bit_cast<doubles>(quarters >> 1 << 63);
  }

 private:
  nearest_integer<double> quarters_;
  doubles sine_;
  doubles cosine_;
};

/// The sine of x plus `Quarters` quarter turns. For a float, one series serves a whole half turn.
template <class T, int Quarters>
doubles shifted_sine(doubles x) {
  if constexpr (sizeof(T) == 8) {
    return reduced_angle<T>(x).sine(Quarters);
  } else {
    constexpr double shift = Quarters / 2.0;
    nearest_integer<double> const halves(x * std::numbers::inv_pi + shift);
    doubles const taken = halves.value - shift;
    doubles const rest =
        (x - taken * (2 * quarter_turn[0])) - taken * (2 * (quarter_turn[1] + quarter_turn[2]));
    return (rest * polynomial<sine_term, 7>(rest * rest)) ^ halves.sign_if_odd();
  }
}

struct trigonometry {
  static auto is_unusual(doubles x) { return xsimd::abs(x) > 0x1p20; }
};

template <class T>
struct sin_kernel : trigonometry {
  doubles operator()(doubles x) const { return shifted_sine<T, 0>(x); }
  static double of_extreme(double x) { return std::sin(x); }
};

template <class T>
struct cos_kernel : trigonometry {
  doubles operator()(doubles x) const { return shifted_sine<T, 1>(x); }
  static double of_extreme(double x) { return std::cos(x); }
};

template <class T>
struct tan_kernel : trigonometry {
  doubles operator()(doubles x) const {
    reduced_angle<T> const angle(x);
    return angle.sine(0) / angle.sine(1);
  }
  static double of_extreme(double x) { return std::tan(x); }
};

}  // namespace sinter::detail
