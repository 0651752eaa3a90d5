#pragma once

#include <sinter/core/serialize.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>

namespace sinter::detail {

/// A sum of weights that has the same bits in any order and for any split of the rows.
///
/// A weight is cut into digits of 64 bits, at places that are the same for all weights. Each place
/// is summed as an integer, and only the highest two that any weight reaches are kept. So a weight
/// loses less than 2^-64 of the largest one.
class weight_sum {
 public:
  weight_sum() = default;

  /// `weight` is finite and not negative.
  explicit weight_sum(double weight) {
    auto const bits = std::bit_cast<std::uint64_t>(std::abs(weight));
    auto const exponent = static_cast<int>(bits >> 52U);
    std::uint64_t const digits = (bits & (hidden_bit - 1)) | (exponent != 0 ? hidden_bit : 0);
    int const lowest_bit = std::max(exponent, 1) - 1 + shift;
    place_ = (lowest_bit + 52) / 64;
    __uint128_t const both = __uint128_t{digits} << (lowest_bit - 64 * (place_ - 1));
    high_ = both >> 64U;
    low_ = static_cast<std::uint64_t>(both);
  }

  weight_sum& operator+=(weight_sum const& other) {
    if (other.place_ > place_) {
      low_ = other.place_ == place_ + 1 ? high_ : 0;
      high_ = 0;
      place_ = other.place_;
    }
    if (other.place_ == place_) {
      high_ += other.high_;
      low_ += other.low_;
    } else if (other.place_ == place_ - 1) {
      low_ += other.high_;
    }
    return *this;
  }

  /// It may be infinite.
  explicit operator double() const {
    auto const fraction = static_cast<double>(static_cast<std::uint64_t>(low_)) * 0x1p-64;
    return std::ldexp(static_cast<double>(high_ + (low_ >> 64U)) + fraction,
                      64 * place_ - shift - 1074);
  }

  void write(byte_writer& out) const {
    out(place_, std::bit_cast<halves>(high_), std::bit_cast<halves>(low_));
  }
  void read(byte_reader& in) {
    halves high{};
    halves low{};
    in(place_, high, low);
    high_ = std::bit_cast<__uint128_t>(high);
    low_ = std::bit_cast<__uint128_t>(low);
    if (place_ < 0 || place_ > highest_place) in.reject();
  }

 private:
  using halves = std::array<std::uint64_t, 2>;

  static constexpr std::uint64_t hidden_bit = std::uint64_t{1} << 52U;
  /// Puts 1.0 in the middle of a place, so that ordinary weights all take the same branch.
  static constexpr int shift = 46;
  static constexpr int highest_place = (2045 + shift + 52) / 64;

  __uint128_t high_ = 0;
  __uint128_t low_ = 0;
  std::int32_t place_ = 0;
};

}  // namespace sinter::detail
