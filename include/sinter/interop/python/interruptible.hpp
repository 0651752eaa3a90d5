#pragma once

#include <pybind11/pybind11.h>
#include <sinter/runtime/options.hpp>

#include <chrono>
#include <exception>
#include <functional>
#include <semaphore>
#include <stop_token>
#include <thread>
#include <utility>

namespace sinter::detail::python {

namespace py = pybind11;

/// For work of one chunk, which is over before a thread would have started.
inline void run_briefly(std::size_t threads, std::function<void(run_options const&)> const& work) {
  py::gil_scoped_release const unlocked;
  work({.threads = threads});
}

/// Runs `work` without the GIL. Python handles signals only on its main thread, so the work gets a
/// thread of its own, and the caller's keeps watch. After Ctrl-C it waits for the work to stop.
inline void run_interruptibly(std::size_t threads,
                              std::function<void(run_options const&)> const& work) {
  constexpr std::chrono::milliseconds between_looks{20};
  std::exception_ptr failure;
  bool interrupted = false;
  {
    py::gil_scoped_release const unlocked;
    std::binary_semaphore finished(0);
    std::jthread const worker([&](std::stop_token stop) {
      try {
        work({.threads = threads, .stop = std::move(stop)});
      } catch (...) {
        failure = std::current_exception();
      }
      finished.release();
    });
    while (!interrupted && !finished.try_acquire_for(between_looks)) {
      py::gil_scoped_acquire const locked;
      interrupted = PyErr_CheckSignals() != 0;
    }
  }
  if (interrupted) throw py::error_already_set();
  if (failure) std::rethrow_exception(failure);
}

}  // namespace sinter::detail::python
