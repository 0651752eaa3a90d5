#pragma once

#include <cstddef>
#include <cstring>

// Lets a long loop deep inside an analyzer end when the run is asked to stop, without a token in
// every signature on the way there.

namespace sinter::detail {

struct stop_check {
  void (*throw_if_asked)(void const* run) = nullptr;
  void const* run = nullptr;
};

/// Set only while a thread is inside a task of a run.
inline thread_local stop_check current_stop_check;

[[gnu::cold, gnu::noinline]] inline void stop_point() {
  stop_check const check = current_stop_check;
  if (check.throw_if_asked != nullptr) check.throw_if_asked(check.run);
}

/// For each step of a loop. It may throw `stopped`, but never in the first 16,383 steps.
[[gnu::always_inline]] inline void stop_point(std::size_t step) {
  if ((step + 1) % 16384 == 0) stop_point();
}

/// Calls `step(0)` to `step(count - 1)`, for a loop that is too tight to test each index.
template <class Step>
[[gnu::always_inline]] inline void for_each_with_stop_points(std::size_t count, Step step) {
  for (std::size_t i = 0; i < count;) {
    if (i != 0) stop_point();
    for (std::size_t const end = count - i < 16384 ? count : i + 16384; i < end; ++i) step(i);
  }
}

/// `memset` to zero. The page faults of a large fresh buffer take longer than a stop may.
inline void zero_with_stop_points(std::byte* bytes, std::size_t size) {
  constexpr std::size_t piece = std::size_t{4} << 20U;
  for (; size > piece; bytes += piece, size -= piece) {
    std::memset(bytes, 0, piece);
    stop_point();
  }
  std::memset(bytes, 0, size);
}

}  // namespace sinter::detail
