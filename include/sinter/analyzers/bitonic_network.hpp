#pragma once

#include <sinter/core/simd.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <utility>

// Batcher's bitonic network, on a matrix whose rows are vectors. Place n of the result is in lane
// n / rows of row n % rows, so that nearly every comparison is between whole rows and needs no
// shuffle. On the runs of a quantile sketch that is several times faster than a radix sort.
//
// A stage compares the rows whose numbers differ in one bit. The bits are taken a digit at a time:
// a pass loads the rows that differ only in that digit, and does all its stages in registers.

namespace sinter::detail {

// A sort gives the same result on any processor, so it may use wider vectors than the build does.
#if defined(__x86_64__)
#define SINTER_WIDE_VECTORS gnu::target("avx2"), gnu::noinline
inline constexpr std::size_t network_bytes = XSIMD_WITH_AVX512F ? 64 : 32;
inline bool has_wide_vectors() { return XSIMD_WITH_AVX2 || __builtin_cpu_supports("avx2"); }
#else
#define SINTER_WIDE_VECTORS gnu::noinline
inline constexpr std::size_t network_bytes = 16;
inline bool has_wide_vectors() { return false; }
#endif

template <class Key>
class bitonic_network {
  /// As many as leave some registers free.
  static constexpr std::size_t digit_bits = network_bytes == 64 ? 4 : 3;
  static constexpr std::size_t group = std::size_t{1} << digit_bits;

 public:
  static constexpr std::size_t lanes = network_bytes / sizeof(Key);
  /// The rows of the two lowest digits. They are stored together, and stay in the nearest cache.
  static constexpr std::size_t block = group * group;

  static constexpr std::size_t least_rows = 4 * group;

  /// Where a row is stored. The gaps keep rows that meet from crowding into one cache set.
  static constexpr std::size_t place_of(std::size_t row) { return row + row / block; }

  /// `rows` is a power of two, and at least `least_rows`. A sort leaves the way to memory idle, so
  /// it prefetches about as much as it sorts from `upcoming`, which may be any address.
  bitonic_network(Key* keys, std::size_t rows, void const* upcoming)
      : keys_(reinterpret_cast<vector*>(keys)),
        rows_(rows),
        upcoming_(reinterpret_cast<std::uintptr_t>(upcoming)) {}

  void sort() {
    sort_lanes(0, rows_);
    for (std::size_t half = 1; half < lanes; half *= 2) {
      cross_lanes(half, std::make_index_sequence<std::bit_width(lanes) - 1>{});
      std::size_t const quarter = rows_ / 4;
      for (std::size_t first = 0; first < rows_; first += quarter)
        merge(first, quarter, quarter, false);
    }
  }

 private:
  using vector = typename compiler_vector<Key, lanes>::type;

  /// Sorts each lane of some rows by itself.
  void sort_lanes(std::size_t first, std::size_t count) {
    if (count > block) {
      sort_lanes(first, count / 2);
      sort_lanes(first + count / 2, count / 2);
      return merge(first, count, count, true);
    }
    sort_groups(keys_ + place_of(first), count);
    for (std::size_t run = 2 * group; run <= count; run *= 2) merge(first, count, run, true);
  }

  /// Puts each run of `run` rows in order. A run is bitonic, or if `mirrored` its halves ascend.
  void merge(std::size_t first, std::size_t count, std::size_t run, bool mirrored) {
    if (run == group) return merge_groups(keys_ + place_of(first), count);
    std::size_t stride = group;
    while (stride * group < run) stride *= group;
    top_digit(first, count, run / stride, stride, mirrored);
    if (stride < block) return merge(first, count, stride, false);
    for (std::size_t at = first; at < first + count; at += stride) merge(at, stride, stride, false);
  }

  [[gnu::always_inline]] static void order(vector& low, vector& high) {
    vector const least = low < high ? low : high;
    high = low < high ? high : low;
    low = least;
  }

  /// The stages that merge runs of `Run` rows. In the first, each row meets its mirror image, or
  /// the row half a run on.
  template <std::size_t Run, bool Mirrored, std::size_t Size>
  [[gnu::always_inline]] static void merge_held(vector (&held)[Size]) {
#pragma GCC unroll 16
    for (std::size_t i = 0; i < Size; ++i) {
      if (i % Run < Run / 2) order(held[i], held[i ^ (Mirrored ? Run - 1 : Run / 2)]);
    }
    if constexpr (Run > 2) merge_held<Run / 2, false>(held);
  }

  template <std::size_t Run>
  [[gnu::always_inline]] static void sort_held(vector (&held)[group]) {
    if constexpr (Run > 2) sort_held<Run / 2>(held);
    merge_held<Run, true>(held);
  }

