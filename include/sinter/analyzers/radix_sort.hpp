#pragma once

#include <sinter/core/buffer.hpp>
#include <sinter/core/choose.hpp>
#include <sinter/core/element.hpp>
#include <sinter/core/stop_point.hpp>

#include <bit>
#include <cstdint>
#include <cstring>
#include <span>
#include <utility>

namespace sinter::detail {

/// An unsigned number that orders as the value does. NaN has no place in that order.
template <number T>
auto ordered_bits(T value) {
  if constexpr (real<T>) {
    using bits_type = unsigned_of_size<sizeof(T)>;
    constexpr bits_type sign = bits_type{1} << (8 * sizeof(T) - 1);
    auto const bits = std::bit_cast<bits_type>(value);
    return static_cast<bits_type>(bits ^ ((0 - (bits >> (8 * sizeof(T) - 1))) | sign));
  } else {
    using bits_type = std::make_unsigned_t<T>;
    return static_cast<bits_type>(static_cast<bits_type>(value) -
                                  static_cast<bits_type>(std::numeric_limits<T>::min()));
  }
}

template <number T, class Bits>
T from_ordered_bits(Bits bits) {
  constexpr auto sign = static_cast<Bits>(Bits{1} << (8 * sizeof(T) - 1));
  if constexpr (real<T>) {
    return std::bit_cast<T>(static_cast<Bits>(bits ^ (((bits >> (8 * sizeof(T) - 1)) - 1) | sign)));
  } else {
    return static_cast<T>(std::is_signed_v<T> ? bits ^ sign : bits);
  }
}

/// A stable sort by an unsigned key, a byte at a time. It has no branches to mispredict, so it is
/// several times faster than `std::sort`. A byte that is the same in every key is skipped.
template <class Item, class KeyOf>
void radix_sort(std::span<Item> items, KeyOf key_of) {
  if (items.size() < 32) {
    // Too few to repay clearing the counts.
    for (std::size_t next = 1; next < items.size(); ++next) {
      for (std::size_t i = next; i != 0 && key_of(items[i]) < key_of(items[i - 1]); --i)
        std::swap(items[i], items[i - 1]);
    }
    return;
  }
  constexpr std::size_t digits = sizeof(key_of(items[0]));
  std::uint64_t varying = 0;
  for (Item const& item : items) varying |= key_of(item) ^ key_of(items[0]);
  auto const varies = [varying](std::size_t digit) {
    return (varying >> (8 * digit) & 0xFFU) != 0;
  };

  std::size_t starts[digits][256]{};
  for_each_with_stop_points(items.size(), [&](std::size_t i) {
    auto const key = key_of(items[i]);
#pragma GCC unroll 8
    for (std::size_t digit = 0; digit < digits; ++digit) {
      if (varies(digit)) ++starts[digit][(key >> (8 * digit)) & 0xFFU];
    }
  });

  buffer const spare(items.size_bytes());
  Item* from = items.data();
  Item* to = spare.data<Item>();
  for (std::size_t digit = 0; digit < digits; ++digit) {
    if (!varies(digit)) continue;
    std::size_t total = 0;
    for (std::size_t& start : starts[digit]) total += std::exchange(start, total);
    for_each_with_stop_points(items.size(), [=, next = &starts[digit][0]](std::size_t i) {
      to[next[(key_of(from[i]) >> (8 * digit)) & 0xFFU]++] = from[i];
    });
    std::swap(from, to);
  }
  if (from != items.data()) std::memcpy(items.data(), from, items.size_bytes());
}

}  // namespace sinter::detail
