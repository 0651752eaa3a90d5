#pragma once

#include <sinter/core/error.hpp>
#include <sinter/core/stop_point.hpp>
#include <sinter/runtime/options.hpp>

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <memory>
#include <system_error>
#include <thread>
#include <utility>

namespace sinter::detail {

/// `hardware_concurrency` also counts the cores that this process may not run on.
inline std::size_t usable_cores() {
  cpu_set_t allowed;
  if (::sched_getaffinity(0, sizeof allowed, &allowed) != 0)
    return std::thread::hardware_concurrency();
  return static_cast<std::size_t>(CPU_COUNT(&allowed));
}

/// The threads worth starting for so many pieces of work.
inline std::size_t threads_for(run_options const& options, std::uint64_t pieces) {
  if (pieces <= 1) return 1;
  std::size_t const allowed = options.threads != 0 ? options.threads : usable_cores();
  return std::max<std::size_t>(1, std::min<std::uint64_t>(allowed, pieces));
}

inline void stop_if_asked(run_options const& options) {
  if (options.stop.stop_requested()) throw stopped();
}

/// While it lives, this thread's stop points obey a run's stop token.
class stop_scope {
 public:
  explicit stop_scope(run_options const& options)
      : outer_(std::exchange(current_stop_check, {&throw_if_asked, &options})) {}
  stop_scope(stop_scope const&) = delete;
  stop_scope& operator=(stop_scope const&) = delete;
  ~stop_scope() { current_stop_check = outer_; }

 private:
  static void throw_if_asked(void const* options) {
    stop_if_asked(*static_cast<run_options const*>(options));
  }

  stop_check outer_;
};

/// Runs `work` on `count` threads, the caller's among them. Tasks take their work from a shared
/// queue, so if the system refuses a thread the others do its share.
inline void run_tasks(run_options const& options, std::size_t count,
                      std::function<void(std::size_t)> const& work) {
  std::function<void(std::size_t)> const task = [&](std::size_t worker) {
    stop_scope const scope(options);
    work(worker);
  };
  if (options.executor) return options.executor(count, task);
  auto const helpers = std::make_unique<std::thread[]>(count - 1);
  std::size_t started = 0;
  try {
    for (; started + 1 < count; ++started)
      helpers[started] = std::thread(std::cref(task), started + 1);
  } catch (std::system_error const&) {  // NOLINT(bugprone-empty-catch): go on with fewer threads
  }
  task(0);
  for (std::size_t i = 0; i < started; ++i) helpers[i].join();
}

/// Calls `work(0)` to `work(count - 1)` on `threads` threads. Of several failures, the one with the
/// lowest index is thrown, as it would be on one thread.
inline void for_each_index(run_options const& options, std::size_t threads, std::size_t count,
                           std::function<void(std::size_t)> const& work) {
  auto const failures = std::make_unique<std::exception_ptr[]>(count);
  std::atomic<std::size_t> next = 0;
  run_tasks(options, threads, [&](std::size_t /*worker*/) {
    for (std::size_t index = next++; index < count; index = next++) {
      try {
        stop_if_asked(options);
        work(index);
      } catch (...) {
        failures[index] = std::current_exception();
        next = count;
      }
    }
  });
  for (std::size_t index = 0; index < count; ++index) {
    if (failures[index]) std::rethrow_exception(failures[index]);
  }
}

}  // namespace sinter::detail
