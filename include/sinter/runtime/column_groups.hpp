#pragma once

#include <sinter/runtime/tile_runner.hpp>

// Long columns in memory are best taken one after another: then one hash table is in the cache at a
// time, a thread mostly has it to itself, and fresh output is written while it is still in the
// cache from being cleared. So one pass is cut into jobs that share no column and no row work.

namespace sinter::detail {

/// The sinks of each job of a pass. That does not depend on the number of threads.
[[gnu::noinline]] inline fixed_array<growable<int>> sink_groups(graph_view const& graph,
                                                                growable<tile_sink> const& sinks,
                                                                any_source source,
                                                                run_options const& options) {
  // Progress is told in rows, which one job alone can count.
  if (sinks.size() > 1 && source.is_columnar && !options.on_progress &&
      source.rows_in_memory() >= 16 * chunk_rows) {
    return sink_partition(graph, sinks).groups(64);
  }
  fixed_array<growable<int>> one(1);
  for (int sink = 0; sink < sinks.size(); ++sink) one[0].push_back(sink);
  return one;
}

using job_list = fixed_array<std::unique_ptr<schedule_job>>;

/// Each thread takes whole jobs while there are any, and then helps with those that are not done.
/// Returns the number of rows.
inline std::uint64_t run_together(job_list const& jobs, run_options const& options) {
  std::atomic<std::size_t> next = 0;
  run_tasks(options, jobs[0]->runner().workers(), [&](std::size_t worker) {
    for (std::size_t job = next++; job < jobs.size(); job = next++)
      jobs[job]->runner().work(*jobs[job], worker);
    for (auto const& job : jobs) job->runner().work(*job, worker);
  });
  std::uint64_t rows = 0;
  for (auto const& job : jobs) rows = job->runner().finish();
  return rows;
}

}  // namespace sinter::detail
