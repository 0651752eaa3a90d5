#pragma once

#include <sinter/analyzers/bitonic_network.hpp>
#include <sinter/analyzers/radix_sort.hpp>

#include <algorithm>
#include <bit>
#include <limits>
#include <span>
#include <vector>

namespace sinter::detail {

/// Numbers that are collected and then sorted. They are stored from the start as the sort needs
/// them, and left as it has laid them out: a sketch reads few of them.
template <number T>
class sortable_run {
 public:
  sortable_run() = default;
  explicit sortable_run(std::span<T const> values) { append(values); }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool is_sorted() const { return is_sorted_; }

  /// Ascending, once it is sorted.
  [[nodiscard]] T operator[](std::size_t index) const {
    if (rows_ != 0) index = (index & (rows_ - 1)) * lanes + (index >> std::countr_zero(rows_));
    return value_of(*key_at(index));
  }

  [[nodiscard]] std::vector<T> values_from(std::size_t first) const {
    std::vector<T> values(size_ - first);
    if (rows_ == 0 || first != 0) {
      for (std::size_t i = 0; i < values.size(); ++i) values[i] = (*this)[first + i];
      return values;
    }
    T* __restrict out = values.data();
    for (std::size_t lane = 0, left = size_; left != 0; ++lane) {
      std::size_t const count = std::min(rows_, left);
      for (std::size_t row = 0; row < count; ++row) *out++ = value_of(key_at(row * lanes)[lane]);
      left -= count;
    }
    return values;
  }

  /// Copies the value at `offset` in each whole `stride`, a power of two, in some order.
  void copy_every(std::size_t stride, std::size_t offset, T* __restrict out) const {
    if (rows_ * lanes != size_ || stride > rows_) {
      for (std::size_t step = 0; step < size_ / stride; ++step)
        out[step] = (*this)[step * stride + offset];
      return;
    }
    for (std::size_t row = offset; row < rows_; row += stride, out += lanes) {
      key const* __restrict const keys = key_at(row * lanes);
      for (std::size_t lane = 0; lane < lanes; ++lane) out[lane] = value_of(keys[lane]);
    }
  }

  void reserve(std::size_t count) {
    keys_.reserve(place_of(count) * sizeof(key), place_of(size_) * sizeof(key));
  }

  /// NaN is left out.
  [[gnu::noinline]] void append(std::span<T const> values) {
    if (values.empty()) return;
    if (rows_ != 0) *this = sortable_run(values_from(0));
    is_sorted_ = false;
    upcoming_ = values.data() + values.size();
    reserve(size_ + values.size());
    while (!values.empty()) {
      std::size_t const count = std::min(values.size(), block_keys - size_ % block_keys);
      size_ += to_keys(values.first(count), key_at(size_));
      values = values.subspan(count);
    }
  }

  [[gnu::noinline]] void sort() {
    if (std::exchange(is_sorted_, true) || is_ascending()) return;
    // The network pads to a power of two, and falls behind once it leaves the cache.
    if (size_ < 8 * lanes || size_ > (std::size_t{1} << 18U) || !has_wide_vectors())
      return sort_by_radix();
    std::size_t const padded = std::max(std::bit_ceil(size_), network::least_rows * lanes);
    reserve(padded);
    std::fill(key_at(size_), key_at(padded), std::numeric_limits<key>::max());
    rows_ = padded / lanes;
    network(keys_.data<key>(), rows_, upcoming_).sort();
  }

 private:
  using key = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;
  using network = bitonic_network<key>;
  static constexpr std::size_t lanes = network::lanes;
  /// A gap follows each block.
  static constexpr std::size_t block_keys = network::block * lanes;

  static std::size_t place_of(std::size_t index) { return index + index / block_keys * lanes; }
  [[nodiscard]] key* key_at(std::size_t index) const { return keys_.data<key>() + place_of(index); }

  static T value_of(key held) {
    return from_ordered_bits<T>(static_cast<decltype(ordered_bits(T{}))>(held));
  }

  /// Returns how many were not NaN.
  static std::size_t to_keys(std::span<T const> values, key* __restrict keys) {
    T const* __restrict const given = values.data();
    // GCC vectorises at -O2 only a loop that needs no remainder.
    std::size_t const whole = values.size() / 64 * 64;
    key nans = 0;
    for (std::size_t i = 0; i < whole; ++i) {
      keys[i] = ordered_bits(given[i]);
      nans |= is_nan(given[i]) ? ~key{0} : 0;
    }
    std::size_t done = nans == 0 ? whole : 0;
    std::size_t kept = done;
    for (; done < values.size(); ++done) {
      keys[kept] = ordered_bits(given[done]);
      kept += is_nan(given[done]) ? 0U : 1U;
    }
    return kept;
  }

  /// As times, ids and constants often are. Other data shows in the first block that it is not.
  [[nodiscard]] bool is_ascending() const {
    for (std::size_t first = 0; first < size_; first += block_keys) {
      key const* const keys = key_at(first);
      key falls = first != 0 && keys[0] < *key_at(first - 1) ? 1 : 0;
      std::size_t const count = std::min(block_keys, size_ - first);
      for (std::size_t i = 1; i < count; ++i) falls |= keys[i] < keys[i - 1] ? 1 : 0;
      if (falls != 0) return false;
    }
    return true;
  }

  /// Closes the gaps, sorts, and opens them again.
  void sort_by_radix() {
    key* const keys = keys_.data<key>();
    for (std::size_t index = block_keys; index < size_; ++index) keys[index] = *key_at(index);
    radix_sort(std::span(keys, size_), [](key each) { return each; });
    for (std::size_t index = size_; index-- > block_keys;) *key_at(index) = keys[index];
  }

  buffer keys_;
  std::size_t size_ = 0;
  /// Those of the network, or 0 if the keys are simply one after another.
  std::size_t rows_ = 0;
  bool is_sorted_ = true;
  /// What follows the latest values is likely to be the next run.
  void const* upcoming_ = nullptr;
};

}  // namespace sinter::detail
