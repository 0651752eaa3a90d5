#pragma once

#include <sinter/interop/python/gil.hpp>
#include <sinter/runtime/options.hpp>

#include <chrono>
#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <stop_token>
#include <thread>
#include <utility>

#pragma GCC visibility push(hidden)
namespace sinter::detail::python {

using run_function = std::function<void(run_options const&)>;

/// The thread that Python called on. While others work, it makes the calls that must be made there.
class calling_thread {
 public:
  using clock = std::chrono::steady_clock;

  /// Returns when the calling thread has run `task`, without the GIL. Calls must not overlap, and
  /// tasks must not throw.
  void run(std::function<void()> const& task) {
    if (std::this_thread::get_id() == id_) return enter_python(std::cref(task));
    std::unique_lock lock(mutex_);
    task_ = &task;
    changed_.notify_all();
    changed_.wait(lock, [&] { return task_ == nullptr; });
  }

  /// Runs others' tasks until `limit`. False once the work has finished.
  bool serve_until(clock::time_point limit) {
    std::unique_lock lock(mutex_);
    while (clock::now() < limit && !is_finished_) {
      if (task_ == nullptr) {
        changed_.wait_until(lock, limit);
        continue;
      }
      enter_python(std::cref(*task_));
      task_ = nullptr;
      changed_.notify_all();
    }
    return !is_finished_;
  }

  void finish() {
    std::lock_guard const lock(mutex_);
    is_finished_ = true;
    changed_.notify_all();
  }

 private:
  std::thread::id id_ = std::this_thread::get_id();
  std::mutex mutex_;
  std::condition_variable changed_;
  std::function<void()> const* task_ = nullptr;
  bool is_finished_ = false;
};

/// For work of one chunk, which is over before a thread would have started.
inline void run_briefly(std::size_t threads, run_function const& work) {
  gil_release const unlocked;
  work({.threads = threads});
}

/// Runs `work` without the GIL. Python handles signals only on its main thread, so the work gets a
/// thread of its own, and the caller's keeps watch. After Ctrl-C it waits for the work to stop.
inline void run_beside(calling_thread& caller, std::size_t threads, run_function const& work) {
  constexpr std::chrono::milliseconds between_looks{20};
  std::exception_ptr failure;
  std::exception_ptr interruption;
  {
    gil_release const unlocked;
    std::jthread worker([&](std::stop_token stop) {
      try {
        work({.threads = threads, .stop = std::move(stop)});
      } catch (...) {
        failure = std::current_exception();
      }
      caller.finish();
    });
    while (caller.serve_until(calling_thread::clock::now() + between_looks)) {
      if (interruption) continue;
      unlocked.suspend_for([&] {
        if (PyErr_CheckSignals() != 0)
          interruption = std::make_exception_ptr(py::error_already_set());
      });
      if (interruption) worker.request_stop();
    }
  }
  if (interruption) std::rethrow_exception(interruption);
  if (failure) std::rethrow_exception(failure);
}

inline void run_interruptibly(std::size_t threads, run_function const& work) {
  calling_thread caller;
  run_beside(caller, threads, work);
}

}  // namespace sinter::detail::python
#pragma GCC visibility pop
