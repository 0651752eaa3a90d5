#pragma once

#include <sinter/core/cores.hpp>
#include <sinter/core/error.hpp>
#include <sinter/core/fixed_array.hpp>
#include <sinter/core/stop_point.hpp>
#include <sinter/runtime/options.hpp>

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <system_error>
#include <thread>
#include <utility>

namespace sinter::detail {

/// Linux often queues a new thread behind its maker, where it waits for milliseconds although
/// another core is idle. This sends it elsewhere, and then lets it run anywhere again.
inline void move_off_this_core(std::thread& fresh) {
  cpu_set_t allowed;
  if (::sched_getaffinity(0, sizeof allowed, &allowed) != 0) return;
  cpu_set_t others = allowed;
  CPU_CLR(static_cast<std::size_t>(::sched_getcpu()), &others);
  if (::pthread_setaffinity_np(fresh.native_handle(), sizeof others, &others) == 0)
    ::pthread_setaffinity_np(fresh.native_handle(), sizeof allowed, &allowed);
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

/// Calls a function of an index that outlives it. Unlike `std::function`, it adds next to no code
/// for each new lambda.
class task_ref {
 public:
  template <class Work>
  task_ref(Work const& work) : work_(&work), call_(&call_as<Work>) {}

  void operator()(std::size_t index) const { call_(work_, index); }

 private:
  template <class Work>
  static void call_as(void const* work, std::size_t index) {
    (*static_cast<Work const*>(work))(index);
  }

  void const* work_;
  void (*call_)(void const*, std::size_t);
};

/// Runs `work` on `count` threads, the caller's among them. Tasks take their work from a shared
/// queue, so if the system refuses a thread the others do its share.
[[gnu::noinline]] inline void run_tasks(run_options const& options, std::size_t count,
                                        task_ref work) {
  auto const task = [&](std::size_t worker) {
    stop_scope const scope(options);
    work(worker);
  };
  if (options.executor) return options.executor(count, task);
  if (count == 1) return task(0);
  fixed_array<std::thread> helpers(count - 1);
  std::atomic<std::size_t> started = 0;
  auto const help = [&](std::size_t index) {
    while (started <= index) std::this_thread::yield();  // until it has all its cores back
    task(index + 1);
  };
  try {
    for (std::size_t index = 0; index + 1 < count; started = ++index) {
      helpers[index] = std::thread(help, index);
      move_off_this_core(helpers[index]);
    }
  } catch (std::system_error const&) {  // NOLINT(bugprone-empty-catch): go on with fewer threads
  }
  task(0);
  for (std::size_t i = 0; i < started; ++i) helpers[i].join();
}

/// Calls `work(0)` to `work(count - 1)` on `threads` threads. Of several failures, the one with the
/// lowest index is thrown, as it would be on one thread.
[[gnu::noinline]] inline void for_each_index(run_options const& options, std::size_t threads,
                                             std::size_t count, task_ref work) {
  fixed_array<std::exception_ptr> failures(count);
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
