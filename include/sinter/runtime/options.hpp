#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <stop_token>

namespace sinter {

/// How far one pass over a source has come.
struct progress {
  /// The phase being fitted. It equals `phases` while transforming.
  int phase = 0;
  int phases = 0;
  std::uint64_t rows = 0;
  /// An estimate if the source does not know, and 0 if it cannot guess.
  std::uint64_t total_rows = 0;
  /// Both are 0 for a source in memory.
  std::uint64_t bytes = 0;
  std::uint64_t total_bytes = 0;
};

/// Runs `task(0)` to `task(count - 1)`, on any threads and in any order, and returns when all have
/// finished. Tasks do not throw, and none waits for one that has not started.
using executor =
    std::function<void(std::size_t count, std::function<void(std::size_t)> const& task)>;

/// The run-time options of `fit`, `analyze`, `transform` and `fit_transform`. None changes a
/// result.
struct run_options {
  /// The most threads to use; 0 means one for each core.
  std::size_t threads = 0;
  /// By default, standard threads that live for one pass.
  sinter::executor executor{};
  /// Called after each chunk, in order and never twice at once, on any of the threads.
  std::function<void(progress const&)> on_progress{};
  /// A request to stop ends the run with `sinter::stopped`.
  std::stop_token stop{};
  /// The most memory in which `fit_transform` keeps parsed columns. If they need more, it reads the
  /// source again.
  std::size_t kept_bytes = std::size_t{1} << 30U;
  /// Whether a fit keeps a few inputs and results of each function and combiner of yours, by which
  /// loading and the cache notice that it has been edited.
  bool witnesses = true;
};

}  // namespace sinter
