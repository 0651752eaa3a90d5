#pragma once

#include <pybind11/pybind11.h>

#include <atomic>
#include <chrono>
#include <thread>

// Giving up the GIL and taking it back. Once the interpreter is shutting down, Python before 3.14
// ends any other thread that asks for the GIL by unwinding its stack, and that aborts the process
// at the first C++ destructor. So from just before then, such a thread sleeps and does not ask.

#pragma GCC visibility push(hidden)
namespace sinter::detail::python {

namespace py = pybind11;

/// Held while a thread does something that may ask for the GIL from C++.
class entry_permit {
 public:
  /// A thread that holds one is granted more, so that it can finish.
  entry_permit() {
    ++holders;
    std::thread::id const only = exiting_thread;
    is_granted_ =
        granted_here != 0 || only == std::thread::id() || only == std::this_thread::get_id();
    granted_here += is_granted_ ? 1 : 0;
  }
  entry_permit(entry_permit const&) = delete;
  entry_permit& operator=(entry_permit const&) = delete;
  ~entry_permit() {
    granted_here -= is_granted_ ? 1 : 0;
    --holders;
  }

  [[nodiscard]] bool is_granted() const { return is_granted_; }

  /// Grants none to other threads from now on, and waits for those that have one. The wait has a
  /// limit, since a producer of batches may be blocked for ever.
  static void withdraw() {
    using namespace std::chrono_literals;
    exiting_thread = std::this_thread::get_id();
    PyThreadState* const state = PyEval_SaveThread();
    auto const limit = std::chrono::steady_clock::now() + 2s;
    while (holders != 0 && std::chrono::steady_clock::now() < limit)
      std::this_thread::sleep_for(1ms);
    PyEval_RestoreThread(state);
  }

  /// For a program that starts a second interpreter after the first has ended.
  static void restore() { exiting_thread = std::thread::id(); }

 private:
  static inline std::atomic<int> holders = 0;
  static inline std::atomic<std::thread::id> exiting_thread;
  static inline thread_local int granted_here = 0;

  bool is_granted_;
};

[[noreturn]] inline void sleep_for_ever() {
  while (true) std::this_thread::sleep_for(std::chrono::hours(1));
}

/// Runs `action`, which may take the GIL. If it is too late for that, this never returns.
template <class Action>
void enter_python(Action action) {
  if (entry_permit const permit; permit.is_granted()) return action();
  sleep_for_ever();
}

/// Releases the GIL while it lives.
class gil_release {
 public:
  gil_release() : state_(PyEval_SaveThread()) {}
  gil_release(gil_release const&) = delete;
  gil_release& operator=(gil_release const&) = delete;
  ~gil_release() {
    enter_python([&] { PyEval_RestoreThread(state_); });
  }

  /// Runs `action` with the GIL. It must not throw.
  template <class Action>
  void suspend_for(Action action) const {
    enter_python([&] { PyEval_RestoreThread(state_); });
    action();
    PyEval_SaveThread();
  }

 private:
  PyThreadState* state_;
};

/// Calls a Python function that the interpreter's exit waits for. pyarrow's own threads take the
/// GIL while it converts a table, and the process hangs at exit if one of them is ended.
inline py::object before_exit(py::handle function, py::args const& arguments) {
  if (entry_permit const permit; permit.is_granted()) return function(*arguments);
  PyEval_SaveThread();
  sleep_for_ever();
}

/// Has permits withdrawn after the last `atexit` function, since one of those may wait for a thread
/// that is at work here. That is when `atexit` drops its functions' arguments. It also drops them
/// without calling the functions, as in a child of `multiprocessing`.
inline void watch_for_exit() {
  static bool is_exiting = false;
  is_exiting = false;
  entry_permit::restore();
  py::capsule const last(+[] {
    if (is_exiting) entry_permit::withdraw();
  });
  py::cpp_function const note([](py::handle /*last*/) { is_exiting = true; });
  py::module_::import("atexit").attr("register")(note, last);
}

}  // namespace sinter::detail::python
#pragma GCC visibility pop
