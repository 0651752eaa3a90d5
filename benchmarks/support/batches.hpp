#pragma once

// What the benchmarks of streams share: every contender ends in batches of 256, which are consumed.

#include "race.hpp"

#include <sinter/stream.hpp>

#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace bench {

namespace st = sinter::stream;
using std::int64_t;

inline constexpr std::size_t batch_size = 256;

inline constexpr auto scramble = [](int64_t value) {
  return static_cast<int64_t>(sinter::mix(1, static_cast<std::uint64_t>(value)) >> 1U);
};

inline std::uint64_t weight_of(int64_t value) { return static_cast<std::uint64_t>(value); }
inline std::uint64_t weight_of(std::string const& text) {
  return text.empty() ? 0 : text.size() + static_cast<unsigned char>(text.back());
}

/// Stands for the training step. It is out of line, so that every contender must really fill
/// batches, and it depends on where they are cut.
template <class T>
[[gnu::noinline]] std::uint64_t consume(std::uint64_t digest, std::span<T const> batch) {
  std::size_t size = batch.size();
  asm("" : "+r"(size));  // or GCC gives a caller with a constant size a faster copy of this
  std::uint64_t sum = 0;
  for (T const& value : batch.first(size)) sum += weight_of(value);
  return digest * 31 + sum;
}

/// Batches by hand: `each(add)` calls `add` with every value.
template <class T = int64_t, class Each>
std::uint64_t in_batches(Each each) {
  std::vector<T> batch(batch_size);
  std::size_t filled = 0;
  std::uint64_t digest = 0;
  each([&](T value) {
    batch[filled++] = std::move(value);
    if (filled == batch_size) digest = consume<T>(digest, {batch.data(), std::exchange(filled, 0)});
  });
  return filled == 0 ? digest : consume<T>(digest, {batch.data(), filled});
}

template <class Stream>
std::uint64_t consume_all(Stream const& batches) {
  std::uint64_t digest = 0;
  for (auto const& batch : batches)
    digest = consume<typename Stream::element::value_type>(digest, batch);
  return digest;
}

/// `work()` gives a digest.
template <class Work>
contender digesting(char const* who, Work work) {
  return {who, [work]() -> checksum_later {
            return [digest = work()] { return static_cast<double>(digest % 1'000'003); };
          }};
}

}  // namespace bench
