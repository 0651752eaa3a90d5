#pragma once

#include <sinter/core/error.hpp>

#include <concepts>
#include <cstdint>
#include <limits>
#include <utility>

namespace sinter::stream {

/// How many elements a stream has if none fails: a count, `infinite` or `unknown`.
class cardinality {
 public:
  enum class kind : std::uint8_t { finite, infinite, unknown };

  constexpr cardinality(kind which) : kind_(which) {}
  constexpr explicit cardinality(std::uint64_t count) : count_(count) {}

  [[nodiscard]] constexpr bool is_finite() const { return kind_ == kind::finite; }

  /// Fails unless the stream is known to be finite.
  [[nodiscard]] constexpr std::uint64_t count() const {
    if (!is_finite()) {
      fail({"the stream has no count: its cardinality is ",
            kind_ == kind::infinite ? "infinite" : "unknown"});
    }
    return count_;
  }

  friend constexpr bool operator==(cardinality, cardinality) = default;
  template <std::integral Count>
  friend constexpr bool operator==(cardinality left, Count right) {
    return left.is_finite() && std::cmp_equal(left.count_, right);
  }

 private:
  kind kind_ = kind::finite;
  std::uint64_t count_ = 0;
};

inline constexpr cardinality infinite = cardinality::kind::infinite;
inline constexpr cardinality unknown = cardinality::kind::unknown;

namespace detail {

inline constexpr std::uint64_t unbounded = std::numeric_limits<std::uint64_t>::max();

constexpr std::uint64_t saturated_sum(std::uint64_t left, std::uint64_t right) {
  return left > unbounded - right ? unbounded : left + right;
}

constexpr std::uint64_t saturated_product(std::uint64_t left, std::uint64_t right) {
  return right != 0 && left > unbounded / right ? unbounded : left * right;
}

constexpr std::uint64_t divided_up(std::uint64_t count, std::uint64_t divisor) {
  return count / divisor + (count % divisor == 0 ? 0 : 1);
}

/// A count that has saturated is too large to state.
constexpr cardinality counted(std::uint64_t count) {
  return count == unbounded ? unknown : cardinality(count);
}

constexpr cardinality total_of(cardinality left, cardinality right) {
  if (left == infinite || right == infinite) return infinite;
  if (left == unknown || right == unknown) return unknown;
  return counted(saturated_sum(left.count(), right.count()));
}

constexpr cardinality shorter_of(cardinality left, cardinality right) {
  if (left == 0 || right == infinite) return left;
  if (right == 0 || left == infinite) return right;
  if (left == unknown || right == unknown) return unknown;
  return left.count() < right.count() ? left : right;
}

/// What is left after the first `dropped` elements.
constexpr cardinality without_first(cardinality all, std::uint64_t dropped) {
  if (!all.is_finite()) return all;
  return cardinality(all.count() > dropped ? all.count() - dropped : 0);
}

/// How many there are of the elements at positions 0, `step`, 2 `step` and so on.
constexpr cardinality every_nth(cardinality all, std::uint64_t step) {
  return all.is_finite() ? cardinality(divided_up(all.count(), step)) : all;
}

}  // namespace detail
}  // namespace sinter::stream
