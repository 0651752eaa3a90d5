#pragma once

#include <sinter/core/simd.hpp>

#include <mutex>

namespace sinter::detail {

/// For a loop that waits for another thread.
inline void pause_briefly() {
#if XSIMD_WITH_SSE2
  _mm_pause();
#endif
}

/// Tries for a few microseconds. A cheap chunk takes less than it does to wake a sleeping thread.
template <class Attempt>
bool succeeds_soon(Attempt attempt) {
  for (int tries = 0; tries < 256; ++tries) {
    if (attempt()) return true;
    pause_briefly();
  }
  return false;
}

[[gnu::noinline]] inline void acquire(std::unique_lock<std::mutex>& lock) {
  if (!succeeds_soon([&] { return lock.try_lock(); })) lock.lock();
}

}  // namespace sinter::detail
