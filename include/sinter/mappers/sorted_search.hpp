#pragma once

#include <sinter/core/element.hpp>
#include <sinter/core/simd.hpp>
#include <sinter/core/tile.hpp>
#include <sinter/core/wide_integer.hpp>

#include <cstdint>
#include <span>

// How many sorted values are at most another. No branch depends on that one, since data makes such
// branches unpredictable. Comparing with a few values at once is faster than searching among them.

namespace sinter::detail {

/// x86 compares vectors of 64-bit integers only from SSE4.2.
template <class T>
inline constexpr bool compares_in_vectors =
    real<T> || (wide_integer<T> && (XSIMD_WITH_SSE4_2 || !XSIMD_WITH_SSE2));

template <class T>
[[gnu::always_inline]] inline std::int32_t count_at_most(std::span<T const> sorted, T x) {
  constexpr std::size_t lanes = 16 / sizeof(T);
  constexpr std::size_t few = compares_in_vectors<T> ? 8 * lanes : 3;
  std::size_t passed = 0;
  std::size_t left = sorted.size();
  for (; left > few; left /= 2) {
    std::size_t const step = left - left / 2;
    passed += (0 - std::size_t{sorted[passed + step - 1] <= x}) & step;
  }
  T const* next = sorted.data() + passed;
  if constexpr (compares_in_vectors<T>) {
    using vector = typename compiler_vector<T, lanes>::type;
    decltype(vector{} <= x) counts{};
    for (; left >= lanes; left -= lanes, next += lanes) {
      vector some;
      std::memcpy(&some, next, sizeof some);
      counts -= some <= x;
    }
    for (std::size_t i = 0; i < lanes; ++i) passed += static_cast<std::size_t>(counts[i]);
    left %= lanes;  // no change, but now the compiler unrolls the rest
  }
  for (std::size_t i = 0; i < left; ++i) passed += std::size_t{next[i] <= x};
  return static_cast<std::int32_t>(passed);
}

/// The same for a block of rows.
template <class T>
[[gnu::always_inline]] inline void count_at_most(std::span<T const> sorted, T const* rows,
                                                 std::int32_t* passed) {
  if constexpr (compares_in_vectors<T>) {
    constexpr std::size_t lanes = simd<T>::size;
    constexpr std::size_t ways = 4;
    if (sorted.size() <= 8 * lanes) {
      using vector = typename compiler_vector<T, lanes>::type;
      for (std::size_t first = 0; first < block_rows; first += ways * lanes) {
        vector given[ways];
        std::memcpy(given, rows + first, sizeof given);
        decltype(vector{} <= T{}) counts[ways]{};
        for (T const each : sorted) {
#pragma GCC unroll 4
          for (std::size_t i = 0; i < ways; ++i)
            counts[i] = each <= given[i] ? counts[i] + 1 : counts[i];
        }
        for (std::size_t i = 0; i < ways; ++i) {
          using narrow = typename compiler_vector<std::int32_t, lanes>::type;
          narrow const done = __builtin_convertvector(counts[i], narrow);
          std::memcpy(passed + first + i * lanes, &done, sizeof done);
        }
      }
      return;
    }
  }
  // All rows take each step of a binary search together, so that their loads overlap.
  for (std::size_t i = 0; i < block_rows; ++i) passed[i] = 0;
  for (auto left = static_cast<std::int32_t>(sorted.size()); left > 0; left /= 2) {
    std::int32_t const step = left - left / 2;
    for (std::size_t i = 0; i < block_rows; ++i)
      passed[i] += -std::int32_t{sorted.data()[passed[i] + step - 1] <= rows[i]} & step;
  }
}

}  // namespace sinter::detail
