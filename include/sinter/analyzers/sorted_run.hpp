#pragma once

#include <sinter/analyzers/bitonic_network.hpp>
#include <sinter/analyzers/radix_sort.hpp>

#include <algorithm>
#include <bit>
#include <limits>
#include <span>

namespace sinter::detail {

/// A sorted copy of some numbers, left as the sort has laid it out: a sketch reads few of them.
template <number T>
class sorted_run {
 public:
  sorted_run() = default;

  [[gnu::noinline]] explicit sorted_run(std::span<T const> values) : size_(values.size()) {
    // The network pads to a power of two, and falls behind once it leaves the cache.
    if (size_ < 16 * lanes || size_ > (std::size_t{1} << 18U) || !has_wide_vectors()) {
      keys_ = buffer(size_ * sizeof(key));
      std::transform(values.begin(), values.end(), keys_.data<key>(), to_key);
      radix_sort(std::span(keys_.data<key>(), size_), [](key each) { return each; });
      return;
    }
    rows_ = std::bit_ceil(size_) / lanes;
    keys_ = buffer(network::place_of(rows_) * lanes * sizeof(key));
    for (std::size_t row = 0; row < rows_; row += 16) {
      std::size_t const first = std::min(row * lanes, size_);
      fill_rows(keys_.data<key>() + network::place_of(row) * lanes, values.subspan(first));
    }
    network(keys_.data<key>(), rows_).sort();
  }

  [[nodiscard]] std::size_t size() const { return size_; }

  [[nodiscard]] T operator[](std::size_t index) const {
    if (rows_ != 0)
      index = network::place_of(index & (rows_ - 1)) * lanes + (index >> std::countr_zero(rows_));
    return from_ordered_bits<T>(static_cast<decltype(ordered_bits(T{}))>(keys_.data<key>()[index]));
  }

 private:
  using key = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;
  using network = bitonic_network<key>;
  static constexpr std::size_t lanes = network::lanes;

  static key to_key(T value) { return ordered_bits(value); }

  /// Sixteen rows, from as many of the values as there are.
  static void fill_rows(key* __restrict rows, std::span<T const> values) {
    constexpr std::size_t count = 16 * lanes;
    T const* __restrict const given = values.data();
    if (values.size() >= count) {
      for (std::size_t i = 0; i < count; ++i) rows[i] = to_key(given[i]);
    } else {
      std::fill(std::transform(values.begin(), values.end(), rows, to_key), rows + count,
                std::numeric_limits<key>::max());
    }
  }

  buffer keys_;
  std::size_t size_ = 0;
  /// Those of the network, or 0 if the keys simply ascend.
  std::size_t rows_ = 0;
};

}  // namespace sinter::detail
