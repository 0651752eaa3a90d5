#pragma once

#include <sinter/core/simd.hpp>

#include <bit>
#include <cstddef>
#include <utility>

// Batcher's bitonic network, on a matrix whose rows are vectors. Place n of the result is in lane
// n / rows of row n % rows, so that nearly every comparison is between whole rows and needs no
// shuffle. On the runs of a quantile sketch that is several times faster than a radix sort.

namespace sinter::detail {

template <class Key, std::size_t VectorBytes>
class bitonic_network {
 public:
  static constexpr std::size_t lanes = VectorBytes / sizeof(Key);

  /// Where a row is stored. The gaps keep rows that meet from crowding into one cache set.
  static constexpr std::size_t place_of(std::size_t row) { return row + row / 64; }

  /// `rows` is a power of two, and at least 16.
  [[gnu::always_inline]] bitonic_network(Key* keys, std::size_t rows) : keys_(keys), rows_(rows) {}

  [[gnu::always_inline]] void sort() const {
    for (std::size_t first = 0; first < rows_; first += group) sort_group(first);
    for (std::size_t run = 2 * group; run <= rows_; run *= 2) {
      pass<true>(run);
      finish_merge(run / group);
    }
    merge_lanes(std::make_index_sequence<std::bit_width(lanes) - 1>{});
  }

 private:
  using vector = typename compiler_vector<Key, lanes>::type;

  /// Rows that stay in registers while they go through several stages.
  static constexpr std::size_t group = VectorBytes == 64 ? 16 : 8;

  [[nodiscard, gnu::always_inline]] vector& row(std::size_t index) const {
    return reinterpret_cast<vector*>(keys_)[place_of(index)];
  }

  [[gnu::always_inline]] static void order(vector& low, vector& high) {
    vector const least = low < high ? low : high;
    high = low < high ? high : low;
    low = least;
  }

  /// One stage within runs of `Run` rows: each row meets its mirror image, or the row half a run
  /// on.
  template <std::size_t Run, bool Mirrored>
  [[gnu::always_inline]] static void stage(vector (&held)[group]) {
#pragma GCC unroll 16
    for (std::size_t i = 0; i < group; ++i) {
      if (i % Run < Run / 2) order(held[i], held[i ^ (Mirrored ? Run - 1 : Run / 2)]);
    }
  }

  template <std::size_t Run, bool Mirrored>
  [[gnu::always_inline]] static void merge_held(vector (&held)[group]) {
    stage<Run, Mirrored>(held);
    if constexpr (Run > 2) merge_held<Run / 2, false>(held);
  }

  template <std::size_t Run = group>
  [[gnu::always_inline]] static void sort_held(vector (&held)[group]) {
    if constexpr (Run > 2) sort_held<Run / 2>(held);
    merge_held<Run, true>(held);
  }

  /// Loads the rows `index_of(0)`, `index_of(1)` and so on, works on them, and stores them.
  template <class IndexOf, class Work>
  [[gnu::always_inline]] void with_rows(IndexOf index_of, Work work) const {
    vector held[group];
#pragma GCC unroll 16
    for (std::size_t i = 0; i < group; ++i) held[i] = row(index_of(i));
    work(held);
#pragma GCC unroll 16
    for (std::size_t i = 0; i < group; ++i) row(index_of(i)) = held[i];
  }

  [[gnu::always_inline]] void sort_group(std::size_t first) const {
    with_rows([=](std::size_t i) { return first + i; },
              [](auto& held) __attribute__((always_inline)) { sort_held(held); });
  }

  /// The first stages of merging runs of `run` rows: as many as a group has room for.
  template <bool Mirrored>
  [[gnu::always_inline]] void pass(std::size_t run) const {
    std::size_t const stride = run / group;
    for (std::size_t first = 0; first < rows_; first += run) {
      for (std::size_t offset = 0; offset < stride; ++offset) {
        std::size_t const upper = Mirrored ? stride - 1 - offset : offset;
        with_rows(
            [=](std::size_t i) { return first + i * stride + (i < group / 2 ? offset : upper); },
            [](auto& held) __attribute__((always_inline)) { merge_held<group, Mirrored>(held); });
      }
    }
  }

  /// The stages that are left once runs of `run` rows are bitonic and in order.
  [[gnu::always_inline]] void finish_merge(std::size_t run) const {
    for (; run >= group; run /= group) pass<false>(run);
    for (std::size_t first = 0; first < rows_ && run > 1; first += group) {
      with_rows([=](std::size_t i) { return first + i; },
                [=](auto& held) __attribute__((always_inline)) {
                  if (run >= 8) stage<8, false>(held);
                  if (run >= 4) stage<4, false>(held);
                  stage<2, false>(held);
                });
    }
  }

  /// Lane i meets lane `i ^ Flip` of `other`, and keeps the lesser if bit `Upper` of i is clear.
  template <std::size_t Flip, std::size_t Upper, std::size_t... Lane>
  [[gnu::always_inline]] static void meet(vector& mine, vector const& other,
                                          std::index_sequence<Lane...> /*all*/) {
    vector high = __builtin_shufflevector(other, other, (Lane ^ Flip)...);
    order(mine, high);
    mine = __builtin_shufflevector(mine, high, ((Lane & Upper) != 0 ? lanes + Lane : Lane)...);
  }

  template <std::size_t Half>
  [[gnu::always_inline]] static void halve_lanes([[maybe_unused]] vector& held) {
    if constexpr (Half != 0) {
      meet<Half, Half>(held, vector(held), std::make_index_sequence<lanes>{});
      halve_lanes<Half / 2>(held);
    }
  }

  /// The stages between lanes of merging runs that are `Half` lanes long.
  template <std::size_t Half>
  [[gnu::always_inline]] void cross_lanes() const {
    for (std::size_t index = 0; index < rows_ / 2; ++index) {
      vector const before[2] = {row(index), row(rows_ - 1 - index)};
#pragma GCC unroll 2
      for (std::size_t side = 0; side < 2; ++side) {
        vector held = before[side];
        meet<2 * Half - 1, Half>(held, before[1 - side], std::make_index_sequence<lanes>{});
        halve_lanes<Half / 2>(held);
        row(side == 0 ? index : rows_ - 1 - index) = held;
      }
    }
  }

  template <std::size_t... Level>
  [[gnu::always_inline]] void merge_lanes(std::index_sequence<Level...> /*all*/) const {
    for (std::size_t level = 0; level < sizeof...(Level); ++level) {
      ((level == Level ? cross_lanes<std::size_t{1} << Level>() : void()), ...);
      finish_merge(rows_);
    }
  }

  Key* keys_;
  std::size_t rows_;
};

}  // namespace sinter::detail