  /// Loads `Size` rows that are `step` apart, half from `lower` and half from `upper`; works on
  /// them; and stores them.
  template <std::size_t Size, class Work>
  [[gnu::always_inline]] static void with_rows(vector* lower, vector* upper, std::size_t step,
                                               Work work) {
    vector held[Size];
#pragma GCC unroll 16
    for (std::size_t i = 0; i < Size; ++i)
      held[i] = (i < Size / 2 ? lower : upper)[i % (Size / 2) * step];
    work(held);
#pragma GCC unroll 16
    for (std::size_t i = 0; i < Size; ++i)
      (i < Size / 2 ? lower : upper)[i % (Size / 2) * step] = held[i];
  }

  [[SINTER_WIDE_VECTORS]] static void sort_groups(vector* rows, std::size_t count) {
    for (vector* const end = rows + count; rows != end; rows += group) {
      with_rows<group>(rows, rows + group / 2, 1,
                       [](auto& held) __attribute__((always_inline)) { sort_held<group>(held); });
    }
  }

  [[SINTER_WIDE_VECTORS]] void merge_groups(vector* rows, std::size_t count) {
    // The sort comes here eight to ten times for each row.
    constexpr std::size_t ahead = sizeof(vector) * group / 8;
    std::uintptr_t next = std::exchange(upcoming_, upcoming_ + count / group * ahead);
    for (vector* const end = rows + count; rows != end; rows += group, next += ahead) {
      for (std::size_t line = 0; line < ahead; line += 64) prefetch_far(next + line);
      with_rows<group>(rows, rows + group / 2, 1, [](auto& held) __attribute__((always_inline)) {
        merge_held<group, false>(held);
      });
    }
  }

  /// The stages of one digit, for runs of `size` times `stride` rows.
  template <std::size_t Size = group>
  void top_digit(std::size_t first, std::size_t count, std::size_t size, std::size_t stride,
                 bool mirrored) const {
    if constexpr (Size > 2) {
      if (size < Size) return top_digit<Size / 2>(first, count, size, stride, mirrored);
    }
    if (mirrored) return pass<Size, true>(keys_ + place_of(first), count, stride);
    pass<Size, false>(keys_ + place_of(first), count, stride);
  }

  template <std::size_t Size, bool Mirrored>
  [[SINTER_WIDE_VECTORS]] static void pass(vector* rows, std::size_t count, std::size_t stride) {
    // Most passes have this stride, and as a constant it spares them all work on addresses.
    if (stride == group) return pass_by<Size, Mirrored>(rows, count, group);
    pass_by<Size, Mirrored>(rows, count, stride);
  }

  template <std::size_t Size, bool Mirrored>
  [[gnu::always_inline]] static void pass_by(vector* rows, std::size_t count, std::size_t stride) {
    std::size_t const step = place_of(stride);
    for (std::size_t run = 0; run < count; run += Size * stride) {
      vector* const lower = rows + place_of(run);
      vector* const upper = lower + Size / 2 * step;
#pragma GCC unroll 1
      for (std::size_t offset = 0; offset < stride; ++offset) {
        with_rows<Size>(lower + place_of(offset),
                        upper + place_of(Mirrored ? stride - 1 - offset : offset), step,
                        [](auto& held)
                            __attribute__((always_inline)) { merge_held<Size, Mirrored>(held); });
      }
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

  /// The stages between lanes of merging runs that are `Half` lanes long, and the two after them.
  template <std::size_t Half>
  [[SINTER_WIDE_VECTORS]] static void cross(vector* rows, std::size_t count) {
    std::size_t const quarter = count / 4;
    vector* const starts[4] = {rows, rows + place_of(quarter), rows + place_of(2 * quarter),
                               rows + place_of(3 * quarter)};
    for (std::size_t offset = 0; offset < quarter / 2; ++offset) {
      std::size_t const places[2] = {place_of(offset), place_of(quarter - 1 - offset)};
      vector held[2][4];
#pragma GCC unroll 8
      for (std::size_t i = 0; i < 8; ++i) {
        vector& mine = held[i / 4][i % 4] = starts[i % 4][places[i / 4]];
        vector const& mirror = starts[3 - i % 4][places[1 - i / 4]];
        meet<2 * Half - 1, Half>(mine, mirror, std::make_index_sequence<lanes>{});
        halve_lanes<Half / 2>(mine);
      }
      merge_held<4, false>(held[0]);
      merge_held<4, false>(held[1]);
#pragma GCC unroll 8
      for (std::size_t i = 0; i < 8; ++i) starts[i % 4][places[i / 4]] = held[i / 4][i % 4];
    }
  }

  template <std::size_t... Level>
  void cross_lanes(std::size_t half, std::index_sequence<Level...> /*all*/) const {
    ((half == std::size_t{1} << Level ? cross<std::size_t{1} << Level>(keys_, rows_) : void()),
     ...);
  }

  vector* keys_;
  std::size_t rows_;
  std::uintptr_t upcoming_;
};

#undef SINTER_WIDE_VECTORS

}  // namespace sinter::detail
